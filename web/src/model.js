// The page's data and its state. The state lives in the address, so links and the Back button restore a view.
import { clamp } from "./dom.js";
import { Graph } from "./graph.js";
import { matcherFor } from "./pattern.js";

export const NOISE = "within noise";

/** @param {unknown} verdict */
export const isUndecided = (verdict) => verdict === NOISE || verdict === "unknown";

/** @type {State} */
const FRESH_STATE = { tab: "", graph: "", row: -1, box: -1, from: 0, to: 1, root: 0, search: "", sort: "" };

/**
 * @param {Table} table
 * @param {string} key
 */
export function valuesOf(table, key) {
  return table.columns.find((column) => column.key === key)?.values;
}

/**
 * The rows that a table lists. Those of a treemap's groups are only for its boxes.
 * @param {Table} table
 */
export function listedRows(table) {
  const isGroup = valuesOf(table, "is_group");
  const rows = [];
  for (let row = 0; row < table.count; row++) if (!isGroup?.[row]) rows.push(row);
  return rows;
}

/**
 * From a row of the table of threads to its row in a graph, and back.
 * @param {number} row
 */
export function threadRow(row) {
  return -2 - row;
}

export class Model {
  /** @type {Map<GraphData, Graph>} */
  #graphs = new Map();
  /** @type {Uint8Array | null} */
  #marks = null;
  #markedFor = "";
  onChange = () => {};

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.table = page.tables[0];
    this.names = /** @type {string[]} */ (valuesOf(this.table, "name") ?? []);
    this.threadNames = page.tables.flatMap((table) => (table.key === "threads" && valuesOf(table, "name")) || []);
    this.state = FRESH_STATE;
    this.#readAddress();
    addEventListener("popstate", () => {
      this.#readAddress();
      this.onChange();
    });
  }

  /** The graph that is shown, if there is any. */
  get graph() {
    const data = this.page.graphs.find(({ key }) => key === this.state.graph) ?? this.page.graphs[0];
    if (data && !this.#graphs.has(data)) this.#graphs.set(data, new Graph(data));
    return this.#graphs.get(data);
  }

  /** For each row whether the search finds it; null without a search. */
  get marks() {
    if (this.#markedFor !== this.state.search) {
      const matches = matcherFor((this.#markedFor = this.state.search));
      this.#marks = this.state.search ? Uint8Array.from(this.names, (name) => Number(matches(name ?? ""))) : null;
    }
    return this.#marks;
  }

  /**
   * @param {string} key
   * @param {number} row
   */
  value(key, row) {
    return valuesOf(this.table, key)?.[row] ?? null;
  }

  /** @param {number} row */
  nameOf(row) {
    return row >= 0 ? this.names[row] : row === -1 ? "all" : String(this.threadNames[threadRow(row)]);
  }

  /**
   * @param {Partial<State>} changes
   * @param {boolean} isStep whether the Back button should undo it
   */
  update(changes, isStep = false) {
    if (isStep) this.#writeAddress("replaceState");
    this.state = { ...this.state, ...changes };
    this.onChange();
    clearTimeout(this.addressTimer);
    // Browsers limit how often the address may change, so a drag or a held key writes it only at the end.
    if (isStep) this.#writeAddress("pushState");
    else this.addressTimer = setTimeout(() => this.#writeAddress("replaceState"), 100);
  }

  /** @param {"pushState" | "replaceState"} how */
  #writeAddress(how) {
    const fields = new URLSearchParams();
    for (const [key, value] of Object.entries(this.state))
      if (value !== FRESH_STATE[/** @type {keyof State} */ (key)]) fields.set(key, String(value));
    try {
      history[how](null, "", `#${fields}`);
    } catch {
      // A sandboxed frame, such as those in which CI services show their artifacts, has no address to write to.
    }
  }

  #readAddress() {
    clearTimeout(this.addressTimer);
    const fields = new URLSearchParams(location.hash.slice(1));
    const text = (/** @type {string} */ key) => fields.get(key) ?? "";
    /** @type {(key: "row" | "box" | "root", count: number) => number} */
    const index = (key, count) => (/^\d+$/.test(text(key)) && +text(key) < count ? +text(key) : FRESH_STATE[key]);
    const from = clamp(+text("from") || 0, 0, 1);
    const to = clamp(+text("to") || 1, 0, 1);
    this.state = { ...FRESH_STATE, tab: text("tab"), graph: text("graph"), search: text("search"), sort: text("sort") };
    const boxes = this.graph?.count ?? 0;
    Object.assign(this.state, from < to ? { from, to } : {}, {
      row: index("row", this.table.count),
      box: index("box", boxes),
      root: index("root", boxes),
    });
  }
}
