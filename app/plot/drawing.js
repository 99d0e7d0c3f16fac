// Layout, and all that is drawn over the lines: axes, brushes, marked policies and the saved picture.

const INK = "#1f2937";
const SOFT_INK = "#5b6573";
const AXIS_INK = "#8b95a3";
const GUTTER = 16;
const NARROWEST_COLUMN = 78;
const TEXT_ROW = 15;
const OPEN_END = 8;
const DASHES = { solid: [], dash: [9, 5], dot: [2.5, 3], dashdot: [10, 3, 2.5, 3], longdash: [18, 4] };

function setFont(context, plot, size, weight = 400) {
  context.font = `${weight} ${size}px ${plot.fontFamily}`;
  context.textBaseline = "middle";
}

function shorten(context, text, width) {
  if (context.measureText(text).width <= width) return text;
  const letters = [...text].slice(0, 200);
  while (letters.length > 1 && context.measureText(`${letters.join("")}…`).width > width) letters.pop();
  return `${letters.join("")}…`;
}

function wrap(context, text, width, mostRows) {
  const rows = [];
  for (const word of text.split(/\s+/).filter(Boolean)) {
    const longer = `${rows.at(-1)} ${word}`;
    const joins = rows.length && (rows.length === mostRows || context.measureText(longer).width <= width);
    if (joins) rows[rows.length - 1] = longer;
    else rows.push(word);
  }
  // Wrapping tears the marks of direction from their partners, so each row of Arabic gets its own.
  const directed = (row) => (/[\u0600-\u06ff]/.test(row) ? `\u2067${row.replace(/[\u2066-\u2069]/g, "")}` : row);
  return rows.map((row) => shorten(context, directed(row), width));
}

function layOutAxes(context, plot) {
  const { axes, width, height } = plot;
  const roomy = width / axes.length > 140;
  // With room to spare, the outer axes move outward and leave more of it to the lines.
  const margin = Math.min((width - GUTTER) / axes.length / 2, 84);
  const spacing = (width - GUTTER - 2 * margin) / Math.max(axes.length - 1, 1);
  plot.titleSize = roomy ? 14 : 12;
  plot.titleWidth = 2 * margin - 12;
  for (const axis of axes) {
    setFont(context, plot, plot.titleSize, 600);
    axis.titleRows = wrap(context, axis.title, plot.titleWidth, 4);
    setFont(context, plot, 12);
    axis.unitRows = wrap(context, axis.unit, plot.titleWidth, 2);
  }
  plot.countryRows = axes.some((axis) => axis.country) ? 1 : 0;
  const rows = plot.countryRows + Math.max(0, ...axes.map((axis) => axis.titleRows.length + axis.unitRows.length));
  plot.top = rows * TEXT_ROW + 12 + OPEN_END;
  plot.bottom = height - OPEN_END - 6;
  axes.forEach((axis, i) => {
    axis.x = Math.round(GUTTER + margin + i * spacing) + 0.5;
    axis.ys = Float32Array.from(axis.column, (value) => yOfShare(plot, axis.scale.share(value)));
  });
}

const yOfShare = (plot, share) => plot.top + share * (plot.bottom - plot.top);
const shareOfY = (plot, y) => (y - plot.top) / (plot.bottom - plot.top);

// The y of a brush's upper and lower edges. An open edge overhangs the axis.
function brushEdges(plot, axis) {
  if (!plot.limits.has(axis.name)) return null;
  const [upper, lower] = axis.scale.reorder(plot.limits.get(axis.name));
  const yOf = (value) => yOfShare(plot, clamp(axis.scale.share(value), 0, 1));
  return [upper === null ? plot.top - OPEN_END : yOf(upper), lower === null ? plot.bottom + OPEN_END : yOf(lower)];
}

function strokePath(context, colour, width, ...points) {
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.beginPath();
  for (const [x, y] of points) context.lineTo(x, y);
  context.stroke();
}

function haloText(context, text, x, y, colour) {
  context.strokeStyle = "rgba(255, 255, 255, 0.9)";
  context.lineWidth = 3.5;
  context.strokeText(text, x, y);
  context.fillStyle = colour;
  context.fillText(text, x, y);
}

function drawTag(context, text, { left, y, width }, fill, border, ink) {
  context.beginPath();
  context.roundRect(left, y - 9, width, 18, 4);
  context.fillStyle = fill;
  context.fill();
  context.strokeStyle = border;
  context.lineWidth = 1.25;
  context.stroke();
  context.fillStyle = ink;
  context.textAlign = "center";
  context.fillText(text, left + width / 2, y + 0.5);
}

function drawHeading(context, plot, axis) {
  let y = 10;
  context.textAlign = "center";
  const write = (rows, size, weight, colour) => {
    setFont(context, plot, size, weight);
    context.fillStyle = colour;
    for (const row of rows) {
      context.fillText(shorten(context, row, plot.titleWidth), axis.x, y);
      y += TEXT_ROW;
    }
  };
  write(plot.countryRows ? [axis.country.toUpperCase()] : [], 10.5, 600, SOFT_INK);
  write(axis.titleRows, plot.titleSize, 600, INK);
  write(axis.unitRows, 12, 400, SOFT_INK);
}

function drawAxis(context, plot, axis) {
  const { x, scale } = axis;
  strokePath(context, AXIS_INK, 1, [x, plot.top], [x, plot.bottom]);
  for (const [end, start] of scale.tails) {
    // A dotted stretch behind a break mark: the scale is compressed here.
    const [from, to] = [yOfShare(plot, start), yOfShare(plot, end)];
    strokePath(context, "white", 2, [x, from], [x, to]);
    context.setLineDash([2, 3]);
    strokePath(context, SOFT_INK, 1, [x, from], [x, to]);
    context.setLineDash([]);
    for (const distance of [5, 9]) {
      const y = from + Math.sign(to - from) * distance;
      strokePath(context, SOFT_INK, 1.25, [x - 5, y + 2], [x + 5, y - 2]);
    }
  }
  setFont(context, plot, 12);
  context.textAlign = "right";
  for (const tick of scale.ticks(clamp(Math.round((plot.bottom - plot.top) / 36), 3, 8))) {
    const y = Math.round(yOfShare(plot, scale.share(tick))) + 0.5;
    strokePath(context, AXIS_INK, 1, [x - 4, y], [x, y]);
    haloText(context, formatOnAxis(axis, tick), x - 10, y, INK);
  }
}

function drawBetterArrow(context, plot) {
  const [x, y] = [6.5, plot.top];
  strokePath(context, SOFT_INK, 1, [x, y], [x, y + 22]);
  strokePath(context, SOFT_INK, 1, [x - 3.5, y + 5], [x, y], [x + 3.5, y + 5]);
  context.save();
  context.translate(x, y + 27);
  context.rotate(-Math.PI / 2);
  setFont(context, plot, 12);
  context.textAlign = "right";
  context.fillStyle = SOFT_INK;
  context.fillText(plot.data.words.better, 0, 0);
  context.restore();
}

// Returns the boxes of the bounds' tags, for names to keep clear of.
function drawBrush(context, plot, axis) {
  const edges = brushEdges(plot, axis);
  if (!edges) return [];
  context.beginPath();
  context.roundRect(axis.x - 7, edges[0], 14, Math.max(edges[1] - edges[0], 1), 3);
  context.fillStyle = "rgba(31, 41, 55, 0.14)";
  context.fill();
  context.strokeStyle = SOFT_INK;
  context.lineWidth = 1;
  context.stroke();
  setFont(context, plot, 12, 600);
  const signs = axis.scale.reorder(["≥", "≤"]);
  const bounds = axis.scale.reorder(plot.limits.get(axis.name));
  const spread = bounds.includes(null) ? 0 : Math.max(0, 20 - (edges[1] - edges[0])) / 2;
  return bounds.flatMap((bound, side) => {
    if (bound === null) return [];
    strokePath(context, INK, 2.5, [axis.x - 8, edges[side]], [axis.x + 8, edges[side]]);
    const text = `${signs[side]} ${formatOnAxis(axis, bound)}`;
    const width = context.measureText(text).width + 10;
    const left = axis.x + 12 + width < plot.width ? axis.x + 11 : axis.x - 11 - width;
    const box = { left, y: edges[side] + (side ? spread : -spread), width };
    drawTag(context, text, box, INK, INK, "white");
    return [box];
  });
}

function drawThickLine(context, plot, { line, colour, dash }) {
  for (const [ink, width, dashes] of [["white", 5.5, []], [colour, 2.75, DASHES[dash]]]) {
    context.strokeStyle = ink;
    context.lineWidth = width;
    context.setLineDash(dashes);
    strokeLine(context, plot.axes, line);
  }
  context.setLineDash([]);
}

// Puts the name on its line, at the first place where it covers no other tag.
function drawName(context, plot, { line, colour, title }, taken) {
  const { axes } = plot;
  if (axes.length < 2) return;
  setFont(context, plot, 12, 600);
  const text = shorten(context, title, clamp(axes[1].x - axes[0].x - 50, 84, 220));
  const width = context.measureText(text).width + 12;
  const places = [0, -20, 20].flatMap((shift) =>
    [0.45, 0.25, 0.65].flatMap((along) =>
      axes.slice(1).map((right, gap) => ({
        left: clamp(axes[gap].x + along * (right.x - axes[gap].x) - width / 2, GUTTER, plot.width - width - 1),
        y: axes[gap].ys[line] + along * (right.ys[line] - axes[gap].ys[line]) + shift,
        width,
      })),
    ),
  );
  const onCanvas = places.filter(({ y }) => y >= plot.top - 1 && y <= plot.bottom + 1);
  const overlap = (a, b) => Math.abs(a.y - b.y) < 20 && a.left < b.left + b.width + 2 && b.left < a.left + a.width + 2;
  const box = onCanvas.find((place) => !taken.some((other) => overlap(place, other))) ?? onCanvas[0];
  if (!box) return;
  drawTag(context, text, box, "white", colour, INK);
  taken.push(box);
}

function drawOverlay(context, plot, hovered) {
  for (const mark of [...plot.marked].reverse()) drawThickLine(context, plot, mark);
  if (hovered !== null) {
    const colour = plot.data.colours[plot.lines.frontOfLine[hovered]];
    drawThickLine(context, plot, plot.markOf(hovered) ?? { line: hovered, colour, dash: "solid" });
  }
  drawBetterArrow(context, plot);
  for (const axis of plot.axes) {
    drawHeading(context, plot, axis);
    drawAxis(context, plot, axis);
  }
  const taken = plot.axes.flatMap((axis) => drawBrush(context, plot, axis));
  for (const mark of plot.marked) drawName(context, plot, mark, taken);
}

function drawPicture(plot) {
  const [padding, legendRow] = [16, 20];
  const picture = new Layer(document.createElement("canvas"));
  const { context } = picture;
  setFont(context, plot, 13);
  let [x, y] = [0, legendRow / 2];
  const legend = plot.data.fronts.map((front) => {
    const text = shorten(context, front, plot.width - 24);
    const width = 22 + context.measureText(text).width;
    if (x && x + width > plot.width) [x, y] = [0, y + legendRow];
    const entry = { text, x, y };
    x += width + 16;
    return entry;
  });
  const legendHeight = y + legendRow;
  const [width, height] = [plot.width + 2 * padding, plot.height + legendHeight + 2 * padding];
  picture.resize(width, height, 2);
  context.translate(padding, padding + legendHeight);
  for (const job of plot.paintJobs()) {
    picture.job = { ...job, done: 0 };
    picture.resume(Infinity);
  }
  context.globalAlpha = 1;
  drawOverlay(context, plot, null);
  context.translate(0, -legendHeight);
  setFont(context, plot, 13);
  context.textAlign = "left";
  context.fillStyle = INK;
  legend.forEach((entry, front) => {
    strokePath(context, plot.data.colours[front], 3, [entry.x, entry.y], [entry.x + 16, entry.y]);
    context.fillText(entry.text, entry.x + 22, entry.y);
  });
  context.resetTransform();
  context.globalCompositeOperation = "destination-over";
  context.fillStyle = "white";
  context.fillRect(0, 0, picture.canvas.width, picture.canvas.height);
  return picture.canvas;
}
