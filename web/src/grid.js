// A table that sorts and searches. Only the rows in view exist as elements.
import { bar, clamp, dispatchKey, el } from "./dom.js";
import { formatCount, formatExact, formatShare, formatValue, listedName } from "./format.js";
import { isUndecided, listedRows, valuesOf } from "./model.js";
import { matcherFor } from "./pattern.js";

const COLUMNS_WITH_SHARE = ["self", "total", "size"];
const DIGIT_WIDTH = 7.6;

export class Grid {
  /**
   * @param {import("./model.js").Model} model
   * @param {Table} table
   * @param {{colors?: import("./colors.js").Colors, onOpen?: (row: number) => void, isSelectable?: boolean,
   *   isListing?: boolean}} options `onOpen` is for a double click; a listing keeps its order and all its rows
   */
  constructor(model, table, options = {}) {
    this.model = model;
    this.table = table;
    this.options = options;
    this.rowHeight = options.isListing ? 20 : 26;
    this.columns = table.columns.filter((column) => !column.isDetail);
    /** @type {number[]} the rows in order, and those of them that the search leaves */
    this.sorted = [];
    this.rows = this.sorted;
    /** @type {{sort?: string, search?: string, row?: number}} */
    this.shown = {};
    this.headers = this.columns.map((column) => this.#header(column));
    this.body = el("div", { class: "body", role: "rowgroup" });
    this.empty = el("p", { class: "empty" }, "Nothing matches the search.");
    const attributes = {
      class: options.isListing ? "grid listing" : "grid",
      role: "grid",
      "aria-label": table.title,
      tabindex: 0,
      style: `--row:${this.rowHeight}px;--columns:${this.columns.map((column) => this.#widthOf(column)).join(" ")}`,
      onscroll: () => this.#drawRows(),
      onkeydown: (/** @type {KeyboardEvent} */ event) => this.#onKey(event),
    };
    this.element = el(
      "div",
      attributes,
      el("div", { class: "head", role: "row" }, ...this.headers),
      this.body,
      this.empty,
    );
    this.body.addEventListener("click", (event) => {
      const row = this.rows[Math.floor((event.clientY - this.body.getBoundingClientRect().top) / this.rowHeight)];
      if (event.detail === 2) options.onOpen?.(row);
      else this.#select(row);
    });
    new ResizeObserver(() => this.#drawRows()).observe(this.element);
  }

  /**
   * @param {string} key
   * @param {string} title
   */
  #titleOf(key, title) {
    return this.model.page.estimated.includes(key) ? `${title} (estimate)` : title;
  }

  /** @param {Column} column */
  #widthOf({ key, title, kind, values }) {
    if (key === "name") return "minmax(200px,1fr)";
    if (key === "text") return "minmax(max-content,1fr)";
    let longest = 0;
    let largest = 0;
    for (const value of values) {
      if (typeof value === "number") largest = Math.max(largest, Math.abs(value));
      else longest = Math.max(longest, Math.min(value?.length ?? 0, this.options.isSelectable ? 24 : 60));
    }
    const { unit } = this.model.page;
    const isScaled = kind === "amount" || kind === "change" ? unit.seconds || unit.name === "bytes" : false;
    const digits = isScaled ? 8 : formatValue(unit, kind, largest).length + (values.some(hasFraction) ? 3 : 0);
    const content = Math.max(longest, digits) * DIGIT_WIDTH + (COLUMNS_WITH_SHARE.includes(key) ? 112 : 0);
    return `${Math.ceil(Math.max(content, this.#titleOf(key, title).length * 6.8 + 14) + 20)}px`;
  }

  /** @param {Column} column */
  #header({ key, title, kind }) {
    const label = this.#titleOf(key, title);
    const onclick = () =>
      this.model.update({ sort: this.#sorting().key === key && !this.#sorting().isReversed ? `-${key}` : key });
    const content = this.options.isListing ? label : el("button", { onclick }, label);
    return el("div", { role: "columnheader", class: kind === "text" ? key : "number" }, content);
  }

  #sorting() {
    const { sort } = this.model.state;
    const asked = this.columns.find(({ key }) => key === sort.replace(/^-/, ""));
    const usual = ["change", "self", "size"].map((key) => this.columns.find((column) => column.key === key));
    const column = this.options.isListing ? undefined : (asked ?? usual.find(Boolean));
    return { column, key: column?.key, isReversed: asked !== undefined && sort.startsWith("-") };
  }

  /** Numbers fall, changes by their size, and texts rise, unless reversed. What is absent comes last either way. */
  #sort() {
    const { column, isReversed } = this.#sorting();
    const all = listedRows(this.table);
    for (const header of this.headers) header.removeAttribute("aria-sort");
    if (!column) return all;
    const rises = (column.kind === "text") !== isReversed;
    this.headers[this.columns.indexOf(column)].setAttribute("aria-sort", rises ? "ascending" : "descending");
    const sizeOf = column.kind.endsWith("change") ? Math.abs : Number;
    const keys = column.values.map((value) => (typeof value === "string" ? value.toLowerCase() : sizeOf(value ?? 0)));
    const sign = rises ? 1 : -1;
    const present = all.filter((row) => column.values[row] !== null);
    present.sort((a, b) => (keys[a] < keys[b] ? -sign : keys[a] > keys[b] ? sign : 0));
    return present.concat(all.filter((row) => column.values[row] === null));
  }

  #search() {
    const { marks, state, table } = this.model;
    if (!marks || this.options.isListing) return this.sorted;
    if (this.table === table) return this.sorted.filter((row) => marks[row]);
    const matches = matcherFor(state.search);
    const names = valuesOf(this.table, "name");
    return this.sorted.filter((row) => matches(String(names?.[row])));
  }

  render() {
    const { sort, search, row } = this.model.state;
    if (sort !== this.shown.sort) this.sorted = this.#sort();
    if (sort !== this.shown.sort || search !== this.shown.search) {
      this.rows = this.#search();
      this.body.style.height = `${this.rows.length * this.rowHeight}px`;
      this.element.setAttribute("aria-rowcount", String(this.rows.length + 1));
      this.element.scrollTop = 0;
      this.empty.hidden = this.rows.length > 0 || !search;
    }
    if (row !== this.shown.row && this.options.isSelectable) this.reveal(this.rows.indexOf(row), 0);
    this.shown = { sort, search, row };
    this.#drawRows();
  }

  /**
   * Scrolls as little as will show a place in the table, with `margin` rows on either side.
   * @param {number} place
   * @param {number} margin
   */
  reveal(place, margin) {
    const { element, rowHeight } = this;
    const least = this.body.offsetTop + (place + 1 + margin) * rowHeight - element.clientHeight;
    if (place >= 0) element.scrollTop = Math.min(Math.max(element.scrollTop, least), (place - margin) * rowHeight);
  }

  /** @param {number | undefined} row */
  #select(row) {
    if (row !== undefined && this.options.isSelectable) this.model.update({ row, box: -1 });
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const { onOpen, isSelectable } = this.options;
    if (!isSelectable || event.target !== this.element) return;
    const { row } = this.model.state;
    const page = Math.floor(this.element.clientHeight / this.rowHeight) - 2;
    const move = (/** @type {number} */ by) => () =>
      this.#select(this.rows[clamp(this.rows.indexOf(row) + by, 0, this.rows.length - 1)]);
    dispatchKey(event, {
      ArrowUp: move(-1),
      ArrowDown: move(1),
      PageUp: move(-page),
      PageDown: move(page),
      Home: move(-Infinity),
      End: move(Infinity),
      Enter: () => onOpen?.(row),
    });
  }

  /**
   * @param {Column} column
   * @param {number} row
   */
  #cell({ key, kind, values }, row) {
    const { unit, total } = this.model.page;
    const value = values[row];
    const text = formatValue(unit, kind, value);
    if (kind === "text") {
      const color = key === "name" && this.options.colors?.ofRow(row);
      const attributes = { role: "gridcell", class: color ? "name dot" : key, style: color ? `--color:${color}` : "" };
      if (text && /verdict|status/.test(key))
        return el("div", attributes, el("span", { class: `badge ${text}` }, text));
      return el("div", { ...attributes, title: key === "text" ? "" : text }, color ? listedName(text, 70) : text);
    }
    const number = Number(value);
    const isNoise = isUndecided(valuesOf(this.table, key === "total_change" ? "total_verdict" : "verdict")?.[row]);
    const trend = !kind.endsWith("change") ? "" : isNoise ? "soft" : number > 0 ? "more" : "less";
    const cell = el(
      "div",
      { role: "gridcell", class: `number ${key} ${number ? trend : "soft"}` },
      el("span", {}, text),
    );
    if (value === null) return cell;
    cell.title = kind === "amount" || kind === "change" ? formatExact(unit, number) : formatCount(number);
    if (COLUMNS_WITH_SHARE.includes(key))
      cell.append(el("span", { class: "share" }, formatShare(number / total)), bar(number / total, key));
    return cell;
  }

  #drawRows() {
    const { scrollTop, clientHeight } = this.element;
    const first = Math.max(0, Math.floor(scrollTop / this.rowHeight) - 8);
    const rows = this.rows.slice(first, first + Math.ceil(clientHeight / this.rowHeight) + 16);
    const heats = this.options.isListing ? valuesOf(this.table, "heat") : undefined;
    const lines = rows.map((row, i) => {
      const attributes = {
        role: "row",
        "aria-rowindex": first + i + 2,
        "aria-selected": this.options.isSelectable === true && row === this.model.state.row,
        class: heats && valuesOf(this.table, "line")?.[row] === null ? "aside" : "",
        style: `--heat:${Math.sqrt(Number(heats?.[row] ?? 0))}`,
      };
      return el("div", attributes, ...this.columns.map((column) => this.#cell(column, row)));
    });
    this.body.style.paddingTop = `${first * this.rowHeight}px`;
    this.body.replaceChildren(...lines);
  }
}

/** @param {Value} value */
function hasFraction(value) {
  return typeof value === "number" && !Number.isInteger(value);
}
