// What every report does, whatever its source.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { column, folder, neighbours, pointAt, rowOf, sortBy, visit, write, zoomAt } from "./browser.js";

const compiler = write("compiler.html", "report", "folded/compiler.folded");
const MARKUP = '</script><img src=x onerror="window.injected=1">';

test("a list leaves out the template arguments of a long name, and keeps them in its tooltip", () => {
  const name = `std::map<${"std::pair<int, long>, ".repeat(4)}int>::find`;
  writeFileSync(join(folder, "long.folded"), `main;${name} 2\nmain;list<int>::at 1\n`);
  return visit(write("long.html", "report", join(folder, "long.folded")), async (tab) => {
    assert.deepEqual(await column(tab), ["std::map<…>::find", "list<int>::at", "main"]);
    assert.equal(await rowOf(tab, "std::map<…>::find").getAttribute("title"), name);
  });
});

test("the graph inverts, and a search says how much it covers", () =>
  visit(compiler, async (tab) => {
    await tab.getByRole("searchbox").fill("allocate");
    assert.equal(await tab.locator(".hint").textContent(), "Matches cover 15.0% of the graph");
    await tab.getByRole("button", { name: "Inverted" }).click();
    assert.deepEqual([await pointAt(tab, 0.1, 1), await pointAt(tab, 0.1, 2)], ["next_token", "expression"]);
  }));

test("the keyboard reaches the table, the graph and the tabs", () =>
  visit(compiler, async (tab) => {
    const selected = () => tab.locator("aside h2").textContent();
    const press = async (/** @type {string[]} */ ...keys) => {
      for (const key of keys) await tab.keyboard.press(key);
    };
    await press("/", "l", "o", "o", "k", "Enter");
    assert.equal(await selected(), "lookup");
    assert.deepEqual(await neighbours(tab, "Callers"), ["next_token 90", "fold_constants 30"]);
    await press("Enter");
    assert.equal(await pointAt(tab, 0.99, 4), "lookup");
    await tab.getByRole("img", { name: "Flame graph" }).focus();
    await press("ArrowUp", "ArrowUp", "ArrowRight");
    assert.equal(await selected(), "optimize");
    await press("4");
    assert.equal(await tab.getByRole("tab", { selected: true }).textContent(), "Summary");
  }));

test("a link restores the view, and Back undoes a zoom", async () => {
  let link = "";
  await visit(compiler, async (tab) => {
    await sortBy(tab, "Function");
    await tab.getByRole("searchbox").fill("l");
    await zoomAt(tab, 0.7, 2);
    link = await tab.evaluate("location.href");
    await tab.goBack();
    assert.equal(await pointAt(tab, 0.1, 2), "parse");
  });
  await visit(link, async (tab) => {
    assert.equal(await pointAt(tab, 0.1, 2), "optimize");
    assert.equal(await tab.locator("aside h2").textContent(), "optimize");
    assert.deepEqual(await column(tab), ["allocate", "fold_constants", "inline_calls", "lookup", "write_file"]);
  });
  await visit(`${compiler}#row=99&box=99&from=2&to=x&tab=none&graph=none&sort=none&search=(`, async (tab) => {
    assert.equal(await pointAt(tab, 0.1, 2), "parse");
  });
});

test("the theme follows the system, and a key switches it", () =>
  visit(
    compiler,
    async (tab) => {
      const background = () => tab.evaluate("getComputedStyle(document.body).backgroundColor");
      assert.equal(await background(), "rgb(23, 23, 26)");
      await tab.keyboard.press("t");
      assert.equal(await background(), "rgb(255, 255, 255)");
    },
    { colorScheme: "dark" },
  ));

test("a narrow window holds everything", () =>
  visit(
    compiler,
    async (tab) => {
      await rowOf(tab, "lookup").click();
      for (const part of ["aside", ".grid:visible", ".flame", ".search"]) {
        const area = await tab.locator(part).boundingBox();
        assert(area && area.x + area.width <= 380 && area.y + area.height <= 720 && area.height > 20, part);
      }
    },
    { viewport: { width: 380, height: 720 } },
  ));

test("100,000 rows scroll and sort with only those in view in the page", () => {
  const stacks = Array.from({ length: 100000 }, (_, i) => `f${i} ${i + 1}\n`);
  writeFileSync(join(folder, "many.folded"), stacks.join(""));
  return visit(write("many.html", "report", join(folder, "many.folded"), "--from", "folded"), async (tab) => {
    assert.equal((await column(tab))[0], "f99999");
    await tab.getByRole("grid").press("End");
    assert.equal((await column(tab)).at(-1), "f0");
    assert((await column(tab)).length < 60);
    await sortBy(tab, "Self");
    assert.equal((await column(tab))[0], "f0");
  });
});

test("a deep graph opens below its shared callers, and the minimap moves it", () => {
  const trunk = Array.from({ length: 60 }, (_, i) => `f${i}`).join(";");
  writeFileSync(join(folder, "deep.folded"), `${trunk};left;${trunk} 2\n${trunk};right 1\n`);
  return visit(write("deep.html", "report", join(folder, "deep.folded")), async (tab) => {
    assert.equal(await pointAt(tab, 0.9, 3), "right");
    await tab.locator(".minimap").click({ position: { x: 100, y: 1 } });
    assert.equal(await pointAt(tab, 0.9, 1), "f0");
  });
});

test("the source view follows the selection, and its text stays text", () => {
  const [source, program, stacks] = ["hot.c", "hot", "hot.folded"].map((name) => join(folder, name));
  writeFileSync(
    source,
    `int hot(int x) { return 3 * x; } // ${MARKUP}\n${"\n".repeat(20)}int main(void) { return 0; }\n`,
  );
  execFileSync("gcc", ["-g", "-O1", "-no-pie", "-o", program, source]);
  const symbols = execFileSync("nm", [program], { encoding: "utf8" });
  const address = (/** @type {string} */ name) => new RegExp(`(\\w+) T ${name}\n`).exec(symbols)?.[1];
  writeFileSync(stacks, `start;0x${address("hot")} 7\nstart;0x${address("main")} 3\n`);
  return visit(write("source.html", "report", stacks, "-e", program, "--source"), async (tab) => {
    await rowOf(tab, "main").click();
    await tab.getByRole("button", { name: "Show source" }).click();
    const costly = tab.locator(".listing .body [role=row]").filter({ hasText: "%" });
    assert.match(await costly.innerText(), /^3\s+30.0%.*22\s+int main/s);
    await tab.getByRole("combobox").selectOption("hot");
    assert((await costly.innerText()).includes(MARKUP));
  });
});

test("names stay text in the report", () =>
  visit(write("odd.html", "report", "folded/odd.folded"), async (tab) => {
    assert.equal((await column(tab))[0], MARKUP);
    assert.equal(await pointAt(tab, 0.1, 2), MARKUP);
    await rowOf(tab, "main").click();
    assert((await neighbours(tab, "Callees"))[0].startsWith(MARKUP));
    assert.equal(await tab.locator("img").count(), 0);
  }));

test("names stay text in the SVG", () =>
  visit(write("odd.svg", "export", "folded/odd.folded"), async (tab) => {
    await tab.locator("#boxes > svg", { hasText: "onerror" }).locator("rect").click();
    assert((await tab.locator("#details").textContent())?.startsWith(MARKUP));
  }));

test("the SVG zooms and searches", () =>
  visit(write("compiler.svg", "export", "folded/compiler.folded"), async (tab) => {
    const box = (/** @type {string} */ name) => tab.locator("#boxes > svg", { hasText: `${name} (` });
    await box("optimize").locator("rect").click();
    assert.equal(await box("fold_constants").getAttribute("width"), "50%");
    assert.equal(await box("parse").getAttribute("display"), "none");
    await tab.locator("#reset").click();
    assert.equal(await box("fold_constants").getAttribute("width"), "15%");
    tab.once("dialog", (dialog) => dialog.accept("expression"));
    await tab.locator("#search").click();
    assert.match(String(await tab.locator("#matched").textContent()), /^35.0%/);
  }));
