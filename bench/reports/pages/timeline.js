// A drive's lanes over one axis of time, which zooms, and a cursor that reads them.

const SHORTEST_VIEW_S = 5;
const AROUND_A_MOMENT_S = [30, 10]; // before and after it, where no signals were kept
const TIMELINE_HINT = "Drag to zoom, and tap or click to choose a moment. Arrow keys move it, + and - zoom, and 0 shows all.";

class TimelineView {
  // `onChoose` gets the time of the moment that the reader chooses.
  constructor(holder, drive, onChoose) {
    Object.assign(this, { drive, onChoose, from: 0, to: drive.duration_s, chosen: null });
    this.addButtons(holder);
    const legend = addHtml(holder, "div", { class: "legend" });
    for (const [name, style] of legendOf(drive)) {
      addSvg(addSwatch(addHtml(legend, "span"), name), "rect", { x: 3, width: 12, height: 12, class: style });
    }
    Object.assign(this, addPlot(holder, `Timeline of ${drive.title}`, TIMELINE_HINT));
    this.listenToPointer();
    this.listenToKeys();
    drawToFit(this.plot, () => this.draw());
  }

  get length() {
    return this.to - this.from;
  }

  addButtons(holder) {
    const moments = addHtml(holder, "div", { class: "controls" });
    for (const { what, time_s, tone } of this.drive.bookmarks) {
      addButton(moments, `${what} at ${clockText(time_s)}`, () => this.goTo(time_s), { class: `moment ${colourClass(tone)}` });
    }
    const controls = addHtml(holder, "div", { class: "controls" });
    addButton(controls, "Zoom in", () => this.zoom(1 / 3));
    this.whileZoomed = [
      addButton(controls, "Zoom out", () => this.zoom(3)),
      addButton(controls, "←", () => this.pan(-this.length / 2), { "aria-label": "Earlier" }),
      addButton(controls, "→", () => this.pan(this.length / 2), { "aria-label": "Later" }),
      addButton(controls, "Whole drive", () => this.show(0, this.drive.duration_s)),
    ];
  }

  show(from, to) {
    const length = Math.min(Math.max(to - from, SHORTEST_VIEW_S), this.drive.duration_s);
    this.from = clamp(from, 0, this.drive.duration_s - length);
    this.to = this.from + length;
    this.draw();
  }

  pan(seconds) {
    this.show(this.from + seconds, this.to + seconds);
  }

  zoom(factor) {
    const middle = this.isInView(this.chosen) ? this.chosen : (this.from + this.to) / 2;
    const half = Math.max(factor * this.length, SHORTEST_VIEW_S) / 2;
    this.show(middle - half, middle + half);
  }

  goTo(time) {
    const [before, after] = AROUND_A_MOMENT_S;
    const kept = this.drive.signals.map(pieceSpan).filter(([start, end]) => start <= time && time <= end);
    const offCentre = ([start]) => Math.abs(time - before - start);
    this.show(...(kept.sort((a, b) => offCentre(a) - offCentre(b))[0] ?? [time - before, time + after]));
    this.choose(time);
  }

  isInView(time) {
    return time !== null && time >= this.from && time <= this.to;
  }

  choose(time) {
    this.chosen = clamp(time, 0, this.drive.duration_s - 0.01);
    if (!this.isInView(this.chosen)) this.pan(this.chosen - (this.from + this.to) / 2);
    this.read(this.chosen);
    this.onChoose(this.chosen);
  }

  // On a narrow screen each lane's name stands above it, and on a wide one to its left.
  draw() {
    const width = this.plot.clientWidth;
    const namesAbove = width < 620;
    this.lanes = lanesOf(this.drive, this.from, this.to);
    const longestName = Math.max(...this.drive.tracks.map(track => textWidth(`Alarm: ${track.name}`)));
    [this.left, this.right] = [namesAbove ? 0 : clamp(longestName + 12, 180, width / 3), width - 46];
    this.x = linearScale(this.from, this.to, this.left, this.right);
    this.plot.replaceChildren();
    const svg = (this.svg = addSvg(this.plot, "svg", { "aria-hidden": true }));
    const ticks = timeTicks(this.from, this.to, (this.right - this.left) / 75);
    let bottom = 0;
    for (const lane of this.lanes) {
      const top = bottom + (namesAbove ? 19 : 5);
      bottom = top + lane.height;
      const box = { svg: addSvg(svg, "g", { class: "lane" }), from: this.from, to: this.to, x: this.x, top, bottom };
      drawSpans(box, [[this.from, this.to]], "ground");
      for (const tick of ticks) addSvg(box.svg, "line", { x1: this.x(tick), x2: this.x(tick), y1: top, y2: bottom, class: "grid" });
      if (namesAbove) addLabel(box.svg, 0, top - 4, shortened(lane.name, width), "start", "name");
      else addLabel(box.svg, this.left - 8, (top + bottom) / 2 + 4, shortened(lane.name, this.left - 10), "end", "name");
      lane.draw(box);
    }
    for (const tick of ticks) addLabel(svg, Math.max(this.x(tick), 24), bottom + 16, clockText(tick), "middle");
    addLabel(svg, (this.left + this.right) / 2, bottom + 33, "Time of the drive (h:min:s)", "middle");
    svg.setAttribute("viewBox", `0 0 ${width} ${bottom + 38}`);
    this.selection = addSvg(svg, "rect", { height: bottom, class: "pale colour-0" });
    this.cursor = addSvg(svg, "line", { y2: bottom + 3, class: "cursor" });
    for (const button of this.whileZoomed) button.disabled = this.length >= this.drive.duration_s;
    this.read(this.chosen);
  }

  read(time) {
    this.cursor.setAttribute("visibility", this.isInView(time) ? "visible" : "hidden");
    if (!this.isInView(time)) return this.say(null);
    this.cursor.setAttribute("transform", `translate(${this.x(time)},0)`);
    const slack = (2 * this.length) / (this.right - this.left);
    const words = this.lanes.map(lane => lane.describe(time, slack));
    const hasSignals = spanAt(this.drive.signals.map(pieceSpan), time, 0);
    if (!hasSignals && this.drive.commands[0]?.view) words.push("No signals were kept here: the command below shows them");
    this.say([clockText(time), ...words].filter(Boolean).join(" · "));
  }

  listenToPointer() {
    let pressedAt = null;
    const timeOf = event => {
      const place = event.clientX - this.svg.getBoundingClientRect().left;
      return clamp(linearScale(this.left, this.right, this.from, this.to)(place), this.from, this.to);
    };
    const dragged = event => extent([pressedAt, timeOf(event)]);
    const release = () => {
      pressedAt = null;
      this.selection.setAttribute("width", 0);
    };
    this.plot.addEventListener("pointerdown", event => {
      pressedAt = timeOf(event);
      this.plot.setPointerCapture(event.pointerId);
    });
    this.plot.addEventListener("pointermove", event => {
      this.read(timeOf(event));
      if (pressedAt === null) return;
      const [left, right] = dragged(event).map(this.x);
      this.selection.setAttribute("x", left);
      this.selection.setAttribute("width", right - left);
    });
    this.plot.addEventListener("pointerup", event => {
      if (pressedAt === null) return;
      const [from, to] = dragged(event);
      release();
      if (this.x(to) - this.x(from) > 10) this.show(from, to);
      else this.choose(timeOf(event));
    });
    this.plot.addEventListener("pointercancel", release);
    this.plot.addEventListener("pointerleave", () => this.read(this.chosen));
  }

  listenToKeys() {
    const move = (direction, event) => {
      const step = this.length / (event.shiftKey ? 10 : 100);
      this.choose(this.isInView(this.chosen) ? this.chosen + direction * step : this.from);
    };
    onKeys(this.plot, {
      ArrowRight: event => move(1, event),
      ArrowLeft: event => move(-1, event),
      "+": () => this.zoom(1 / 3),
      "=": () => this.zoom(1 / 3),
      "-": () => this.zoom(3),
      0: () => this.show(0, this.drive.duration_s),
    });
  }
}
