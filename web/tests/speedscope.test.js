// speedscope itself opens the export, and agrees with `top`.

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { address, hotseam, LAPTOP, launch, ROOT, TARGET } from "../tools/browser.js";

test("speedscope's table has top's costs", async () => {
  const recording = join(ROOT, "crates/hotseam/tests/data/jvm/jdk8-mega.jfr.xz");
  const script = join(TARGET, "tmp/speedscope.js");
  const exported = Buffer.from(hotseam("export", "--format", "speedscope", recording)).toString("base64");
  mkdirSync(join(TARGET, "tmp"), { recursive: true });
  writeFileSync(script, `speedscope.loadFileFromBase64("export.json", "${exported}")`);
  const browser = await launch();
  try {
    const page = await browser.newPage({ viewport: LAPTOP });
    await page.goto(`${address(join(ROOT, "web/node_modules/speedscope/dist/release/index.html"))}localProfilePath=${script}`);
    await page.getByText("Sandwich").click();
    await page.waitForSelector("tr td");
    const rows = await page.locator("tr:has(td)").evaluateAll((lines) => lines.map((line) => [...line.cells].map((cell) => cell.textContent)));
    const theirs = new Map(rows.map(([all, own, name]) => [name, [parseFloat(own), parseFloat(all)]]));
    const top = JSON.parse(hotseam("top", "--json", "--limit", "5", recording));
    for (const { name, exclusive, inclusive } of top.rows) assert.deepEqual(theirs.get(name), [exclusive, inclusive], name);
    assert.equal([...theirs.values()].reduce((sum, [own]) => sum + own, 0), top.total);
  } finally {
    await browser.close();
  }
});
