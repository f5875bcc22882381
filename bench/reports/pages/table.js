// A table that sorts by a click on a heading, and filters by words. In print it shows all rows that match.

const FIRST_ROWS = 12;

class SortedTable {
  // `onChange` gets the numbers of the rows that match, in their order, whenever those are chosen anew.
  constructor(holder, onChange = () => {}) {
    this.values = JSON.parse(holder.dataset.values);
    this.body = holder.querySelector("tbody");
    this.rows = [...this.body.rows];
    this.texts = this.rows.map(row => [...row.cells].map(cell => cell.textContent.toLowerCase()).join(" "));
    this.headings = [...holder.querySelectorAll("th")];
    this.onChange = onChange;
    this.addControls(holder);
    this.choose(this.rows.map((row, number) => number));
  }

  addControls(holder) {
    const scroll = holder.querySelector(".scroll");
    const [above, below] = [0, 1].map(() => addHtml(holder, "div", { class: "controls" }));
    scroll.before(above);
    scroll.after(below);
    this.filter = addHtml(above, "input", { type: "search", placeholder: "Filter by any words", "aria-label": "Filter the rows" });
    this.filter.addEventListener("input", () => this.update());
    this.count = addHtml(above, "span", { class: "note", "aria-live": "polite" });
    this.more = addButton(below, "", () => {
      this.showsAll = !this.showsAll;
      this.show();
    });
    this.headings.forEach((heading, column) => {
      const name = heading.textContent;
      heading.replaceChildren();
      if (name) addButton(heading, name, () => this.sortBy(column));
    });
  }

  // Only these rows, in this order.
  choose(numbers) {
    this.chosen = [...numbers];
    this.filter.value = "";
    this.showsAll = false;
    for (const heading of this.headings) heading.removeAttribute("aria-sort");
    this.update();
  }

  // Figures start with the greatest, and words with A. A cell without a value always comes last.
  sortBy(column) {
    const heading = this.headings[column];
    const holdsWords = this.values.some(row => typeof row[column] === "string");
    const rises = heading.ariaSort ? heading.ariaSort === "descending" : holdsWords;
    for (const each of this.headings) each.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", rises ? "ascending" : "descending");
    const collator = new Intl.Collator("en", { numeric: true });
    this.chosen.sort((one, other) => {
      const [a, b] = [this.values[one][column], this.values[other][column]];
      if (a === null || b === null) return (a === null) - (b === null);
      const order = holdsWords ? collator.compare(a, b) : a - b;
      return rises ? order : -order;
    });
    this.update();
  }

  update() {
    const words = this.filter.value.toLowerCase().split(/\s+/);
    // A number must match whole, or "driver 1" would find drivers 10 to 19 and every 1 among the figures.
    const phrases = words.join(" ").match(/\S+( \d+(?!\S))?/g) ?? [];
    const has = (text, phrase) => (/ \d+$/.test(phrase) ? `${text.replaceAll(",", " ")} `.includes(`${phrase} `) : text.includes(phrase));
    this.matching = this.chosen.filter(number => phrases.every(phrase => has(this.texts[number], phrase)));
    this.show();
    this.onChange(this.matching);
  }

  show() {
    const count = this.matching.length;
    this.body.replaceChildren();
    this.matching.forEach((number, place) => {
      this.rows[number].classList.toggle("beyond", !this.showsAll && place >= FIRST_ROWS);
      this.body.append(this.rows[number]);
    });
    this.count.textContent = `${numberText(count)} of ${numberText(this.rows.length)}`;
    this.more.parentElement.hidden = count <= FIRST_ROWS;
    this.more.textContent = this.showsAll ? `Show the first ${FIRST_ROWS}` : `Show all ${numberText(count)}`;
  }
}
