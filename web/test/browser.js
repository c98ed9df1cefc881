// What the browser tests share: running hotsym, and opening what it wrote in Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Tab */

const root = join(import.meta.dirname, "../..");
export const folder = mkdtempSync(join(tmpdir(), "hotsym-page-"));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/**
 * Runs hotsym in tests/data, and gives the address of the file that it wrote.
 * @param {string} name
 * @param {...string} words
 */
export function write(name, ...words) {
  const path = join(folder, name);
  const program = process.env.HOTSYM ?? join(root, "build/hotsym");
  execFileSync(program, [...words, "-o", path], { cwd: join(root, "tests/data"), stdio: "pipe" });
  return pathToFileURL(path).href;
}

/**
 * Lets `use` work on a page. It fails if the page logs or throws anything, or asks for anything beyond its own file.
 * @param {string} address
 * @param {(tab: Tab) => Promise<void>} use
 * @param {import("playwright-core").BrowserContextOptions} options
 */
export async function visit(address, use, options = {}) {
  const tab = await browser.newPage({ viewport: { width: 1400, height: 900 }, reducedMotion: "reduce", ...options });
  /** @type {string[]} */
  const faults = [];
  const own = (/** @type {string} */ url) => url.split("#")[0] === address.split("#")[0] || /^(data|blob):/.test(url);
  tab.on("console", (message) => faults.push(message.text()));
  tab.on("pageerror", (error) => faults.push(String(error.stack)));
  tab.on("request", (request) => own(request.url()) || faults.push(`a request for ${request.url()}`));
  try {
    await tab.goto(address);
    await tab.locator("main, #search").waitFor();
    await use(tab);
    assert.equal(await tab.evaluate("window.injected"), undefined);
  } finally {
    await tab.close();
    assert.deepEqual(faults, []);
  }
}

/**
 * The texts of one column of the table that is shown.
 * @param {Tab} tab
 * @param {string} key
 */
export function column(tab, key = "name") {
  return tab.locator(`.grid:visible .body .${key}${key === "name" ? "" : " > span:first-child"}`).allTextContents();
}

/**
 * @param {Tab} tab
 * @param {string} title
 */
export function sortBy(tab, title) {
  return tab
    .getByRole("columnheader")
    .getByRole("button", { name: new RegExp(`^${title}( [↑↓])?$`) })
    .click();
}

/**
 * @param {Tab} tab
 * @param {string} name
 */
export function rowOf(tab, name) {
  return tab.locator(".grid:visible .body .name").getByText(name, { exact: true });
}

/**
 * The names and figures under Callers or Callees.
 * @param {Tab} tab
 * @param {string} heading
 */
export async function neighbours(tab, heading) {
  const texts = await tab.locator(`aside [aria-label=${heading}] .neighbours button`).allInnerTexts();
  return texts.map((text) => text.trim().replace(/\s+/g, " "));
}

/**
 * Moves the mouse to a place in the flame graph, and gives the name in the tooltip, or null.
 * @param {Tab} tab
 * @param {number} position from 0 to 1
 * @param {number} depth
 */
export async function pointAt(tab, position, depth) {
  const area = await tab.getByRole("img", { name: "Flame graph" }).boundingBox();
  assert(area);
  await tab.mouse.move(area.x + position * area.width, area.y + 29 + 19 * depth);
  const tooltip = tab.getByRole("tooltip");
  return (await tooltip.count()) ? tooltip.locator("b").textContent() : null;
}

/**
 * Selects the box at a place in the flame graph, and clicks again to zoom.
 * @param {Tab} tab
 * @param {number} position
 * @param {number} depth
 */
export async function zoomAt(tab, position, depth) {
  await pointAt(tab, position, depth);
  for (let click = 0; click < 2; click++) {
    await tab.mouse.down();
    await tab.mouse.up();
  }
}
