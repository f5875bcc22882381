// A chart of lines, points, intervals and bars. charts.py says what its values mean.

// Series differ in shape as well as in colour, for readers who cannot tell the colours apart.
const SHAPES = [
  "M-4,0a4,4 0 1,0 8,0a4,4 0 1,0 -8,0",
  "M-3.6,-3.6h7.2v7.2h-7.2z",
  "M0,-5L5,0L0,5L-5,0z",
  "M0,-4.6L4.6,3.6H-4.6z",
  "M0,4.6L4.6,-3.6H-4.6z",
  "M-1.5,-4.5h3v3h3v3h-3v3h-3v-3h-3v-3h3z",
  "M-4.6,0L3.6,-4.6V4.6z",
];
const MOST_DOTS_ON_A_LINE = 20;

const isDrawn = point => point.x !== null && point.y !== null;
const intervalEnds = ([low, high]) => [low ?? -Infinity, high ?? Infinity];

function addDot(svg, series, x, y) {
  const size = series.kind === "line" ? 0.7 : 1.15;
  addSvg(svg, "path", { d: series.shape, transform: `translate(${x},${y}) scale(${size})`, class: `solid ${series.style}` });
}

class ChartView {
  constructor(figure) {
    this.chart = JSON.parse(figure.dataset.chart);
    this.series = this.chart.series
      .map((series, place) => ({ ...series, style: colourClass(series.colour ?? place), shape: SHAPES[place % SHAPES.length] }))
      .filter(series => series.points.some(isDrawn));
    // Bars lie level, and series are set apart downwards, if the categories are on y.
    [this.along, this.across] = this.chart.y.categories.length ? ["x", "y"] : ["y", "x"];
    const holder = figure.querySelector(".drawing");
    if (!this.series.length) {
      addHtml(holder, "p", { class: "note" }, "There is nothing to draw.");
      return;
    }
    this.addLegend(holder);
    Object.assign(this, addPlot(holder, this.chart.title, "Point at a mark, tap it or use the arrow keys to read its figures."));
    this.listen();
    drawToFit(this.plot, () => this.draw());
  }

  addLegend(holder) {
    const legend = addHtml(holder, "div", { class: "legend" });
    for (const series of this.series) {
      const toggle = () => {
        series.isHidden = !series.isHidden;
        entry.setAttribute("aria-pressed", !series.isHidden);
        this.draw();
      };
      const entry = addButton(legend, "", toggle, { "aria-pressed": true, title: "Show or hide" });
      const swatch = addSwatch(entry, series.name);
      if (series.kind === "bars") addSvg(swatch, "rect", { x: 3, width: 12, height: 12, class: `solid ${series.style}` });
      else addDot(swatch, series, 9, 6);
      if (series.kind === "line") addLine(swatch, [[0, 6], [18, 6]], series.style);
    }
    for (const guide of this.chart.guides) {
      addSvg(addSwatch(addHtml(legend, "span"), guide.name), "line", { x2: 18, y1: 6, y2: 6, class: "guide" });
    }
  }

  // Each point of the series that show, with the values at which its bar starts and ends.
  marksOf(shown) {
    const heights = new Map();
    return shown.flatMap(series =>
      series.points.filter(isDrawn).map(point => {
        const stacks = series.kind === "bars" && this.chart.stacked;
        const base = stacks ? (heights.get(point[this.across]) ?? 0) : 0;
        const tip = base + point[this.along];
        if (stacks) heights.set(point[this.across], tip);
        return { series, point, base, [this.along]: tip, [this.across]: point[this.across] };
      }),
    );
  }

  // All that the axis must hold. Bars start at 0, and need half their width to either side.
  valuesOn(axis, barGap) {
    const values = this.marks.flatMap(mark => {
      const own = [mark[axis], ...(mark.point[`${axis}_interval`] ?? [])];
      if (mark.series.kind !== "bars") return own;
      return axis === this.along ? [...own, 0] : [mark[axis] - barGap / 2, mark[axis] + barGap / 2];
    });
    return [...values, ...this.chart.guides.filter(guide => guide.axis === axis).map(guide => guide.value)];
  }

  // The series that would cover each other, and so each get a part of the slot that they share.
  sideBySide(shown) {
    const hasCategories = this.chart[this.across].categories.length > 0;
    const rivals = shown.filter(({ kind }) => (kind === "bars" ? !this.chart.stacked : hasCategories && kind === "points"));
    const slots = rivals.flatMap(series => [...new Set(series.points.filter(isDrawn).map(point => point[this.across]))]);
    return new Set(slots).size < slots.length ? rivals : [];
  }

  draw() {
    const shown = this.series.filter(series => !series.isHidden);
    const hasCategories = this.chart[this.across].categories.length > 0;
    this.marks = this.marksOf(shown);
    const setApart = this.sideBySide(shown);
    const barGap = leastGap(this.marks.filter(mark => mark.series.kind === "bars").map(mark => mark[this.across]));
    this.plot.replaceChildren();
    this.svg = addSvg(this.plot, "svg", { "aria-hidden": true });
    const places = Math.max(setApart.length, 1);
    const axes = drawAxes(this.svg, this.chart, this.plot.clientWidth, this.valuesOn("x", barGap), this.valuesOn("y", barGap), places);
    const first = this.marks[0]?.x ?? 0;
    const slot = hasCategories ? axes.slot : 1.7 * Math.abs(axes.x(first + barGap / 2) - axes.x(first));
    const thickness = Math.min(slot / places, 60);
    for (const mark of this.marks) {
      mark.at = { x: axes.x(mark.x), y: axes.y(mark.y) };
      if (setApart.includes(mark.series)) mark.at[this.across] += (setApart.indexOf(mark.series) - (places - 1) / 2) * thickness;
    }
    this.drawGuides(axes);
    for (const series of shown) this.drawSeries(series, axes, thickness);
    this.drawLabels(axes);
    this.ring = addSvg(this.svg, "circle", { r: 8, class: "cursor" });
    this.select(null);
  }

  drawGuides({ x, y, area }) {
    for (const { axis, value } of this.chart.guides) {
      const upright = { x1: x(value), x2: x(value), y1: area.top, y2: area.bottom };
      const level = { x1: area.left, x2: area.right, y1: y(value), y2: y(value) };
      addSvg(this.svg, "line", { ...(axis === "x" ? upright : level), class: "guide" });
    }
  }

  drawSeries(series, axes, thickness) {
    const marks = new Map(this.marks.filter(mark => mark.series === series).map(mark => [mark.point, mark]));
    const isDense = series.kind === "line" && marks.size > MOST_DOTS_ON_A_LINE;
    if (isDense) this.drawBand(series, [...marks.values()], axes);
    if (series.kind === "line") {
      const places = series.points.map(point => marks.get(point)?.at);
      addLine(this.svg, places.map(at => at && [at.x, at.y]), series.style);
    }
    if (isDense) return;
    for (const mark of marks.values()) {
      if (series.kind === "bars") this.drawBar(mark, axes[this.along](mark.base), thickness);
      else addDot(this.svg, series, mark.at.x, mark.at.y);
      this.drawIntervals(mark, axes);
    }
  }

  // The intervals of a line with many points.
  drawBand(series, marks, axes) {
    const known = marks.filter(mark => mark.point.y_interval);
    const edge = side => known.map(({ at, point }) => `${at.x},${axes.y(intervalEnds(point.y_interval)[side])}`);
    if (known.length) addSvg(this.svg, "polygon", { points: [...edge(0), ...edge(1).reverse()].join(" "), class: `pale ${series.style}` });
  }

  drawBar({ at, series }, base, thickness) {
    const [start, length] = [Math.min(base, at[this.along]), Math.abs(at[this.along] - base)];
    const [edge, breadth] = [at[this.across] - thickness / 2, Math.max(thickness - 1, 1)];
    const level = { x: start, width: length, y: edge, height: breadth };
    const upright = { x: edge, width: breadth, y: start, height: length };
    addSvg(this.svg, "rect", { ...(this.along === "x" ? level : upright), class: `solid ${series.style}` });
  }

  drawIntervals({ at, point, series }, axes) {
    const style = `interval ${series.kind === "bars" ? "colour-ink" : series.style}`;
    if (point.x_interval) addLine(this.svg, intervalEnds(point.x_interval).map(end => [axes.x(end), at.y]), style);
    if (point.y_interval) addLine(this.svg, intervalEnds(point.y_interval).map(end => [at.x, axes.y(end)]), style);
  }

  // Each label goes below its point and to the right, or else above and to the left, if there it covers no mark, interval or other label.
  drawLabels({ x, y, area }) {
    const taken = this.marks.flatMap(({ at, point }) => {
      const [left, right] = extent([at.x, ...(point.x_interval ?? []).map(x)]);
      const [top, bottom] = extent([at.y, ...(point.y_interval ?? []).map(y)]);
      return [
        { left: left - 3, right: right + 3, top: at.y - 3, bottom: at.y + 3 },
        { left: at.x - 3, right: at.x + 3, top, bottom },
      ];
    });
    const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    const fits = box => box.left >= area.left && box.right <= area.right + 14 && box.top >= area.top - 14 && box.bottom <= area.bottom;
    for (const { at, point, series } of this.marks.filter(mark => mark.point.label)) {
      const width = textWidth(point.label);
      const corners = [[4, 4], [-4 - width, -18]].map(([right, down]) => (
        { left: at.x + right, right: at.x + right + width, top: at.y + down, bottom: at.y + down + 14 }
      ));
      const box = corners.find(corner => fits(corner) && !taken.some(other => meet(corner, other)));
      if (!box) continue;
      taken.push(box);
      addLabel(this.svg, box.left, box.bottom - 3, point.label, "start", `label ${series.style}`);
    }
  }

  listen() {
    const pointAt = event => {
      const corner = this.svg.getBoundingClientRect();
      const distance = ({ at }) => Math.hypot(at.x - (event.clientX - corner.left), at.y - (event.clientY - corner.top));
      this.select(this.marks.reduce((best, mark) => (distance(mark) < distance(best) ? mark : best), this.marks[0]));
    };
    this.plot.addEventListener("pointermove", pointAt);
    this.plot.addEventListener("pointerdown", pointAt);
    const step = by => this.select(this.marks.at(this.selected ? (this.marks.indexOf(this.selected) + by) % this.marks.length : 0));
    const stepSeries = by => {
      const firsts = this.marks.filter((mark, place) => mark.series !== this.marks[place - 1]?.series);
      this.select(firsts.at((firsts.findIndex(mark => mark.series === this.selected?.series) + by) % firsts.length));
    };
    onKeys(this.plot, {
      ArrowRight: () => step(1),
      ArrowLeft: () => step(-1),
      ArrowDown: () => stepSeries(1),
      ArrowUp: () => stepSeries(-1),
      Escape: () => this.select(null),
    });
  }

  select(mark) {
    this.selected = mark;
    this.ring.setAttribute("visibility", mark ? "visible" : "hidden");
    if (!mark) return this.say(null);
    this.ring.setAttribute("transform", `translate(${mark.at.x},${mark.at.y})`);
    const figures = ["x", "y"].map(axis => {
      const interval = mark.point[`${axis}_interval`]?.map(end => (end === null ? "open" : axisText(this.chart[axis], end)));
      return `${this.chart[axis].label} ${axisText(this.chart[axis], mark.point[axis])}${interval ? ` (${interval.join(" to ")})` : ""}`;
    });
    this.say(`${mark.series.name}: ${mark.point.text || figures.join("; ")}`);
  }
}

// The least distance between two different values, or 1 if there are no two.
function leastGap(values) {
  const sorted = [...new Set(values)].sort((a, b) => a - b);
  return sorted.length < 2 ? 1 : extent(sorted.slice(1).map((value, place) => value - sorted[place]))[0];
}
