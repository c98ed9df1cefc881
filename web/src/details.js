// The side panel: the selected row with its callers and callees, or else the summary.
import { bar, breakable, definitions, el, icon, section, tiles } from "./dom.js";
import { formatAmount, formatCount, formatExact, formatShare, formatValue, listedName } from "./format.js";
import { valuesOf } from "./model.js";
import { summaryOf } from "./summary.js";

const HEADLINE_COLUMNS = ["self", "total", "size", "old", "new"];
const FIRST_NEIGHBOURS = 8;
const MORE_NEIGHBOURS = 200;

export class Details {
  /**
   * @param {import("./model.js").Model} model
   * @param {import("./colors.js").Colors} colors
   */
  constructor(model, colors) {
    this.model = model;
    this.colors = colors;
    this.element = el("aside", { "aria-label": "Details" });
    this.shown = "";
  }

  render() {
    const { row } = this.model.state;
    const showing = `${row} ${this.colors.faded} ${this.model.state.tab === "source"}`;
    if (showing === this.shown) return;
    const hadFocus = this.element.contains(document.activeElement);
    this.shown = showing;
    this.element.classList.toggle("idle", row < 0);
    this.element.replaceChildren(...(row < 0 ? summaryOf(this.model.page) : this.#partsFor(row)));
    this.element.scrollTop = 0;
    if (hadFocus) this.element.querySelector("button")?.focus();
  }

  /** @param {Value} calls */
  #shareOfCalls(calls) {
    const all = valuesOf(this.model.table, "calls")?.map(Number) ?? [];
    return formatShare(Number(calls) / all.reduce((sum, count) => sum + count, 0));
  }

  /** @param {number} row */
  #partsFor(row) {
    const { model } = this;
    const { unit, total, estimated, edges } = model.page;
    const columns = model.table.columns.filter(
      ({ key, title, values }) => title && !["name", "doubt_mark"].includes(key) && values[row] !== null,
    );
    const isRescaled = unit.name === "bytes" || (unit.seconds && !unit.name.endsWith("seconds"));
    const headlines = columns.filter(({ key }) => HEADLINE_COLUMNS.includes(key));
    const share = (/** @type {Value} */ value) =>
      model.page.kind === "diff" ? "" : formatShare(Number(value) / total);
    /** @type {(column: Column) => [string, string, string]} */
    const headline = ({ key, title, values }) => [
      estimated.includes(key) ? `${title} (estimate)` : title,
      formatAmount(unit, Number(values[row])),
      [share(values[row]), isRescaled ? formatExact(unit, Number(values[row])) : ""].filter(Boolean).join(" · "),
    ];
    /** @type {(column: Column) => [string, Node]} */
    const figure = ({ key, title, kind, values }) => {
      const remark =
        kind === "amount" ? share(values[row]) : key.startsWith("calls") && this.#shareOfCalls(values[row]);
      return [
        title,
        el("span", {}, ...breakable(formatValue(unit, kind, values[row])), remark && el("small", {}, remark)),
      ];
    };
    const close = {
      class: "icon",
      "aria-label": "Clear the selection",
      onclick: () => model.update({ row: -1, box: -1 }),
    };
    const showSource = () => model.update({ tab: "source" }, true);
    return [
      el(
        "header",
        {},
        el("h2", {}, ...breakable(model.nameOf(row))),
        el("button", close, icon("M6 6l12 12M18 6L6 18")),
      ),
      tiles(headlines.map(headline)),
      definitions(columns.filter((column) => !headlines.includes(column)).map(figure)),
      ...(model.value("source", row) === null || model.state.tab === "source"
        ? []
        : [el("button", { class: "plain", onclick: showSource }, "Show source")]),
      ...edges.flatMap((table) => [this.#neighbours(table, row, "Callers"), this.#neighbours(table, row, "Callees")]),
    ];
  }

  /**
   * @param {Table} edges largest first
   * @param {number} row
   * @param {"Callers" | "Callees"} heading
   */
  #neighbours(edges, row, heading) {
    const keys = heading === "Callers" ? ["callee", "caller"] : ["caller", "callee"];
    const [near, far] = keys.map((key) => /** @type {number[]} */ (valuesOf(edges, key) ?? []));
    /** @type {number[]} */
    const waiting = [];
    for (let edge = near.indexOf(row); edge >= 0; edge = near.indexOf(row, edge + 1)) waiting.push(edge);
    const list = el("div", { class: "neighbours" });
    const more = el("button", { class: "plain", onclick: () => show(MORE_NEIGHBOURS) });
    const show = (/** @type {number} */ count) => {
      list.append(...waiting.splice(0, count).map((edge) => this.#neighbour(edges, edge, row, far[edge])));
      more.textContent = `${formatCount(waiting.length)} more`;
      more.hidden = !waiting.length;
    };
    const remark = edges.key === "largest" ? "The smallest are left out of this page." : waiting.length ? "" : "None";
    show(FIRST_NEIGHBOURS);
    return section(heading, list, more, remark && el("p", { class: "soft" }, remark));
  }

  /**
   * @param {Table} edges
   * @param {number} edge
   * @param {number} row
   * @param {number} other
   */
  #neighbour(edges, edge, row, other) {
    const { model } = this;
    const [total, calls, uncertain] = ["total", "calls", "uncertain"].map(
      (key) => /** @type {number | null} */ (valuesOf(edges, key)?.[edge] ?? null),
    );
    const remarks = [calls !== null && `${formatCount(calls)} call${calls === 1 ? "" : "s"}`, uncertain && "uncertain"];
    return el(
      "button",
      { title: model.nameOf(other), onclick: () => model.update({ row: other, box: -1 }, true) },
      el(
        "span",
        { class: "name dot", style: `--color:${this.colors.ofRow(other)}` },
        other === row ? "itself" : listedName(model.nameOf(other), 30),
      ),
      el("span", { class: "number" }, formatValue(model.page.unit, "amount", total)),
      total === null ? el("span") : bar(total / Number(model.value("total", row)), "total"),
      el("small", {}, remarks.filter(Boolean).join(", ")),
    );
  }
}
