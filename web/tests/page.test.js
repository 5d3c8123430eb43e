// The page in Chromium, against the command line's JSON.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { gunzipSync } from "node:zlib";
import { address, CORPUS, hotseam, LAPTOP, launch, ROOT, settled, TARGET } from "../tools/browser.js";

const scratch = join(TARGET, "tmp/page");
rmSync(scratch, { recursive: true, force: true });
mkdirSync(scratch, { recursive: true });
const browser = await launch();
after(() => browser.close());

const fixture = (path) => join(ROOT, "crates/hotseam/tests/data", path);
const JVM = [fixture("jvm/jdk8-mega.jfr.xz"), fixture("jvm/jdk8-mega.log.xz")];
const PLANTED = "Megamorphic.sumPlanted";
const needsCorpus = { skip: !existsSync(CORPUS) && !process.env.CI && "no corpus" };
const json = (...words) => JSON.parse(hotseam(...words, "--json"));
let pages = 0;

/** Fails afterwards if the page logged an error or asked for anything. */
async function withPage(words, use, command = "report") {
  const file = join(scratch, `${pages++}.html`);
  hotseam(command, ...words, "--html", file);
  const page = await browser.newPage({ viewport: LAPTOP });
  const faults = [];
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.isNavigationRequest() || request.url().startsWith("data:") || faults.push(request.url()));
  const show = async (state) => {
    await page.goto("about:blank");
    await page.goto(address(file, state));
    await page.waitForSelector("nav");
    await settled(page);
  };
  await show({});
  await use(page, show, file);
  await page.close();
  assert.deepEqual(faults, []);
}

async function everyTab(page, look = () => {}) {
  for (const tab of await page.locator("nav button").all()) {
    await tab.click();
    await settled(page);
    await look();
  }
  return page.locator("nav button").allTextContents();
}

const tableRows = (page) => page.evaluate(async () => {
  const box = document.querySelector("[role=tree]");
  const rows = [];
  for (let top = 0; top < box.scrollHeight; top += box.clientHeight) {
    box.scrollTop = top;
    await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
    for (const row of box.querySelectorAll(".row")) {
      const values = [...row.querySelectorAll(".cost")].map((cell) => Number(cell.dataset.value));
      rows[row.dataset.line] = { depth: row.ariaLevel - 1, name: row.querySelector(".name").title, values };
    }
  }
  return rows;
});

/** Each row with the names above it, so that the order of ties does not matter. */
function comparable(rows) {
  const path = [];
  const lines = rows.filter(({ values }) => values.some(Boolean)).map(({ depth, name, values }) => {
    path.splice(depth, Infinity, name);
    return `${path.join(" > ")}: ${values.map((value) => value.toPrecision(10))}`;
  });
  return lines.sort();
}

async function assertTables(page, show, inputs, state, flags) {
  await page.setViewportSize({ width: 900, height: 4000 });
  for (const [view, depth] of [["top-down", 12], ["bottom-up", 3], ["flat", 4]]) {
    await show({ view, depth, ...state });
    const expected = comparable(json("tree", ...inputs, "--view", view, "--depth", `${depth}`, ...flags).rows);
    assert.ok(expected.length > 1);
    assert.deepEqual(comparable(await tableRows(page)), expected, `${view} ${flags}`);
  }
}

const assertInput = (inputs, thread, window, tabs) => withPage(inputs, async (page, show) => {
  const shown = await everyTab(page);
  assert.deepEqual(["Workers", "Codegen"].filter((tab) => shown.includes(tab)), tabs);
  await assertTables(page, show, inputs, {}, []);
  await assertTables(page, show, inputs, { thread }, ["--thread", thread]);
  if (!window) return;
  const [from, to] = window;
  await assertTables(page, show, inputs, { thread, from, to }, ["--thread", thread, "--from", `${from}ms`, "--to", `${to}ms`]);
});

test("tables of a JVM run", () => assertInput(JVM, "main", [500, 1500], []));

test("tables of an HPCToolkit database", needsCorpus, () => assertInput([join(CORPUS, "hpctoolkit/v4-cpi")], "core 44 rank 0 thread 0", null, []));

test("tables of an engine run", needsCorpus, () => {
  const inputs = ["jfr/sds340-codegen-jdk17.jfr", "stats/3.4.0-codegen.txt"].map((path) => join(CORPUS, "engines", path));
  return assertInput(inputs, "main", [2000, 5000], ["Codegen"]);
});

test("tables of a Rust trace", () => {
  execFileSync("cargo", ["build", "--quiet", "--locked", "--package", "hotseam-trace", "--examples"], { cwd: ROOT });
  hotseam("run", "--out", join(scratch, "rust"), "--", join(TARGET, "debug/examples/expression_engine"));
  return assertInput([join(scratch, "rust")], "main", null, ["Workers", "Codegen"]);
});

test("a finding leads to its method in every view", () => withPage(JVM, async (page, show) => {
  for (const label of ["Top-down", "Bottom-up", "Flat"]) {
    await show({});
    await page.locator(".finding").first().getByText(label).click();
    assert.equal(await page.locator("[aria-selected=true] .name").getAttribute("title"), PLANTED);
    assert.equal(await page.locator("aside h2").textContent(), PLANTED);
  }
  assert.match(await page.locator("aside").textContent(), /Highest tier4.*Shape.area.*not inlined/s);
}));

test("search, zoom, inverting and keys in the flame graph", () => withPage(JVM, async (page, show) => {
  const rows = json("top", ...JVM, "--limit", "0").rows;
  const planted = rows.find(({ name }) => name === PLANTED);
  const status = async () => (await settled(page), page.locator(".status").textContent());
  await page.keyboard.press("2");
  await page.waitForSelector("#search");
  await page.keyboard.type("/SUMplanted");
  await settled(page);
  assert.match(await page.locator("#found").textContent(), new RegExp(`: ${planted.inclusive} samples`));

  await page.getByText("Inverted").click();
  await page.locator("canvas").click({ position: { x: 5, y: 28 } });
  await page.mouse.move(0, 0);
  const zoomed = await status();
  assert.ok(zoomed.startsWith(`${rows[0].exclusive} samples`) && zoomed.includes(rows[0].name), zoomed);
  await show(new URLSearchParams(new URL(page.url()).hash.slice(1)));
  assert.equal(await status(), zoomed);
  await page.locator(".scroller").press("ArrowUp");
  assert.match(await status(), /100\.0%<total>/);
}));

test("dragging chooses a window, and a heading sorts", () => withPage(JVM, async (page, show) => {
  await show({ view: "bottom-up" });
  const { x, y, width } = await page.locator("#timeline").boundingBox();
  await page.mouse.move(x + 0.3 * width, y + 9);
  await page.mouse.down();
  await page.mouse.move(x + 0.6 * width, y + 9, { steps: 3 });
  await settled(page);
  await page.mouse.up();
  await page.locator(".head").getByText("Inclusive").click();
  const state = new URLSearchParams(new URL(page.url()).hash.slice(1));
  assert.ok(Math.abs(state.get("to") / state.get("from") - 2) < 0.02);
  const window = ["--from", `${state.get("from")}ms`, "--to", `${state.get("to")}ms`];
  const expected = json("tree", ...JVM, "--view", "bottom-up", "--depth", "1", "--sort", "inclusive", ...window).rows;
  // `tree` also lists a method whose only cost is in another metric.
  const costs = (rows) => rows.map(({ values }) => values).filter((values) => values.some(Boolean));
  assert.deepEqual(costs(await tableRows(page)), costs(expected));
}));

/** Replaces a text in a recording by one of the same length. */
function renamed(path, pairs) {
  let bytes = execFileSync("xz", ["--decompress", "--stdout", path], { maxBuffer: 2 ** 30 }).toString("latin1");
  for (const [old, name] of pairs) {
    assert.ok(bytes.includes(old) && name.length <= old.length, old);
    bytes = bytes.replaceAll(old, name.padEnd(old.length, "_"));
  }
  writeFileSync(join(scratch, "renamed.jfr"), bytes, "latin1");
  return join(scratch, "renamed.jfr");
}

test("method and thread names stay text", () => {
  const input = renamed(JVM[0], [["sumPlanted", "<img src=>"], ["Megamorphic", "<b>\"'\x1b\n&lt;"], ["main", "<hr>"]]);
  return withPage([input], async (page) => {
    await page.locator(".pair .link", { hasText: "<img src=>" }).click();
    await everyTab(page, async () => assert.equal(await page.locator("img:not([alt]), hr").count(), 0));
    assert.ok(await page.locator(".graph img").evaluate((image) => image.naturalWidth > 0));
    assert.equal(await page.locator("aside h2").textContent(), "<b>\"'\x1b\n&lt;.<img src=>");
    await page.keyboard.press("3");
    assert.deepEqual(await page.getByLabel("Thread").selectOption("<hr>"), ["<hr>"]);
  });
});

test("source text stays text", () => {
  const hostile = "</script><img onerror=alert(1) src=x>";
  writeFileSync(join(scratch, "Megamorphic.java"), `${hostile}\r\n`.repeat(60));
  return withPage([...JVM, "--source", scratch], async (page, show) => {
    await show({ method: PLANTED });
    assert.ok((await page.locator("aside").textContent()).includes(hostile));
    assert.equal(await page.locator("img").count(), 0);
  });
});

test("no variable, property or argument of the program is in the page", () => {
  const jdk = execFileSync(join(ROOT, "scripts/jdks"), ["17"], { encoding: "utf8" }).trim();
  const recording = join(scratch, "secrets.jfr");
  writeFileSync(join(scratch, "Quiet.java"), "class Quiet { public static void main(String[] words) {} }");
  const words = [`-XX:StartFlightRecording=filename=${recording}`, "-Dkey=hush-property", "Quiet.java", "hush-argument"];
  execFileSync(join(jdk, "bin/java"), words, { cwd: scratch, env: { KEY: "hush-variable" } });
  for (const kind of ["property", "argument", "variable"]) assert.ok(readFileSync(recording).includes(`hush-${kind}`), kind);
  return withPage([recording], (page, show, file) => {
    const data = gunzipSync(Buffer.from(readFileSync(file, "utf8").match(/id="data">([^<]*)/)[1], "base64")).toString();
    assert.ok(data.includes("jvm_version") && !data.includes("hush-"));
  });
});

test("a comparison opens on its changes, with a flame graph that zooms", () => withPage([fixture("jvm/jdk25-toobig-fixed.jfr.xz"), fixture("jvm/jdk25-toobig.jfr.xz")], async (page) => {
  assert.match(await page.textContent(".sheet"), /Gained: inline-refused in TooBigToInline\.big/);
  const frame = (name) => page.locator(`.changed-frames i[title^="TooBigToInline.${name}:"]`).first();
  const redness = (name) => frame(name).evaluate((box) => box.ownerDocument.defaultView.getComputedStyle(box).backgroundColor.match(/[\d.]+/g)).then(([red, , blue]) => red - blue);
  assert.ok((await redness("batchPlanted")) > 0 && (await redness("batchFixed")) < 0);
  await frame("batchPlanted").click();
  assert.equal(await frame("batchFixed").count(), 0);
  assert.equal((await everyTab(page))[0], "Changes");
}, "diff"));
