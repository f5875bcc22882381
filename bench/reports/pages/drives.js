// The list of drives: its table, the links that lead to it, and the drives that are open under it.

const OPEN_AT_FIRST = 3;

// Undoes packing.py.
async function unpacked(text) {
  const bytes = Uint8Array.from(atob(text), character => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

function addCommand(parent, title, text) {
  const command = addHtml(parent, "div", { class: "command" });
  addHtml(command, "span", {}, title);
  addHtml(command, "code", {}, text);
  addHtml(command, "button", { type: "button" }, "Copy");
}

// The commands of one subject, with a choice if there are several. Returns the function that sets the moment to view.
function addCommands(parent, commands, time) {
  let chosen = commands[0];
  if (commands.length > 1) {
    const choice = addHtml(addHtml(parent, "label", { class: "controls" }, "Commands for"), "select");
    for (const { subject } of commands) addHtml(choice, "option", {}, subject);
    choice.addEventListener("change", () => {
      chosen = commands[choice.selectedIndex];
      show(time);
    });
  }
  const holder = addHtml(parent, "div");
  function show(moment) {
    time = moment;
    holder.replaceChildren();
    if (chosen?.view) addCommand(holder, "View this moment", `${chosen.view} --at ${Math.floor(time)}s`);
    if (chosen) addCommand(holder, "Replay this drive", chosen.replay);
  }
  show(time);
  return show;
}

function addDrive(parent, drive) {
  const article = addHtml(parent, "article");
  addHtml(article, "h3", {}, drive.title);
  for (const sentence of drive.story) addHtml(article, "p", {}, sentence);
  if (drive.traceback) addHtml(article, "pre", {}, drive.traceback);
  const drawing = addHtml(article, "div", { class: "drawing" });
  if (drive.step_s > 1 && drive.duration_s) {
    const note = `To keep the page small, the score is the highest of each ${drive.step_s} s, and shorter gaps are closed.`;
    addHtml(article, "p", { class: "note" }, note);
  }
  const showMoment = addCommands(article, drive.commands, drive.bookmarks[0]?.time_s ?? 0);
  if (drive.duration_s) new TimelineView(drawing, drive, showMoment);
  if (!drive.facts.length) return;
  const details = addHtml(article, "details");
  addHtml(details, "summary", {}, "About this drive");
  const facts = addHtml(details, "dl", { class: "facts" });
  for (const [name, value] of drive.facts) {
    const fact = addHtml(facts, "div");
    addHtml(fact, "dt", {}, name);
    addHtml(fact, "dd", {}, value);
  }
}

class DriveListView {
  constructor(holder) {
    const numbers = text => text.split(",").map(Number);
    this.packed = holder.querySelector("#packed").textContent.split("\n");
    this.timelines = holder.querySelector("#timelines");
    this.rows = [...holder.querySelectorAll("tbody tr")];
    this.table = new SortedTable(holder.querySelector(".table"), matching => this.open(matching.slice(0, OPEN_AT_FIRST)));
    const everything = holder.dataset.order ? numbers(holder.dataset.order) : this.table.chosen.slice();

    this.scope = addHtml(holder, "div", { class: "controls scope" });
    holder.prepend(this.scope);
    this.about = addHtml(this.scope, "span");
    addButton(this.scope, "Show every drive", () => this.narrow(everything, ""));
    this.narrow(everything, "");

    this.rows.forEach((row, number) => {
      row.addEventListener("click", async event => {
        event.preventDefault();
        await this.open([number]);
        this.timelines.focus({ preventScroll: true });
        this.timelines.scrollIntoView();
      });
    });
    for (const link of document.querySelectorAll("a[data-drives]")) {
      link.addEventListener("click", () => this.narrow(numbers(link.dataset.drives), link.dataset.about));
    }
  }

  narrow(numbers, about) {
    this.scope.hidden = !about;
    this.about.textContent = `Only the drives behind “${about}”`;
    this.table.choose(numbers);
  }

  async open(numbers) {
    this.wanted = numbers;
    this.timelines.setAttribute("aria-busy", true);
    const drives = await Promise.all(numbers.map(number => this.unpack(number)));
    if (this.wanted !== numbers) return; // the reader has asked for others since
    for (const [number, row] of this.rows.entries()) row.ariaCurrent = numbers.includes(number) ? "true" : null;
    this.timelines.replaceChildren();
    for (const drive of drives) addDrive(this.timelines, drive);
    this.timelines.removeAttribute("aria-busy");
  }

  async unpack(number) {
    const [timeline, signals] = this.packed[number].split(" ");
    return { ...(await unpacked(timeline)), signals: signals ? await unpacked(signals) : [] };
  }
}
