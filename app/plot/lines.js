// The policies' lines: decoding, filtering, finding and painting them.

const SEGMENTS_PER_FRAME = 2400;
const GOLDEN_RATIO = 0.6180339887;

function decodeBase64(text, ArrayType) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
  return new ArrayType(bytes.buffer);
}

function decodeLines(encoded, axisCount) {
  const names = JSON.parse(encoded.names);
  const values = decodeBase64(encoded.columns, Float64Array);
  const frontOfLine = decodeBase64(encoded.frontOfLine, Uint16Array);
  const count = names.length;
  // A low-discrepancy order spreads each front evenly from first drawn to last, so none covers another, and the
  // first lines drawn are a fair sample of all.
  const depth = Float64Array.from(names, (_, line) => ((line + 1) * GOLDEN_RATIO) % 1);
  return {
    names,
    lineOfName: new Map(names.map((name, line) => [name, line])),
    frontOfLine,
    eligible: decodeBase64(encoded.eligible, Uint8Array),
    columns: Array.from({ length: axisCount }, (_, axis) => values.subarray(axis * count, (axis + 1) * count)),
    // References have no front, and so no place in it.
    order: Uint32Array.from(frontOfLine.keys()).sort((a, b) => depth[a] - depth[b]),
  };
}

function linesWithinLimits(lines, axes, limits) {
  let kept = lines.order.filter((line) => lines.eligible[line]);
  for (const { name, column } of axes) {
    if (!limits.has(name)) continue;
    const [lowest, highest] = limits.get(name);
    kept = kept.filter((line) => column[line] >= (lowest ?? -Infinity) && column[line] <= (highest ?? Infinity));
  }
  return kept;
}

function nearestLine(candidates, axes, { x, y }, reach) {
  if (axes.length < 2 || x < axes[0].x - reach || x > axes.at(-1).x + reach) return null;
  const gap = clamp(axes.findLastIndex((axis) => axis.x <= x), 0, axes.length - 2);
  const [left, right] = [axes[gap], axes[gap + 1]];
  const run = right.x - left.x;
  const along = clamp((x - left.x) / run, 0, 1);
  let nearest = null;
  for (const line of candidates) {
    const rise = right.ys[line] - left.ys[line];
    const distance = (Math.abs(left.ys[line] + along * rise - y) * run) / Math.sqrt(run * run + rise * rise);
    if (distance < reach) [nearest, reach] = [line, distance];
  }
  return nearest;
}

function strokeLine(context, axes, line) {
  context.beginPath();
  let joined = false;
  for (const { x, ys } of axes) {
    const known = Number.isFinite(ys[line]);
    if (known && joined) context.lineTo(x, ys[line]);
    else if (known) context.moveTo(x, ys[line]);
    joined = known;
  }
  context.stroke();
}

// The more lines a front shows, the fainter each is, so that a small front stays visible beside a large one.
// Below the floor, overlapping fronts would blend into one muddy colour.
function frontPens(lines, shown, colours) {
  const counts = colours.map(() => 0);
  for (const line of shown) counts[lines.frontOfLine[line]]++;
  return colours.map((colour, front) => ({
    colour,
    alpha: clamp(4.5 / Math.sqrt((3 * counts[front] + shown.length) / 4), 0.28, 0.85),
  }));
}

class Layer {
  constructor(canvas) {
    this.canvas = canvas;
    this.context = canvas.getContext("2d");
  }

  resize(width, height, pixelRatio) {
    this.stop();
    this.pixelRatio = pixelRatio;
    this.canvas.width = Math.round(width * pixelRatio);
    this.canvas.height = Math.round(height * pixelRatio);
    this.context.scale(pixelRatio, pixelRatio);
    this.context.lineJoin = "round";
    this.job = null;
  }

  clear() {
    this.context.clearRect(0, 0, this.canvas.width / this.pixelRatio + 1, this.canvas.height / this.pixelRatio + 1);
  }

  stop() {
    cancelAnimationFrame(this.frame);
  }

  // Paints a share of the lines in each frame, so that a drag never waits for all of them.
  paint(job) {
    this.clear();
    this.job = { ...job, done: 0 };
    this.resume();
  }

  resume(segments = SEGMENTS_PER_FRAME) {
    this.stop();
    if (!this.job) return;
    const { context, job } = this;
    // Browsers draw lines of one device pixel several times faster than wider ones.
    const crowded = job.shown.length > 300;
    const width = job.shown.length > 12 ? 1.25 : 2;
    context.lineWidth = crowded ? 1 / this.pixelRatio : width;
    const boost = crowded ? Math.sqrt(this.pixelRatio) : 1;
    const end = Math.min(job.shown.length, job.done + Math.ceil(segments / Math.max(job.axes.length - 1, 1)));
    for (; job.done < end; job.done++) {
      const line = job.shown[job.done];
      const { colour, alpha } = job.penOf(line);
      context.strokeStyle = colour;
      context.globalAlpha = Math.min(alpha * boost, 1);
      strokeLine(context, job.axes, line);
    }
    if (job.done < job.shown.length) this.frame = requestAnimationFrame(() => this.resume());
  }
}
