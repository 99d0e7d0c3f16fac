// Maps an axis's values to shares of its height (0 is the top, and the best) and back.

const TAIL_SHARE = 0.1;
const BEND_PIECES = 24;
const FEWEST_VALUES_FOR_TAILS = 8;

const clamp = (value, lowest, highest) => Math.min(Math.max(value, lowest), highest);
const powerOfTenBelow = (value) => 10 ** Math.floor(Math.log10(value));

function roundTo(value, step, round = Math.round) {
  // Going through text drops binary noise, so that 0.3 is the very number that a user would type.
  const tidy = (number) => Number(number.toPrecision(14));
  return tidy(round(tidy(value / step)) * step) + 0;
}

const NUMBER_FORMATS = [];

function formatNumber(value, digits) {
  if (!Number.isFinite(value)) return "–";
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e9)) return Number(value.toPrecision(digits)).toExponential();
  const wholeDigits = Math.floor(Math.log10(size || 1)) + 1;
  const most = Math.max(digits, wholeDigits);
  return (NUMBER_FORMATS[most] ??= new Intl.NumberFormat("en-US", { maximumSignificantDigits: most })).format(value + 0);
}

// A share is shown as a percentage.
function formatOnAxis({ is_share }, value, digits = 10) {
  return is_share && Number.isFinite(value) ? `${formatNumber(100 * value, digits)}%` : formatNumber(value, digits);
}

function interpolate(value, from, to) {
  let piece = 0;
  while (piece < from.length - 2 && value > from[piece + 1]) piece++;
  return to[piece] + ((value - from[piece]) / (from[piece + 1] - from[piece])) * (to[piece + 1] - to[piece]);
}

function niceTicks(lowest, highest, most) {
  const rough = (highest - lowest) / most;
  const step = [1, 2, 5, 10].map((factor) => factor * powerOfTenBelow(rough)).find((size) => size >= rough);
  const first = roundTo(lowest, step, Math.ceil);
  return Array.from({ length: most + 1 }, (_, i) => roundTo(first + i * step, step)).filter((tick) => tick <= highest);
}

const distinctOf = (sorted) => sorted.filter((value, i) => i === 0 || value !== sorted[i - 1]);

// The middle 80% of the values, which so get over half of the axis, and the rest too on a side where it is near.
function bulkRange(sorted, noticeable) {
  const ends = [sorted[0], sorted.at(-1)];
  // Where most values are alike, as in a crowd at zero, the room goes to those that differ.
  for (const values of [sorted, distinctOf(sorted)]) {
    const trimmed = Math.floor(0.1 * values.length);
    const [low, high] = [values[trimmed], values.at(-1 - trimmed)];
    const span = high - low;
    if (values.length < FEWEST_VALUES_FOR_TAILS || span < noticeable || !span) continue;
    return [ends[0] >= low - 0.4 * span ? ends[0] : low - span / 10, ends[1] <= high + 0.4 * span ? ends[1] : high + span / 10];
  }
  return ends;
}

// Differences that nobody would notice must not look large.
function widened([low, high], noticeable, least) {
  const missing = Math.max(0, 2 * noticeable - (high - low));
  const start = least >= 0 ? Math.max(low - missing / 2, 0) : low - missing / 2;
  return [start, start + high - low + missing];
}

class Scale {
  // The values in focus get the room, and the rest of the column is squeezed into tails.
  // An anchor joins them if it lies within `reach` times their range.
  constructor(column, { focus, anchors, reach }, { lower_is_better: lowerIsBetter, noticeable }) {
    this.lowerIsBetter = lowerIsBetter;
    const sorted = column.filter(Number.isFinite).sort();
    const [least, greatest] = [sorted[0] ?? 0, sorted.at(-1) ?? 0];
    this.tails = [];
    this.outerTicks = [];
    this.knotShares = [0, 1];
    if (greatest - least <= 1e-9 * Math.abs(greatest)) {
      const margin = Math.abs(least) / 10 || 1;
      this.knots = [least - margin, least + margin];
      this.outerTicks = sorted.length ? [Number(least.toPrecision(4))] : [];
      return;
    }
    const focused = focus.filter(Number.isFinite).sort();
    const core = bulkRange(focused.length ? focused : sorted, noticeable);
    const margin = reach * (core[1] - core[0]);
    const near = anchors.filter((value) => !(value < core[0] - margin || value > core[1] + margin));
    const wanted = [Math.min(core[0], ...near), Math.max(core[1], ...near)];
    let [low, high] = widened(wanted, noticeable || (greatest - least) / 100, least);
    // A tail must squeeze, never stretch.
    const shortest = 0.12 * (high - low);
    if (low - least < shortest) low = Math.min(low, least);
    if (greatest - high < shortest) high = Math.max(high, greatest);
    const step = powerOfTenBelow((high - low) / 40);
    const startsNearZero = low > 0 && low < (high - low) / 40 && low <= least;
    this.bulk = [startsNearZero ? 0 : roundTo(low, step, Math.floor), roundTo(high, step, Math.ceil)];
    this.knots = [...this.bulk];
    if (low > least) {
      this.knots.unshift(roundTo(least, powerOfTenBelow((low - least) / 10), Math.floor));
      this.knotShares.splice(1, 0, TAIL_SHARE);
      this.tails.push([this.flip(0), this.flip(TAIL_SHARE)]);
      this.outerTicks.push(this.knots[0]);
    }
    if (high < greatest) {
      this.knots.push(roundTo(greatest, powerOfTenBelow((greatest - high) / 10), Math.ceil));
      this.knotShares.splice(-1, 0, 1 - TAIL_SHARE);
      this.tails.push([this.flip(1), this.flip(1 - TAIL_SHARE)]);
      this.outerTicks.push(this.knots.at(-1));
    }
    const [tenth, median] = [0.1, 0.5].map((share) => focused[Math.floor(share * focused.length)] / high);
    if (this.knots[0] === 0 && this.bulk[0] === 0 && high > 20 * noticeable && tenth < 0.04 && median < 0.25) this.bend();
  }

  // A square-root scale, for values that crowd near zero.
  bend() {
    const steps = Array.from({ length: BEND_PIECES - 1 }, (_, i) => (i + 1) / BEND_PIECES);
    const bulkShare = this.knotShares[1];
    this.knots.splice(1, 0, ...steps.map((step) => step ** 2 * this.bulk[1]));
    this.knotShares.splice(1, 0, ...steps.map((step) => step * bulkShare));
    this.isBent = true;
  }

  flip(share) {
    return this.lowerIsBetter ? share : 1 - share;
  }

  share(value) {
    return this.flip(interpolate(value, this.knots, this.knotShares));
  }

  value(share) {
    return interpolate(this.flip(share), this.knotShares, this.knots);
  }

  // No more digits than a hand can aim at.
  roundedValue(share) {
    const inside = clamp(share, 0, 1);
    const reach = Math.abs(this.value(inside + 0.005) - this.value(inside - 0.005));
    return roundTo(this.value(inside), powerOfTenBelow(reach));
  }

  ticks(most) {
    if (this.isBent) {
      const power = powerOfTenBelow(this.bulk[1]);
      const round = [0.01, 0.1, 1].flatMap((scale) => [1, 2, 5].map((digit) => roundTo(digit * scale * power, scale * power)));
      return [0, ...round.filter((tick) => tick >= this.bulk[1] / (most * 6) && tick <= this.bulk[1]), ...this.outerTicks];
    }
    return [...(this.bulk ? niceTicks(...this.bulk, most) : []), ...this.outerTicks];
  }

  // Turns [lowest, highest] into [upper, lower] as drawn, and back.
  reorder([first, second]) {
    return this.lowerIsBetter ? [first, second] : [second, first];
  }
}
