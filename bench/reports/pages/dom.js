// Making elements. Text only ever goes in as text, never as markup.

function appended(parent, node, attributes, text) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  if (text !== undefined) node.textContent = text;
  return parent.appendChild(node);
}

function addHtml(parent, tag, attributes = {}, text) {
  return appended(parent, document.createElement(tag), attributes, text);
}

function addSvg(parent, tag, attributes = {}, text) {
  return appended(parent, document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, text);
}

function addButton(parent, text, onClick, attributes = {}) {
  const button = addHtml(parent, "button", { type: "button", ...attributes }, text);
  button.addEventListener("click", onClick);
  return button;
}

function addLabel(svg, x, y, text, anchor = "start", style = "") {
  return addSvg(svg, "text", { x, y, "text-anchor": anchor, class: style }, text);
}

// A line through points of x and y. A null breaks it, and a point that stands alone shows as a dot.
function addLine(svg, points, style) {
  const moves = points.map((point, index) => {
    if (!point) return "";
    const place = `${point[0].toFixed(1)},${point[1].toFixed(1)}`;
    return points[index - 1] ? `L${place}` : `M${place}h0.5`;
  });
  return addSvg(svg, "path", { d: moves.join(""), class: `line ${style}` });
}

const colourClass = colour => `colour-${typeof colour === "number" ? colour % 8 : colour}`;

// The small picture of a legend's entry, for the caller to draw in.
function addSwatch(entry, name) {
  const swatch = addSvg(entry, "svg", { width: 18, height: 12, "aria-hidden": true });
  addHtml(entry, "span", {}, name);
  return swatch;
}

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = "12px system-ui, sans-serif";
const textWidth = text => ruler.measureText(text).width;

// The middle gives way, since the names of a sweep differ only at their ends.
function shortened(text, width) {
  let short = text;
  for (let kept = Math.min(Math.floor(text.length / 2), 100); kept && textWidth(short) > width; kept--) {
    short = `${text.slice(0, kept)}…${text.slice(-kept)}`;
  }
  return short;
}

// A drawing's place, which the keyboard can reach, and under it a line that reads out what is pointed at.
function addPlot(parent, title, hint) {
  const plot = addHtml(parent, "div", { class: "plot", tabindex: 0, role: "application", "aria-label": `${title}. ${hint}` });
  const readout = addHtml(parent, "p", { class: "readout hint", "aria-live": "polite" }, hint);
  function say(words) {
    readout.textContent = words ?? hint;
    readout.classList.toggle("hint", !words);
  }
  return { plot, say };
}

// Calls draw now, and whenever the element gets another width.
function drawToFit(element, draw) {
  let drawnWidth = 0;
  function fit() {
    if (!element.clientWidth || element.clientWidth === drawnWidth) return;
    drawnWidth = element.clientWidth;
    draw();
  }
  fit();
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(element);
  element.addEventListener("unfolded", fit);
}

// `actions` has a function for the name of each key that does something.
function onKeys(element, actions) {
  element.addEventListener("keydown", event => {
    if (!Object.hasOwn(actions, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[event.key](event);
  });
}
