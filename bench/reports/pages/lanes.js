// The lanes of a timeline. Each has a name and a height, draws itself, and says what it holds at a time.
// `draw` gets a box: the svg, the times `from` and `to`, their scale `x`, and the lane's `top` and `bottom`.

const SPAN_STYLES = {
  episode: { style: "half colour-warning", legend: "Episode, from its onset" },
  "in time": { style: "half colour-good", legend: "A warning here is in time" },
  closure: { style: "half colour-ink", legend: "Eyes truly shut" },
  missed: { style: "half colour-bad", legend: "Missed closure" },
  unscored: { style: "half colour-6", legend: "Not scored" },
  event: { style: "half colour-grey", legend: "Event" },
  fault: { style: "half colour-4", legend: "Fault" },
  parting: { style: "half colour-7", legend: "Unit and detector differ" },
};
const FALSE_ALARM_STYLE = "solid colour-bad";
const DROWSY_STYLE = "pale colour-warning";

const isOfEyes = lane => ["closure", "missed"].includes(lane.kind);

function drawSpans(box, spans, style) {
  const shapes = spans
    .filter(([start, end]) => end >= box.from && start <= box.to)
    .map(([start, end]) => {
      const left = box.x(Math.max(start, box.from));
      const width = Math.max(box.x(Math.min(end, box.to)) - left, 2);
      return `M${left.toFixed(1)},${box.top}h${width.toFixed(1)}V${box.bottom}H${left.toFixed(1)}z`;
    });
  if (shapes.length) addSvg(box.svg, "path", { d: shapes.join(""), class: style });
}

// `slack` widens each span, so that one which is a pixel wide can be pointed at.
const spanAt = (spans, time, slack) => spans.find(([start, end]) => time >= start - slack && time < end + slack);
const spanText = ([start, end]) => `${clockText(start)} to ${clockText(end)}`;
const briefSpanText = ([start, end]) => `${clockText(start)}${(start % 1).toFixed(2).slice(1)} for ${(end - start).toFixed(2)} s`;

function drawRange(box, low, high) {
  const digits = clamp(Math.ceil(Math.log10(Math.abs(high) / (high - low) || 1)) + 2, 3, 6);
  const mark = (value, y) => addLabel(box.svg, box.x(box.to) + 5, y, numberText(value, digits));
  if (low === high) return mark(high, (box.top + box.bottom) / 2 + 4);
  mark(high, box.top + 10);
  mark(low, box.bottom - 1);
}

function kssLane(drive) {
  const changes = Object.entries(drive.kss_from_s).map(([second, level]) => [Number(second), level]);
  const steps = changes.map(([start, level], place) => ({ start, end: changes[place + 1]?.[0] ?? drive.duration_s, level }));
  return {
    name: "True KSS",
    height: 64,
    draw(box) {
      const y = linearScale(0.5, 9.5, box.bottom, box.top);
      drawSpans({ ...box, bottom: y(drive.drowsy_kss - 0.5) }, [[box.from, box.to]], DROWSY_STYLE);
      const shown = steps.filter(({ start, end }) => end > box.from && start < box.to);
      const corner = (time, level) => (level ? [box.x(clamp(time, box.from, box.to)), y(level)] : null);
      addLine(box.svg, shown.flatMap(({ start, end, level }) => [corner(start, level), corner(end, level)]), "colour-ink");
      drawRange(box, 1, 9);
    },
    describe: time => `KSS ${steps.findLast(({ start }) => start <= time)?.level || "unknown"}`,
  };
}

// Curves on one scale. Each has a name, a style, and pieces of even samples: { start_s, rate_hz, values }.
function curveLane(name, curves, unit = "") {
  function samplesIn({ start_s, rate_hz, values }, from, to) {
    const first = Math.max(Math.floor((from - start_s) * rate_hz), 0);
    const last = Math.max(Math.ceil((to - start_s) * rate_hz), 0);
    return values.slice(first, last).map((value, index) => ({ time: start_s + (first + index) / rate_hz, value }));
  }
  return {
    name: unit ? `${name} (${unit})` : name,
    height: 52,
    draw(box) {
      const lines = curves.flatMap(({ pieces, style, holds }) =>
        pieces.map(piece => ({ style, heldFor: holds ? 1 / piece.rate_hz : 0, samples: samplesIn(piece, box.from, box.to) })),
      );
      const [low, high] = extent(lines.flatMap(line => line.samples.map(sample => sample.value)));
      if (low > high) return addLabel(box.svg, box.x(box.from) + 6, box.top + 30, "None here");
      const y = linearScale(low, high, box.bottom - 3, box.top + 3);
      const corner = (time, value) => (value === null ? null : [box.x(clamp(time, box.from, box.to)), y(value)]);
      for (const { style, heldFor, samples } of lines) {
        addLine(box.svg, samples.flatMap(({ time, value }) => [corner(time, value), corner(time + heldFor, value)]), style);
      }
      drawRange(box, low, high);
    },
    describe(time) {
      const readings = curves.map(curve => {
        const values = curve.pieces.map(piece => piece.values[Math.floor((time - piece.start_s) * piece.rate_hz)]);
        const value = values.find(Number.isFinite);
        return value === undefined ? "" : `${curve.name} ${numberText(value)} ${unit}`.trim();
      });
      return readings.filter(Boolean).join(" · ");
    },
  };
}

// Scores share a lane if they are on much the same scale. Otherwise one would flatten the others.
function scoreLanes(drive) {
  const tracks = drive.tracks.filter(track => track.scores?.some(Number.isFinite));
  const curves = tracks.map(track => ({
    name: drive.tracks.length > 1 ? `Score: ${track.name}` : "Score",
    style: colourClass(track.colour),
    holds: true,
    pieces: [{ start_s: 0, rate_hz: 1 / drive.step_s, values: track.scores }],
  }));
  const ranges = tracks.map(track => extent(track.scores));
  const [low, high] = extent(ranges.flat());
  const areAlike = ranges.every(([least, most]) => most - least >= (high - low) / 4);
  return areAlike && curves.length ? [curveLane("Score", curves)] : curves.map(curve => curveLane(curve.name, [curve]));
}

function alarmLane(track, isAlone) {
  const whose = isAlone ? "" : ` of ${track.name}`;
  return {
    name: isAlone ? "Alarm" : `Alarm: ${track.name}`,
    height: 16,
    draw(box) {
      drawSpans(box, track.alarms, `alarm solid ${colourClass(track.colour)}`);
      drawSpans(box, track.false_alarms, `false-alarm ${FALSE_ALARM_STYLE}`);
    },
    describe(time, slack) {
      const [alarm, falseAlarm] = [track.alarms, track.false_alarms].map(spans => spanAt(spans, time, slack));
      if (falseAlarm) return `False alarm${whose}, ${spanText(falseAlarm)}`;
      return alarm && `Alarm${whose}, ${spanText(alarm)}`;
    },
  };
}

// A deeper state stands taller.
function stateLane(track, isAlone) {
  const [states, whose] = [Object.keys(track.states), isAlone ? "" : ` of ${track.name}`];
  return {
    name: isAlone ? "State" : `State: ${track.name}`,
    height: 24,
    draw(box) {
      states.forEach((state, place) => {
        const own = { ...box, top: box.bottom - ((place + 1) * (box.bottom - box.top)) / states.length };
        drawSpans(own, track.states[state], `state solid ${colourClass(track.colour)}`);
        drawSpans(own, track.false_states[state] ?? [], `false-state ${FALSE_ALARM_STYLE}`);
      });
    },
    describe(time, slack) {
      const said = (spans, word) =>
        states.flatMap(state => {
          const span = spanAt(spans[state] ?? [], time, slack);
          return span ? [`${word} ${state}${whose}, ${briefSpanText(span)}`] : [];
        });
      return said(track.false_states, "False").at(-1) ?? said(track.states, "Named").at(-1);
    },
  };
}

function spanLane({ name, kind, spans, detail }) {
  return {
    name,
    height: 12,
    draw: box => drawSpans(box, spans, SPAN_STYLES[kind].style),
    describe(time, slack) {
      const span = spanAt(spans, time, slack);
      return span && `${name}, ${(isOfEyes({ kind }) ? briefSpanText : spanText)(span)}${detail ? `: ${detail}` : ""}`;
    },
  };
}

const pieceSpan = piece => [piece.start_s, piece.start_s + piece.values.length / piece.rate_hz];

// The signals themselves once the view is close enough to read them, and until then where they are.
function signalLanes(signals, from, to) {
  const near = signals.filter(piece => pieceSpan(piece)[0] < to && pieceSpan(piece)[1] > from);
  if (near.length && to - from <= 300) {
    return [...Map.groupBy(near, piece => piece.channel)].map(([name, pieces]) =>
      curveLane(name, [{ name, pieces, style: "signal colour-ink" }], pieces[0].unit),
    );
  }
  const draw = box => drawSpans(box, signals.map(pieceSpan), "solid colour-ink");
  return signals.length ? [{ name: "Signals kept", height: 12, draw, describe: () => "" }] : [];
}

const namesStates = track => Object.keys(track.states).length > 0;

function lanesOf(drive, from, to) {
  const isTruth = lane => ["episode", "in time"].includes(lane.kind);
  const isInView = lane => lane.spans.some(([start, end]) => end >= from && start <= to);
  return [
    ...(Object.keys(drive.kss_from_s).length ? [kssLane(drive)] : []),
    ...drive.lanes.filter(isTruth).map(spanLane),
    ...drive.tracks.map(track => alarmLane(track, drive.tracks.length === 1)),
    ...scoreLanes(drive),
    ...drive.lanes.filter(lane => isOfEyes(lane) && (lane.kind === "closure" || isInView(lane))).map(spanLane),
    ...drive.tracks.filter(namesStates).map(track => stateLane(track, drive.tracks.length === 1)),
    ...signalLanes(drive.signals, from, to),
    ...drive.lanes.filter(lane => !isTruth(lane) && !isOfEyes(lane) && isInView(lane)).map(spanLane),
  ];
}

// The name and style of each colour in a drive's lanes.
function legendOf(drive) {
  const falseName = drive.tracks.some(namesStates) ? "False alarm or state" : "False alarm";
  const kinds = [...new Set(drive.lanes.map(lane => lane.kind))];
  return [
    ...drive.tracks.map(track => [track.name, `solid ${colourClass(track.colour)}`]),
    ...(Object.keys(drive.kss_from_s).length ? [[falseName, FALSE_ALARM_STYLE], ["Drowsy", DROWSY_STYLE]] : []),
    ...kinds.map(kind => [SPAN_STYLES[kind].legend, SPAN_STYLES[kind].style]),
  ];
}
