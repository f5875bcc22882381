// From values to places on the screen, and to words.

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function linearScale(low, high, from, to) {
  return value => (high === low ? (from + to) / 2 : from + ((value - low) / (high - low)) * (to - from));
}

// The least and the greatest of the numbers among these values.
function extent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values.filter(Number.isFinite)) {
    low = Math.min(low, value);
    high = Math.max(high, value);
  }
  return [low, high];
}

function multiplesWithin(low, high, step) {
  const found = [];
  for (let count = Math.ceil(low / step - 1e-9); count * step <= high + step * 1e-9 && found.length < 200; count++) {
    found.push(Number((count * step).toPrecision(12)));
  }
  return found;
}

// At most about `count` round values.
function linearTicks(low, high, count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const factor = [1, 2, 5, 10].find(each => each * power >= rough);
  return multiplesWithin(low, high, factor * power);
}

// 1, 2 and 5 in each of the decades up to `high`.
function decadeTicks(low, high) {
  const found = low <= 0 ? [0] : [];
  const first = Math.floor(Math.log10(low > 0 ? low : high / 100));
  for (let power = first; 10 ** power <= high; power++) {
    found.push(...[1, 2, 5].map(factor => Number(`${factor}e${power}`)));
  }
  return found.filter(value => value >= low && value <= high);
}

function timeTicks(from, to, count) {
  const steps = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400];
  return multiplesWithin(from, to, steps.find(step => step * count >= to - from) ?? 28800);
}

function numberText(value, digits = 4) {
  const size = Math.abs(value);
  if (size >= 1e9 || (size > 0 && size < 1e-4)) return value.toExponential(1);
  return (value + 0).toLocaleString("en", size >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: digits });
}

// A time of the drive, as hours:minutes:seconds.
function clockText(seconds) {
  const whole = Math.floor(seconds);
  const twoDigits = value => String(value).padStart(2, "0");
  return `${Math.floor(whole / 3600)}:${twoDigits(Math.floor(whole / 60) % 60)}:${twoDigits(whole % 60)}`;
}
