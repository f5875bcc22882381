"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const [INK, RULE, GOOD, BAD, BLUE, AMBER] = ["ink", "rule", "good", "bad", "blue", "amber"].map(name => `var(--${name})`);
const LEFT = 84, RIGHT = 14;

function add(parent, tag, attributes, text) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  if (text !== undefined) node.textContent = text;
  return parent.appendChild(node);
}

function canvas(holder, height) {
  holder.replaceChildren();
  const width = holder.clientWidth || document.body.clientWidth - 32;
  return [add(holder, "svg", { width, height, role: "img" }), width];
}

const scale = (low, high, from, to) => value => from + ((value - low) / (high - low || 1)) * (to - from);
const label = (svg, x, y, text, anchor = "end") => add(svg, "text", { x, y, "text-anchor": anchor }, text);
const rule = (svg, x1, y1, x2, y2, stroke = RULE) => add(svg, "line", { x1, y1, x2, y2, stroke });
const short = value => String(Number(value.toPrecision(3)));

function ticks(low, high, count) {
  const rough = (high - low) / count, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find(factor => factor * power >= rough), found = [];
  for (let n = Math.ceil(low / step); n * step <= high + 1e-9; n++) found.push(Number((n * step).toPrecision(8)));
  return found;
}

// A null breaks the line.
function line(svg, points, stroke) {
  const moves = points.map((point, n) => (point ? `${points[n - 1] ? "L" : "M"}${point[0].toFixed(1)},${point[1].toFixed(1)}` : ""));
  add(svg, "path", { d: moves.join(""), fill: "none", stroke, "stroke-width": 1.4 });
}

function trace(svg, name, values, x, top, bottom, stroke, range) {
  const known = values.filter(value => value !== null);
  label(svg, LEFT - 6, (top + bottom) / 2 + 4, known.length ? name : `no ${name}`);
  if (!known.length) return null;
  const [low, high] = range || [Math.min(...known), Math.max(...known)], y = scale(low, high, bottom, top);
  label(svg, LEFT - 6, top + 7, short(high));
  label(svg, LEFT - 6, bottom, short(low));
  line(svg, values.map((value, n) => (value === null || x(n) === null ? null : [x(n), y(value)])), stroke);
  return y;
}

function latency(holder) {
  const [svg, width] = canvas(holder, 220), found = data.latencies.filter(value => value !== null);
  if (!data.latencies.length) return label(svg, 0, 20, "No episode was counted.", "start");
  const limit = data.scoring.in_time, bin = Math.max(30, limit / 5), first = Math.ceil((-data.scoring.early - limit) / bin), last = 15;
  const counts = new Array(last - first + 1).fill(0);
  for (const value of found) counts[Math.min(Math.ceil((value - limit) / bin), last) - first]++;
  const missed = data.latencies.length - found.length, most = Math.max(...counts, missed);
  const x = scale(first - 1, last + 4, 30, width - RIGHT), y = scale(0, most, 196, 10);
  for (const tick of ticks(0, most, 4).filter(Number.isInteger)) rule(svg, 30, y(tick), width - RIGHT, y(tick)), label(svg, 24, y(tick) + 4, tick);
  const bar = (end, count, fill) => add(svg, "rect", { x: x(end - 1), y: y(count), width: Math.max(x(1) - x(0) - 1, 1), height: y(0) - y(count), fill });
  counts.forEach((count, n) => bar(first + n, count, first + n <= 0 ? GOOD : AMBER));
  bar(last + 3, missed, BAD);
  for (const minute of ticks(((first - 1) * bin + limit) / 60, ((last - 4) * bin + limit) / 60, 6)) label(svg, x((minute * 60 - limit) / bin), 212, minute, "middle");
  label(svg, x(last), 212, "later");
  label(svg, x(last + 2.5), 212, "missed", "middle");
}

function tradeOff(holder) {
  const [svg, width] = canvas(holder, 220), points = data.points.filter(([, rate, share]) => rate !== null && share !== null);
  if (!points.length) return label(svg, 0, 20, "This needs both episodes and alert time.", "start");
  const most = Math.max(1, ...points.map(point => point[1]), ...data.curve.map(point => point[0]));
  const root = scale(0, Math.sqrt(most), 44, width - RIGHT), x = rate => root(Math.sqrt(rate)), y = scale(0, 1, 184, 10);
  for (const share of [0, 0.25, 0.5, 0.75, 1]) rule(svg, 44, y(share), width - RIGHT, y(share)), label(svg, 38, y(share) + 4, `${share * 100}%`);
  for (const rate of [0, 0.25, 1, 2, 5, 10, 20, 50].filter(each => each <= most)) label(svg, x(rate), 200, rate, "middle");
  label(svg, width / 2, 216, "false alarms an hour", "middle");
  line(svg, data.curve.map(([rate, share]) => [x(rate), y(share)]), BLUE);
  const written = [];
  for (const [name, rate, share] of points) {
    const ours = name === "detector", right = x(rate) > width - 80, down = share > 0.5;
    add(svg, "circle", { cx: x(rate), cy: y(share), r: ours ? 6 : 3.5, fill: ours ? BLUE : INK });
    let top = y(share) + (down ? 14 : -5);
    while (written.some(([left, other]) => Math.abs(left - x(rate)) < 55 && Math.abs(other - top) < 12)) top += down ? 12 : -12;
    written.push([x(rate), top]);
    label(svg, x(rate) + (right ? -8 : 9), top, name, right ? "end" : "start");
  }
}

function timeline(article, drive) {
  const holder = article.querySelector(".timeline"), [svg, width] = canvas(holder, 206);
  const [from, to] = drive.view || [0, drive.duration], x = scale(from, to, LEFT, width - RIGHT);
  const at = n => (n * drive.step < from || n * drive.step > to ? null : x(n * drive.step));
  const band = (start, end, y, height, fill, name, opacity = 1) => {
    if (end < from || start > to) return;
    const left = x(Math.max(start, from)), shape = { x: left, y, width: Math.max(x(Math.min(end, to)) - left, 1.5), height, fill, opacity };
    add(add(svg, "rect", shape), "title", {}, `${name}: ${start.toFixed(0)} to ${end.toFixed(0)} s`);
  };
  for (const minute of ticks(from / 60, to / 60, width / 110)) rule(svg, x(minute * 60), 4, x(minute * 60), 188), label(svg, x(minute * 60), 202, minute, "middle");
  label(svg, LEFT - 14, 202, "minutes");
  const y = trace(svg, "true KSS", drive.kss, at, 6, 70, INK, [1, 9]);
  if (y) band(from, to, y(9), y(data.scoring.drowsy_kss - 0.5) - y(9), AMBER, "drowsy", 0.15);
  trace(svg, "score", drive.score, at, 82, 140, BLUE);
  label(svg, LEFT - 6, 160, "alarm");
  label(svg, LEFT - 6, 180, "events");
  for (const [start, end] of drive.alarms) band(start, end, 150, 12, BAD, "alarm");
  for (const [name, start, end] of drive.marks) {
    const fault = name.startsWith("fault"), room = x(Math.min(end, to)) - x(Math.max(start, from));
    band(start, end, 169, 14, fault ? BAD : AMBER, name, 0.4);
    if (room > 6.5 * name.length) label(svg, x(Math.max(start, from)) + 3, 180, name, "start").style.pointerEvents = "none";
  }
  for (const onset of drive.onsets.filter(each => each >= from && each <= to)) rule(svg, x(onset), 4, x(onset), 188, INK).setAttribute("stroke-dasharray", "3 3");

  const button = article.querySelector("button"), back = scale(LEFT, width - RIGHT, from, to);
  const show = view => ((drive.view = view), timeline(article, drive));
  const time = event => Math.min(Math.max(back(event.clientX - svg.getBoundingClientRect().left), from), to);
  button.hidden = !drive.view;
  button.onclick = () => show(null);
  svg.onpointerdown = down => {
    const start = time(down), shade = add(svg, "rect", { y: 4, height: 184, fill: BLUE, opacity: 0.15 });
    const span = event => [start, time(event)].sort((a, b) => a - b);
    svg.setPointerCapture(down.pointerId);
    svg.onpointermove = move => (shade.setAttribute("x", x(span(move)[0])), shade.setAttribute("width", x(span(move)[1]) - x(span(move)[0])));
    svg.onpointerup = up => show(x(span(up)[1]) - x(span(up)[0]) > 8 && span(up)[1] - span(up)[0] > 5 ? span(up) : drive.view);
    svg.onpointercancel = () => show(drive.view);
  };
}

function excerpts(holder, drive) {
  const [svg, width] = canvas(holder, 56 * drive.excerpts.length + 18);
  drive.excerpts.forEach(([name, values], row) => {
    const x = scale(0, values.length, LEFT, width - RIGHT);
    trace(svg, name, values, x, 56 * row + 6, 56 * row + 50, INK);
    if (row) return;
    for (const second of ticks(drive.excerptFrom, drive.excerptFrom + values.length / drive.excerptHz - 1, width / 120)) {
      label(svg, x((second - drive.excerptFrom) * drive.excerptHz), 56 * drive.excerpts.length + 12, `${second} s`, "middle");
    }
  });
}

function draw() {
  if (document.getElementById("latency")) latency(document.getElementById("latency")), tradeOff(document.getElementById("trade-off"));
  document.querySelectorAll("article").forEach((article, n) => {
    timeline(article, data.drives[n]);
    excerpts(article.querySelector(".excerpts"), data.drives[n]);
  });
}

document.querySelector("article details")?.setAttribute("open", "");
draw();
addEventListener("resize", draw);
