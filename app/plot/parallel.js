// The plot's state, and its exchange with Python.

const TOOLBAR_HEIGHT = 30;
const ANSWER_TIMEOUT_MS = 8000;
const GREY_PEN = { colour: "#e2e5ea", alpha: 0.55 };

function addElement(parent, tag, className, text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

class Plot {
  constructor(parent) {
    this.root = addElement(parent, "div", "parallel-plot");
    const toolbar = addElement(this.root, "div", "toolbar");
    this.legend = addElement(toolbar, "div", "legend");
    this.save = addElement(toolbar, "button", "save");
    this.save.addEventListener("click", () => this.savePicture());
    this.scroller = addElement(this.root, "div", "scroller");
    this.scroller.tabIndex = 0;
    this.stage = addElement(this.scroller, "div", "stage");
    this.stage.setAttribute("role", "img");
    this.layers = ["grey", "coloured", "overlay"].map((name) => new Layer(addElement(this.stage, "canvas", name)));
    [this.grey, this.coloured, this.overlay] = this.layers;
    this.grips = addElement(this.stage, "div", "grips");
    this.tooltip = addElement(this.root, "div", "tooltip");
    this.tooltip.hidden = true;
    this.axes = [];
    this.limits = new Map();
    this.hovered = null;
    this.awaitedNonce = null;
    this.drawnFrom = {};
    this.gestures = new Gestures(this);
    this.observer = new ResizeObserver(() => this.drawSoon());
    this.onZoom = () => this.drawSoon();
    // Text measured before the page's font arrives is wrapped wrongly.
    document.fonts.ready.then(() => {
      delete this.drawnFrom.layout;
      this.drawSoon();
    });
  }

  watchSize() {
    this.observer.observe(this.scroller);
    window.addEventListener("resize", this.onZoom);
  }

  release() {
    this.observer.disconnect();
    window.removeEventListener("resize", this.onZoom);
  }

  // Whether a stage's inputs differ from when it last ran. Most reruns change none.
  changed(stage, ...inputs) {
    const signature = JSON.stringify(inputs);
    if (this.drawnFrom[stage] === signature) return false;
    this.drawnFrom[stage] = signature;
    return true;
  }

  update(data, send) {
    this.send = send;
    if (data.digest !== this.data?.digest) {
      if (!data.lines) return send("resend", Math.random());
      this.lines = decodeLines(data.lines, data.axes.length);
      this.hover(null);
    }
    this.data = data;
    this.save.textContent = data.words.save;
    if (this.changed("axes", data.digest, data.axes, data.zoom && data.limits)) this.buildAxes();
    if (this.changed("legend", this.data.fronts, data.colours)) this.buildLegend();
    this.marked = data.marked
      .filter(({ name }) => this.lines.lineOfName.has(name))
      .map((mark) => ({ ...mark, line: this.lines.lineOfName.get(mark.name) }));
    this.grips.hidden = !data.canBrush;
    if (data.answered === this.awaitedNonce) this.awaitedNonce = null;
    this.adoptLimits();
    this.draw();
  }

  buildAxes() {
    this.grips.replaceChildren();
    const { lines, data } = this;
    this.axes = data.axes.map((axis, i) => ({ ...axis, column: lines.columns[i] }));
    const focus = data.zoom ? linesWithinLimits(lines, this.axes, new Map(Object.entries(data.limits))) : lines.order;
    for (const axis of this.axes) {
      const values = Float64Array.from(focus, (line) => axis.column[line]);
      const anchors = [...axis.column.subarray(lines.order.length)].filter(Number.isFinite);
      axis.scale = new Scale(axis.column, { focus: values, anchors, reach: data.zoom ? 1.5 : 0.15 }, axis);
      axis.grip = addElement(this.grips, "div", "grip");
    }
    const { press } = this.gestures;
    if (press?.axis) press.axis = this.axes.find((axis) => axis.name === press.axis.name);
  }

  buildLegend() {
    this.legend.replaceChildren();
    for (const front of this.data.fronts.keys()) this.addFrontLabel(this.legend, front);
  }

  addFrontLabel(parent, front) {
    const label = addElement(parent, "span", "front", this.data.fronts[front]);
    label.style.setProperty("--colour", this.data.colours[front]);
  }

  // Python's limits win, except on an axis being dragged, and while they predate the last brush sent.
  adoptLimits() {
    if (this.awaitedNonce !== null) return;
    const given = new Map(Object.entries(this.data.limits));
    const held = this.gestures.brushedAxisName;
    for (const axis of this.axes) {
      if (axis.name !== held) this.setBounds(axis, given.get(axis.name));
    }
  }

  setBounds(axis, bounds) {
    if (bounds?.some((bound) => bound !== null)) this.limits.set(axis.name, bounds);
    else this.limits.delete(axis.name);
    this.drawSoon();
  }

  shownLimits() {
    return this.axes.filter(({ name }) => this.limits.has(name)).map(({ name }) => [name, this.limits.get(name)]);
  }

  sendBrush() {
    this.awaitedNonce = Math.random().toString(36).slice(2);
    const limits = Object.fromEntries(this.shownLimits());
    this.send("brush", { limits, nonce: this.awaitedNonce, digest: this.data.digest });
    // A brush lost with the connection must not stay on screen as if it counted.
    clearTimeout(this.answerTimer);
    this.answerTimer = setTimeout(() => {
      this.awaitedNonce = null;
      this.adoptLimits();
    }, ANSWER_TIMEOUT_MS);
  }

  sendPick(line) {
    if (line === null || !this.data.canPick) return;
    this.send("pick", { policy: this.lines.names[line], digest: this.data.digest });
  }

  markOf(line) {
    return this.marked.find((mark) => mark.line === line);
  }

  lineAt(point) {
    const reach = point.reach.line;
    if (!this.selected) return null;
    return (
      nearestLine(this.marked.map(({ line }) => line), this.axes, point, reach / 3) ??
      nearestLine(this.selected, this.axes, point, reach) ??
      nearestLine(this.lines.order, this.axes, point, reach)
    );
  }

  hover(line, point) {
    const { tooltip } = this;
    tooltip.hidden = line === null;
    if (line !== this.hovered) {
      this.hovered = line;
      this.drawSoon();
      if (line !== null) this.describe(line);
    }
    if (line === null) return;
    const [x, y] = [point.x - this.scroller.scrollLeft, point.y + this.scroller.offsetTop];
    const fitsRight = x + 16 + tooltip.offsetWidth <= this.root.clientWidth;
    tooltip.style.left = `${Math.max(fitsRight ? x + 16 : x - 16 - tooltip.offsetWidth, 0)}px`;
    tooltip.style.top = `${Math.max(Math.min(y + 16, this.root.clientHeight - tooltip.offsetHeight), 0)}px`;
  }

  describe(line) {
    const { tooltip, lines } = this;
    tooltip.replaceChildren();
    addElement(tooltip, "strong", "name", this.markOf(line)?.title ?? lines.names[line]);
    if (line < lines.order.length) this.addFrontLabel(tooltip, lines.frontOfLine[line]);
    for (const axis of this.axes) {
      const { country, title, column, unit } = axis;
      addElement(tooltip, "span", "label", country && !title.includes(country) ? `${country}: ${title}` : title);
      addElement(tooltip, "span", "value", `${formatOnAxis(axis, Number(column[line].toFixed(axis.decimals)))} ${unit}`);
    }
  }

  drawSoon() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.draw();
    });
  }

  // The projector enlarges the plot with CSS, which would blur it.
  pixelRatio() {
    return window.devicePixelRatio * (this.stage.currentCSSZoom ?? 1);
  }

  layOut() {
    Object.assign(this.stage.style, { width: `${this.width}px`, height: `${this.height}px` });
    for (const layer of this.layers) layer.resize(this.width, this.height, this.pixelRatio());
    this.fontFamily = getComputedStyle(this.root).fontFamily;
    layOutAxes(this.overlay.context, this);
    const { top, bottom } = this;
    for (const { grip, x } of this.axes) Object.assign(grip.style, { left: `${x}px`, top: `${top - 2 * OPEN_END}px` });
    const placed = ({ name, x, scale }) => ({ name, x, top, bottom, knots: scale.knots, shares: scale.knotShares });
    this.root.dataset.axes = JSON.stringify(this.axes.map(placed));
    delete this.drawnFrom.lines;
    delete this.drawnFrom.overlay;
  }

  // What to paint, back to front.
  paintJobs() {
    const { axes, lines, selected } = this;
    const pens = frontPens(lines, selected, this.data.colours);
    const coloured = { axes, shown: selected, penOf: (line) => pens[lines.frontOfLine[line]] };
    const grey = { axes, shown: lines.order, penOf: () => GREY_PEN };
    return selected.length < lines.order.length ? [grey, coloured] : [coloured];
  }

  paintLines() {
    this.selected = linesWithinLimits(this.lines, this.axes, this.limits);
    const [coloured, grey] = this.paintJobs().reverse();
    this.coloured.paint(coloured);
    // Every line has a grey twin, painted once per layout, so that a brush repaints only what it keeps.
    this.grey.canvas.hidden = !grey;
    if (grey && !this.grey.job) this.grey.paint(grey);
    const [total, kept] = [this.lines.order.length, this.selected.length];
    Object.assign(this.root.dataset, { lines: total, selected: kept });
    this.stage.setAttribute("aria-label", this.data.words.plot);
  }

  draw() {
    if (!this.data || !this.scroller.clientWidth) return;
    // Axes too many for the screen scroll sideways rather than overlap.
    this.width = Math.max(this.scroller.clientWidth, GUTTER + this.axes.length * NARROWEST_COLUMN);
    this.height = this.data.height - TOOLBAR_HEIGHT;
    if (this.changed("layout", this.drawnFrom.axes, this.width, this.height, this.pixelRatio())) this.layOut();
    if (this.changed("lines", this.shownLimits(), this.data.colours)) this.paintLines();
    if (this.changed("overlay", this.drawnFrom.lines, this.marked, this.hovered)) {
      this.overlay.clear();
      drawOverlay(this.overlay.context, this, this.hovered);
      this.root.dataset.marked = JSON.stringify(this.marked.map(({ name }) => name));
    }
  }

  savePicture() {
    drawPicture(this).toBlob((blob) => {
      const href = URL.createObjectURL(blob);
      Object.assign(document.createElement("a"), { href, download: "trade-offs.png" }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    });
  }
}

// Streamlit calls this again whenever the data changes.
export default function render({ parentElement, data, setTriggerValue }) {
  const plot = (parentElement.parallelPlot ??= new Plot(parentElement));
  plot.watchSize();
  // Triggers, unlike state, are not replayed to a restarted server, where an old brush would undo newer limits.
  plot.update(data, setTriggerValue);
  return () => plot.release();
}
