// The axes of a chart. Each maps a value to its place, and knows its ticks.

const BENDS = { linear: value => value, root: value => Math.sign(value) * Math.sqrt(Math.abs(value)), log: Math.log10 };
const LINE_HEIGHT = 16;

function axisText(axis, value) {
  if (axis.categories.length) return axis.categories[value];
  return axis.is_share ? `${numberText(100 * value, 3)}%` : numberText(value);
}

// The ends of an axis that holds these values.
function axisEnds(axis, values) {
  if (axis.categories.length) return [-0.5, axis.categories.length - 0.5];
  const [low, high] = extent([...values, axis.low, axis.high].filter(value => axis.scale !== "log" || value > 0));
  if (low > high) return axis.scale === "log" ? [1, 10] : [0, 1];
  if (low < high) return [low, high];
  return low > 0 ? [low / 2, low * 2] : [low, low + 1];
}

function axisTicks(axis, [low, high], count, values) {
  if (axis.categories.length) return axis.categories.map((name, place) => place);
  const ticks = axis.scale === "linear" ? [] : decadeTicks(low, high);
  if (ticks.length > 2) return ticks;
  const areCounts = !axis.is_share && values.every(Number.isInteger);
  return linearTicks(low, high, count).filter(tick => !areCounts || Number.isInteger(tick));
}

function axisScale(axis, [low, high], from, to) {
  const bend = BENDS[axis.scale];
  const place = linearScale(bend(low), bend(high), from, to);
  return value => place(bend(clamp(value, low, high)));
}

// Draws both axes for these values, and returns their scales with the edges of the area between them.
function drawAxes(svg, chart, width, xValues, yValues, marksInRow) {
  const [xEnds, yEnds] = [axisEnds(chart.x, xValues), axisEnds(chart.y, yValues)];
  const yTicks = axisTicks(chart.y, yEnds, 5, yValues);
  const widest = extent([0, ...yTicks.map(tick => textWidth(axisText(chart.y, tick)))])[1];
  const rows = chart.y.categories.length;
  const namesAbove = rows > 0 && widest > 0.4 * width;
  const rowHeight = 14 + 12 * marksInRow + (namesAbove ? LINE_HEIGHT : 0);
  const area = { left: namesAbove ? 12 : widest + 12, right: width - 16, top: chart.y.label ? 28 : 10 };
  area.bottom = area.top + (rows ? rows * rowHeight : 220);
  svg.setAttribute("viewBox", `0 0 ${width} ${area.bottom + 42}`);

  const x = axisScale(chart.x, xEnds, area.left + 8, area.right - 8);
  const drop = namesAbove ? LINE_HEIGHT / 2 : 0;
  const y = rows ? axisScale(chart.y, yEnds, area.top + drop, area.bottom + drop) : axisScale(chart.y, yEnds, area.bottom, area.top);

  addLabel(svg, 0, 12, shortened(chart.y.label, width));
  addLabel(svg, (area.left + area.right) / 2, area.bottom + 36, shortened(chart.x.label, area.right - area.left), "middle");
  drawXTicks(svg, chart.x, axisTicks(chart.x, xEnds, width / 70, xValues), x, area, width, namesAbove);
  let lastY = Infinity;
  for (const tick of yTicks) {
    if (Math.abs(y(tick) - lastY) < LINE_HEIGHT) continue;
    lastY = y(tick);
    const text = axisText(chart.y, tick);
    addSvg(svg, "line", { x1: area.left, x2: area.right, y1: lastY, y2: lastY, class: "grid" });
    if (namesAbove) addLabel(svg, 0, lastY - rowHeight / 2 + 8, shortened(text, width), "start", "name");
    else addLabel(svg, area.left - 8, lastY + 4, text, "end", rows ? "name" : "");
  }
  const slot = rows ? 12 * marksInRow : 0.8 * Math.abs(x(1) - x(0));
  return { x, y, area, slot };
}

// A tick whose label would touch another is left out. Of categories, the last are placed first.
function drawXTicks(svg, axis, ticks, x, area, width, withoutGrid) {
  const taken = [];
  for (const tick of axis.categories.length ? ticks.toReversed() : ticks) {
    const text = shortened(axisText(axis, tick), width / 3);
    const half = textWidth(text) / 2;
    const middle = clamp(x(tick), half, width - half);
    if (!text || taken.some(other => Math.abs(other.middle - middle) < other.half + half + 6)) continue;
    taken.push({ middle, half });
    const top = withoutGrid || axis.categories.length ? area.bottom : area.top;
    addSvg(svg, "line", { x1: x(tick), x2: x(tick), y1: top, y2: area.bottom + 4, class: "grid" });
    addLabel(svg, middle, area.bottom + 18, text, "middle");
  }
}
