// The main path in Firefox, which Puppeteer drives as it is installed.

import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { address, hotseam, LAPTOP, onPath, ROOT, settled, TARGET } from "../tools/browser.js";

test("from a finding to its line, through every view, and back", async (context) => {
  const file = join(TARGET, "tmp/firefox.html");
  mkdirSync(join(TARGET, "tmp"), { recursive: true });
  hotseam("report", join(ROOT, "crates/hotseam/tests/data/causes/Permits-slow.txt.xz"), "--source", join(ROOT, "examples/causes"), "--html", file);
  const browser = await puppeteer.launch({ browser: "firefox", executablePath: onPath("firefox-esr", "firefox"), defaultViewport: LAPTOP, timeout: 120_000 });
  context.after(() => browser.close());
  const page = await browser.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  const textOf = async (selector) => (await page.waitForSelector(selector)).evaluate((element) => element.textContent);

  await page.goto(address(file));
  assert.match(await textOf(".account"), /waiting for a pool/);
  await page.click(".place");
  assert.match(await textOf("aside .source[aria-current=true]"), /^7\s*permits\.acquire\(\);/);
  assert.ok(await page.$eval("canvas", (canvas) => canvas.getContext("2d").getImageData(5, 25, 1, 1).data[3] > 0));
  for (const [key, part] of [["3", "[aria-selected=true]"], ["6", ".node[aria-pressed=true]"]]) {
    await page.keyboard.press(key);
    await settled(page);
    assert.match(await textOf(part), /Permits\.serve/);
  }
  await page.keyboard.press("7");
  const { x, y, width } = await (await page.waitForSelector("[data-lane] .track")).boundingBox();
  await page.mouse.move(x + 0.25 * width, y + 9);
  await page.mouse.down();
  await page.mouse.move(x + 0.5 * width, y + 9, { steps: 3 });
  await page.mouse.up();
  await page.keyboard.press("1");
  assert.match(await textOf(".account"), /In this window/);
  await page.evaluate(() => document.defaultView.history.back());
  await page.waitForSelector("[data-lane]");
  assert.deepEqual(faults, []);
});
