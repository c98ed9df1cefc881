// The colour of each row and box: a hue for its module, or red and blue for growth and shrinkage.
import { clamp } from "./dom.js";
import { isUndecided, NOISE, valuesOf } from "./model.js";

const GROUP_HUES = [58, 240, 150, 305, 195, 355, 108, 272];
const SHADES = 12;

/** Boxes are light in either theme. */
export const BOX_INK = "#211e1a";

function isDark() {
  return document.documentElement.dataset.theme === "dark";
}

/** @param {string} text */
function hashOf(text) {
  let hash = 2166136261;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 16777619);
  return (hash ^ (hash >>> 15)) >>> 0;
}

/**
 * An Oklch colour as #rrggbb, which a canvas takes several times as fast. The matrices are those of CSS Color 4.
 * @param {number} lightness
 * @param {number} chroma
 * @param {number} hue in degrees
 */
function hexOf(lightness, chroma, hue) {
  const [a, b] = [Math.cos, Math.sin].map((part) => chroma * part((hue * Math.PI) / 180));
  const l = (lightness + 0.39634 * a + 0.2158 * b) ** 3;
  const m = (lightness - 0.10556 * a - 0.06385 * b) ** 3;
  const s = (lightness - 0.08948 * a - 1.29149 * b) ** 3;
  const linear = [
    4.07674 * l - 3.30771 * m + 0.23097 * s,
    -1.26844 * l + 2.60976 * m - 0.34132 * s,
    -0.0042 * l - 0.70342 * m + 1.70761 * s,
  ];
  const bytes = linear.map((value) => Math.round(255 * clamp(1.055 * Math.max(value, 0) ** (1 / 2.4) - 0.055, 0, 1)));
  return `#${bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

/** @type {Map<number, string>} for the current theme */
const knownTones = new Map();

/**
 * @param {number} strength from 0, which is grey, to about 1
 * @param {number} hue
 * @param {number} lift more lightness
 */
function tone(strength, hue, lift = 0) {
  const key = Math.round(strength * 50) + 100 * Math.round(hue) + 100000 * Math.round(lift * 1000);
  let color = knownTones.get(key);
  if (color === undefined) {
    const lightness = isDark() ? 0.7 + 0.05 * strength : 0.91 - 0.095 * strength;
    knownTones.set(key, (color = hexOf(lightness + lift, 0.004 + 0.112 * strength, hue)));
  }
  return color;
}

export class Colors {
  /** @param {import("./model.js").Model} model */
  constructor(model) {
    this.model = model;
    this.groups = valuesOf(model.table, "module") ?? valuesOf(model.table, "group");
    this.causes = valuesOf(model.table, "cause");
    this.verdicts = valuesOf(model.table, "verdict");
    this.totalVerdicts = valuesOf(model.table, "total_verdict");
    this.changes = valuesOf(model.table, "change");
    /** Largest first. */
    const modules = model.page.tables.find(({ key }) => key === "modules");
    this.groupNames = [...new Set(this.groups && modules ? valuesOf(modules, "name") : this.groups)].filter(
      (name) => name !== null,
    );
    this.rankOfGroup = new Map(this.groupNames.map((name, rank) => [name, rank]));
    /** By row, once it has been drawn: its place in the palette, plus one. */
    this.shadeOfRow = new Uint8Array(model.table.count);
    /** @type {string[]} */
    this.palette = [];
    this.faded = "";
  }

  /** Call it when the theme changes. */
  refresh() {
    knownTones.clear();
    const spread = this.groupNames.length > 1 ? 40 : 56;
    this.palette = GROUP_HUES.flatMap((hue) =>
      Array.from({ length: SHADES }, (_, shade) => {
        const turn = shade / (SHADES - 1) - 0.5;
        const lift = 0.05 * turn + 0.012 * (shade % 3);
        return tone(hue === GROUP_HUES[0] ? 1 : 0.78, hue + spread * turn, lift);
      }),
    );
    this.faded = tone(0, 70, isDark() ? -0.41 : 0.035);
  }

  /** @param {number} row */
  #hueOf(row) {
    const rank = this.rankOfGroup.get(this.groups?.[row] ?? "") ?? 0;
    return rank < GROUP_HUES.length ? rank : 1 + (rank % (GROUP_HUES.length - 1));
  }

  /**
   * What has no name is nearly grey.
   * @param {number} row
   */
  ofRow(row) {
    if (row < 0) return tone(0, 70);
    if (this.verdicts) return this.ofChange(Number(this.changes?.[row]), 0, row);
    if (this.causes?.[row]) return tone(this.groupNames.length > 1 ? 0.3 : 0, GROUP_HUES[this.#hueOf(row)]);
    this.shadeOfRow[row] ||= 1 + this.#hueOf(row) * SHADES + (hashOf(this.model.nameOf(row)) % SHADES);
    return this.palette[this.shadeOfRow[row] - 1];
  }

  /**
   * A change within the noise is only tinted.
   * @param {number} change
   * @param {number} size of the larger side; 0 for full strength
   * @param {number} row
   */
  ofChange(change, size, row) {
    const isNoise = isUndecided(this.verdicts?.[row]) && isUndecided(this.totalVerdicts?.[row] ?? NOISE);
    const strength = size ? Math.min(1, Math.sqrt(Math.abs(change) / size)) : Math.abs(Math.sign(change));
    return tone(strength * (isNoise ? 0.14 : 1.25), change > 0 ? 25 : 245);
  }

  /**
   * @param {GraphData} graph
   * @param {number} box
   */
  ofBox(graph, box) {
    const row = graph.row[box];
    const marks = this.model.marks;
    if (marks && !marks[row]) return this.faded;
    if (!graph.old || !graph.new) return this.ofRow(row);
    return this.ofChange(graph.new[box] - graph.old[box], Math.max(graph.new[box], graph.old[box]), row);
  }

  /** @returns {[label: string, color: string][]} */
  legend() {
    if (this.verdicts)
      return [
        ["more", tone(1.25, 25)],
        ["less", tone(1.25, 245)],
        [this.verdicts.includes(NOISE) ? NOISE : "unchanged", tone(0, 70)],
      ];
    const names = this.groupNames.length > 1 ? this.groupNames.slice(0, 5) : [];
    return names.map((name, rank) => [String(name), this.palette[rank * SHADES + SHADES / 2]]);
  }
}
