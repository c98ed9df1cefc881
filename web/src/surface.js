// What the flame graph and the treemap share: a sharp canvas, labels that fit, and the tooltip of a box.
import { bar, clamp, el } from "./dom.js";
import { formatCount, formatShare, formatValue, formatWithUnit, withoutTemplates } from "./format.js";

export class Surface {
  /** @type {Map<string, number>} */
  #letterWidths = new Map();

  /**
   * @param {import("./model.js").Model} model
   * @param {string} label
   */
  constructor(model, label) {
    this.model = model;
    this.canvas = el("canvas", { tabindex: 0, role: "img", "aria-label": label });
    this.context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    this.tooltip = document.body.appendChild(el("div", { class: "tooltip", role: "tooltip", hidden: "" }));
    /** Marks the box under the mouse, so that moving it needs no drawing. */
    this.cursor = document.body.appendChild(el("div", { class: "cursor", hidden: "" }));
    this.drawn = "";
    this.width = this.height = 0;
    this.ink = this.softInk = "";
  }

  /**
   * Clears the canvas for a new picture; or gives false, if it shows this one already.
   * @param {number} width
   * @param {number} height
   * @param {...number} view whatever else the picture depends on
   */
  begin(width, height, ...view) {
    const { canvas, context } = this;
    const { graph, row, box, search } = this.model.state;
    const { theme } = document.documentElement.dataset;
    const picture = [width, height, devicePixelRatio, theme, graph, row, box, ...view, search].join();
    if (!width || picture === this.drawn) return false;
    this.drawn = picture;
    this.cursor.hidden = true;
    const style = getComputedStyle(canvas);
    Object.assign(this, { width, height, ink: style.color, softInk: style.getPropertyValue("--soft") });
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `11.5px ${style.fontFamily}`;
    context.textBaseline = "middle";
    return true;
  }

  /** @param {string} letter */
  #widthOf(letter) {
    let width = this.#letterWidths.get(letter);
    if (width === undefined) this.#letterWidths.set(letter, (width = this.context.measureText(letter).width));
    return width;
  }

  /**
   * How many letters of the text fit in the room.
   * @param {string} text
   * @param {number} room
   */
  #fitting(text, room) {
    let count = 0;
    while (count < text.length && (room -= this.#widthOf(text[count])) >= 0) count++;
    return count;
  }

  /**
   * Draws as much of a name as fits. Template arguments go first, then scopes and folders, then its end.
   * @param {string} name
   * @param {number} x
   * @param {number} y
   * @param {number} room
   * @param {string} color
   */
  label(name, x, y, room, color) {
    const fits = (/** @type {string} */ text) => this.#fitting(text, room) === text.length;
    if (!fits(name)) name = withoutTemplates(name);
    for (let scope; !fits(name) && (scope = /^…?[^:(/[]*(::|\/)(?=.)/.exec(name));)
      name = `…${name.slice(scope[0].length)}`;
    if (!fits(name)) {
      name = name.replace(/^…/, "");
      const count = this.#fitting(name, room - this.#widthOf("…"));
      if (!fits(name)) name = count < 2 ? "" : `${name.slice(0, count)}…`;
    }
    this.context.fillStyle = color;
    this.context.fillText(name, x, y);
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} width
   * @param {number} height
   * @param {number} thickness
   */
  outline(x, y, width, height, thickness) {
    this.context.strokeStyle = this.ink;
    this.context.lineWidth = thickness;
    this.context.strokeRect(x + thickness / 2, y + thickness / 2, Math.max(width - thickness, 0.5), height - thickness);
  }

  /**
   * Shows the tooltip of a box beside a point of the window; or hides it, for box -1.
   * @param {number} box
   * @param {{clientX: number, clientY: number}} at
   * @param {Area} area of the box, on the canvas
   */
  describe(box, at = { clientX: 0, clientY: 0 }, area = { x: 0, y: 0, width: 0, height: 0 }) {
    const { tooltip, model } = this;
    tooltip.hidden = this.cursor.hidden = box < 0;
    this.canvas.style.cursor = box < 0 ? "" : "pointer";
    if (box < 0 || !model.graph) return;
    const { left, top: canvasTop } = this.canvas.getBoundingClientRect();
    const height = Math.min(area.height, this.height - area.y);
    this.cursor.style.cssText = `left:${left + area.x}px;top:${canvasTop + area.y}px;width:${area.width}px;height:${height}px`;
    const row = model.graph.data.row[box];
    const keys = model.page.kind === "size" ? ["region", "section", "library", "object", "file"] : ["module", "file"];
    const place = keys.map((key) => model.value(key, row)).filter(Boolean);
    tooltip.replaceChildren(
      el("b", {}, model.nameOf(row).slice(0, 600)),
      el("p", {}, place.join(" · ")),
      el("div", {}, ...boxFigures(model.page, model.graph, box).flat()),
    );
    const below = at.clientY + 18;
    const top = below + tooltip.offsetHeight < innerHeight ? below : at.clientY - tooltip.offsetHeight - 10;
    tooltip.style.translate = `${clamp(at.clientX + 12, 4, innerWidth - tooltip.offsetWidth - 4)}px ${top}px`;
  }
}

/**
 * The keys that lead from a box to its parent, its largest child and its neighbours.
 * @param {import("./graph.js").Graph} graph
 * @param {number} box
 * @param {(box?: number) => unknown} moveTo gets -1 or nothing where there is none
 */
export function arrowKeys(graph, box, moveTo) {
  const siblings = box > 0 ? graph.children(graph.parent[box]) : [];
  return {
    ArrowUp: () => moveTo(graph.parent[box]),
    ArrowDown: () => moveTo(graph.children(Math.max(box, 0))[0]),
    ArrowLeft: () => moveTo(siblings[siblings.indexOf(box) - 1]),
    ArrowRight: () => moveTo(siblings[siblings.indexOf(box) + 1]),
  };
}

/**
 * @param {Page} page
 * @param {import("./graph.js").Graph} graph
 * @param {number} box
 */
function boxFigures({ unit, kind, estimated }, graph, box) {
  const { total, self, calls, old, new: now } = graph.data;
  /** @type {(label: string, text: string, share?: number, shareText?: string) => HTMLElement[]} */
  const line = (label, text, share = NaN, shareText = formatShare(share)) => [
    el("span", {}, label),
    el("span", {}, text),
    el("span", {}, shareText),
    Number.isNaN(share) ? el("span") : bar(share),
  ];
  const about = estimated.includes("graph") ? "≈ " : "";
  /** @type {(label: string, value: number) => HTMLElement[]} */
  const cost = (label, value) => line(label, about + formatWithUnit(unit, value), value / total[0]);
  if (old && now) {
    const change = now[box] - old[box];
    return [
      line("Old", about + formatWithUnit(unit, old[box])),
      line("New", about + formatWithUnit(unit, now[box])),
      line(
        "Change",
        formatValue(unit, "change", change),
        NaN,
        formatValue(unit, "share-change", old[box] ? change / old[box] : null),
      ),
    ];
  }
  const lines = [cost(kind === "size" ? "Size" : "Total", total[box])];
  if (kind === "profile" && box && graph.data.key !== "inverted") lines.push(cost("Self", self[box]));
  if (graph.omitted(box)) lines.push(cost("Too small to draw", graph.omitted(box)));
  if (calls && box) lines.push(line("Calls", about + formatCount(calls[box])));
  return lines;
}
