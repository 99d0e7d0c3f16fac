// Turns pointer events into brushes, hovers and picks.

// In CSS pixels. A finger aims less well than a mouse.
const REACH = { mouse: { edge: 6, line: 8, click: 3 }, touch: { edge: 14, line: 18, click: 7 } };
const CURSORS = { new: "crosshair", whole: "grab", upper: "ns-resize", lower: "ns-resize" };

function partOfBrush(edges, { y, reach }) {
  if (!edges || y < edges[0] - reach.edge || y > edges[1] + reach.edge) return "new";
  // A short brush keeps a middle to hold it by.
  const inward = Math.min(reach.edge, (edges[1] - edges[0]) / 4);
  if (y <= edges[0] + inward) return "upper";
  return y >= edges[1] - inward ? "lower" : "whole";
}

// [lowest, highest] after a drag to y, or null for no limit.
function draggedBounds(plot, { axis, part, start, edges, bounds }, y) {
  const { scale } = axis;
  const edgeAt = (at) => ({ y: at });
  const shift = y - start.y;
  let ends;
  if (part === "new") {
    ends = [edgeAt(start.y), edgeAt(y)];
  } else if (part === "whole") {
    const allowed = clamp(shift, plot.top - OPEN_END - edges[0], plot.bottom + OPEN_END - edges[1]);
    ends = edges.map((edge) => edgeAt(edge + allowed));
    if (allowed === 0) return bounds;
  } else {
    // The edge left alone keeps its exact value, which may have been typed.
    const [moved, still] = part === "upper" ? [0, 1] : [1, 0];
    ends = [edgeAt(edges[moved] + shift), { y: edges[still], value: scale.reorder(bounds)[still] }];
  }
  const [upper, lower] = ends.sort((a, b) => a.y - b.y);
  const valueOf = (end, open) => end.value ?? (open ? null : scale.roundedValue(shareOfY(plot, end.y)));
  const dragged = scale.reorder([valueOf(upper, upper.y <= plot.top + 1), valueOf(lower, lower.y >= plot.bottom - 1)]);
  if (!dragged.includes(null)) return dragged.sort((a, b) => a - b);
  return dragged.every((bound) => bound === null) ? null : dragged;
}

class Gestures {
  constructor(plot) {
    this.plot = plot;
    this.press = null;
    const listen = (type, handle) => plot.stage.addEventListener(type, (event) => event.isPrimary && handle(event));
    listen("pointerdown", (event) => this.down(event));
    listen("pointermove", (event) => this.move(event));
    listen("pointerup", (event) => this.up(event));
    listen("pointercancel", () => this.cancel());
    listen("pointerleave", () => plot.hover(null));
  }

  get brushedAxisName() {
    return this.press?.axis?.name;
  }

  locate(event) {
    const box = this.plot.stage.getBoundingClientRect();
    const zoom = box.width / this.plot.stage.offsetWidth; // the projector's page is enlarged
    const [x, y] = [(event.clientX - box.left) / zoom, (event.clientY - box.top) / zoom];
    return { x, y, reach: REACH[event.pointerType] ?? REACH.mouse };
  }

  axisUnder(event) {
    return this.plot.axes.find((axis) => axis.grip === event.target);
  }

  down(event) {
    if (event.button !== 0) return;
    const { plot } = this;
    const [start, axis] = [this.locate(event), this.axisUnder(event)];
    this.press = { start, axis, moved: false };
    plot.stage.setPointerCapture(event.pointerId);
    if (!axis) return;
    const edges = brushEdges(plot, axis);
    Object.assign(this.press, { edges, part: partOfBrush(edges, start), bounds: plot.limits.get(axis.name) ?? null });
    plot.hover(null);
  }

  move(event) {
    const { plot, press } = this;
    const point = this.locate(event);
    if (press) {
      press.moved ||= Math.hypot(point.x - press.start.x, point.y - press.start.y) > point.reach.click;
      if (press.moved && press.axis) plot.setBounds(press.axis, draggedBounds(plot, press, point.y));
      return;
    }
    const axis = this.axisUnder(event);
    const line = axis ? null : plot.lineAt(point);
    const lineCursor = line !== null && plot.data.canPick ? "pointer" : "";
    plot.stage.style.cursor = axis ? CURSORS[partOfBrush(brushEdges(plot, axis), point)] : lineCursor;
    plot.hover(line, point);
  }

  up(event) {
    const { plot, press } = this;
    if (!press) return;
    this.press = null;
    if (press.axis && press.moved) {
      plot.sendBrush();
    } else if (press.bounds && press.part === "new") {
      plot.setBounds(press.axis, null);
      plot.sendBrush();
    } else {
      if (!press.moved && !press.bounds) plot.sendPick(plot.lineAt(this.locate(event)));
      plot.adoptLimits();
    }
  }

  cancel() {
    const { plot, press } = this;
    this.press = null;
    if (press?.axis) plot.setBounds(press.axis, press.bounds);
  }
}
