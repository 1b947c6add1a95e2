// A table that sorts and pages, so that it draws a screenful however many rows it is given.
import { html, show } from "./elements.js";
import { count } from "./format.js";
import { button } from "./widgets.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => Content} cell
 * @property {(row: Row) => string | number} [order] What to sort by, if it can be sorted.
 * @property {string} [style] "number" is set to the right, and sorts from the greatest.
 */

const collator = new Intl.Collator("en", { numeric: true });

/**
 * @param {string | number} one
 * @param {string | number} other
 */
function compare(one, other) {
  if (typeof one === "number" && typeof other === "number") return one - other;
  return collator.compare(`${one}`, `${other}`);
}

/** @template Row */
export class Table {
  #options;
  /** @type {Row[]} */
  #rows = [];
  /** @type {Map<string | number, HTMLTableRowElement>} */
  #drawn = new Map();
  /** @type {Column<Row> | undefined} */
  #sortedBy;
  #isDescending = false;
  #page = 0;
  #headings;
  #body = html("tbody");
  #empty = html("p", { class: "empty" }, "Loading…");
  #range = html("span");
  #previous = button("Previous", () => this.#turn(-1));
  #next = button("Next", () => this.#turn(1));
  #pager = html("footer", { hidden: true }, this.#range, this.#previous, this.#next);

  /**
   * @param {object} options
   * @param {string} options.label
   * @param {Column<Row>[]} options.columns
   * @param {(row: Row) => string | number} options.key
   * @param {string} options.empty
   * @param {number} [options.pageSize]
   */
  constructor(options) {
    this.#options = { pageSize: 50, ...options };
    this.#headings = options.columns.map((column) => this.#heading(column));
    const head = html("thead", {}, html("tr", {}, ...this.#headings));
    const table = html("table", { "aria-label": options.label }, head, this.#body);
    const scroller = html("div", { class: "scroller" }, table);
    this.element = html("div", { class: "table" }, scroller, this.#empty, this.#pager);
  }

  /**
   * @param {Row[]} rows
   * @param {string} [empty] What to say if there are none.
   */
  show(rows, empty = this.#options.empty) {
    this.#rows = rows;
    show(this.#empty, empty);
    this.#draw();
  }

  rewind() {
    this.#page = 0;
  }

  /** @param {Column<Row>} column */
  #heading(column) {
    const title = column.order ? button(column.title, () => this.#sort(column), "") : column.title;
    return html("th", { scope: "col", class: column.style ?? false }, title);
  }

  /** @param {Column<Row>} column */
  #sort(column) {
    const isAgain = column === this.#sortedBy;
    this.#isDescending = isAgain ? !this.#isDescending : column.style === "number";
    this.#sortedBy = column;
    for (const heading of this.#headings) heading.ariaSort = null;
    const heading = this.#headings[this.#options.columns.indexOf(column)];
    heading.ariaSort = this.#isDescending ? "descending" : "ascending";
    this.rewind();
    this.#draw();
  }

  /** @param {number} pages */
  #turn(pages) {
    this.#page += pages;
    this.#draw();
  }

  #sorted() {
    const order = this.#sortedBy?.order;
    if (!order) return this.#rows;
    const sign = this.#isDescending ? -1 : 1;
    return this.#rows.toSorted((one, other) => sign * compare(order(one), order(other)));
  }

  #draw() {
    const { pageSize } = this.#options;
    const total = this.#rows.length;
    const lastPage = Math.max(0, Math.ceil(total / pageSize) - 1);
    this.#page = Math.max(0, Math.min(this.#page, lastPage));
    const first = this.#page * pageSize;
    const rows = this.#sorted().slice(first, first + pageSize);
    this.#drawRows(rows);

    this.#empty.hidden = total > 0;
    this.#pager.hidden = lastPage === 0;
    show(this.#range, `${count(first + 1)}–${count(first + rows.length)} of ${count(total)}`);
    // A button that was really disabled would drop the keyboard's focus.
    this.#previous.ariaDisabled = `${this.#page === 0}`;
    this.#next.ariaDisabled = `${this.#page === lastPage}`;
  }

  /**
   * A row keeps its elements for as long as it is shown.
   * @param {Row[]} rows
   */
  #drawRows(rows) {
    const { columns, key } = this.#options;
    const focused = document.activeElement;
    const before = this.#drawn;
    this.#drawn = new Map();
    for (const row of rows) {
      const line = before.get(key(row)) ?? this.#blankLine();
      columns.forEach((column, index) => show(line.cells[index], column.cell(row)));
      this.#drawn.set(key(row), line);
    }
    for (const [name, line] of before) {
      if (!this.#drawn.has(name)) line.remove();
    }
    [...this.#drawn.values()].forEach((line, index) => {
      const occupant = this.#body.children.item(index);
      if (occupant !== line) this.#body.insertBefore(line, occupant);
    });
    if (focused instanceof HTMLElement && this.#body.contains(focused)) {
      focused.focus({ preventScroll: true });
    }
  }

  #blankLine() {
    const cells = this.#options.columns.map(({ style }) => html("td", { class: style ?? false }));
    return html("tr", {}, ...cells);
  }
}

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => number | Wide | undefined} value
 * @returns {Column<Row>}
 */
export function numberColumn(title, value) {
  return {
    title,
    cell: (row) => count(value(row)),
    order: (row) => Number(value(row) ?? -1),
    style: "number",
  };
}
