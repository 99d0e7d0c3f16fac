// Maps an axis's values to shares of its height (0 is the top, and the best) and back.

const TAIL_SHARE = 0.1;
const FEWEST_VALUES_FOR_TAILS = 8;

const clamp = (value, lowest, highest) => Math.min(Math.max(value, lowest), highest);
const powerOfTenBelow = (value) => 10 ** Math.floor(Math.log10(value));

function roundTo(value, step, round = Math.round) {
  // Going through text drops binary noise, so that 0.3 is the very number that a user would type.
  const tidy = (number) => Number(number.toPrecision(14));
  return tidy(round(tidy(value / step)) * step) + 0;
}

function formatNumber(value, digits = 4) {
  if (!Number.isFinite(value)) return "–";
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e9)) return Number(value.toPrecision(digits)).toExponential();
  const wholeDigits = Math.floor(Math.log10(size || 1)) + 1;
  return (value + 0).toLocaleString("en-US", { maximumSignificantDigits: Math.max(digits, wholeDigits) });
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

// The range left once far outliers are set aside. Values are distinct, or a crowd at zero would make all else one.
function bulkRange(distinct) {
  const [least, greatest] = [distinct[0], distinct.at(-1)];
  if (distinct.length < FEWEST_VALUES_FOR_TAILS) return [least, greatest];
  const trimmed = Math.ceil(0.05 * distinct.length);
  const [low, high] = [distinct[trimmed], distinct.at(-1 - trimmed)];
  const span = high - low;
  return [
    least < low - 1.5 * span ? distinct.find((value) => value >= low - span / 2) : least,
    greatest > high + 1.5 * span ? distinct.findLast((value) => value <= high + span / 2) : greatest,
  ];
}

class Scale {
  constructor(column, lowerIsBetter) {
    this.lowerIsBetter = lowerIsBetter;
    const sorted = column.filter(Number.isFinite).sort();
    const distinct = sorted.filter((value, i) => i === 0 || value !== sorted[i - 1]);
    const [least, greatest] = [distinct[0] ?? 0, distinct.at(-1) ?? 0];
    this.tails = [];
    this.outerTicks = [];
    this.knotShares = [0, 1];
    if (greatest - least <= 1e-9 * Math.abs(greatest)) {
      const margin = Math.abs(least) / 10 || 1;
      this.knots = [least - margin, least + margin];
      this.outerTicks = distinct.length ? [Number(least.toPrecision(4))] : [];
      return;
    }
    const [low, high] = bulkRange(distinct);
    const step = powerOfTenBelow((high - low) / 10);
    const startsNearZero = low > 0 && low < (high - low) / 10 && low === least;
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
    return [...(this.bulk ? niceTicks(...this.bulk, most) : []), ...this.outerTicks];
  }

  // Turns [lowest, highest] into [upper, lower] as drawn, and back.
  reorder([first, second]) {
    return this.lowerIsBetter ? [first, second] : [second, first];
  }
}
