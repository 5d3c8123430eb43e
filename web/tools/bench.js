// Times the page beside speedscope on the same stacks: npm run bench -- RECORDING

import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { address, hotseam, LAPTOP, launch, ROOT, settled, TARGET } from "./browser.js";

const RUNS = 5;
const CROWD = 500;
const input = process.argv[2];
const folder = join(TARGET, "page-bench");
mkdirSync(folder, { recursive: true });
const [ours, theirs] = [join(folder, "page.html"), join(folder, "stacks.js")];
hotseam("report", input, "--html", ours);
// The way speedscope's own command hands it a local file.
const stacks = Buffer.from(hotseam("export", "--format", "folded", input)).toString("base64");
writeFileSync(theirs, `speedscope.loadFileFromBase64("stacks.txt", "${stacks}")`);
const speedscope = `${address(join(ROOT, "web/node_modules/speedscope/dist/release/index.html"))}localProfilePath=${theirs}`;

/** From the next input event to the end of the frame that answers it, on the page's own clock. */
async function answer(page, event, act) {
  await settled(page);
  const waiting = await page.evaluateHandle((name) => ({
    took: new Promise((done) => document.addEventListener(name, () => {
      const start = performance.now();
      requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
    }, { capture: true, once: true })),
  }), event);
  await act();
  return waiting.evaluate(({ took }) => took);
}

async function opened(page, url, isReady) {
  await page.goto(url, { waitUntil: "commit" });
  await page.waitForFunction(isReady, null, { timeout: 300_000 });
  await settled(page);
  return page.evaluate(() => performance.now());
}

async function timeOurs(page) {
  const draw = await opened(page, address(ours, { view: "flame" }), () => document.querySelector("canvas"));
  const zoom = await answer(page, "click", () => page.locator("canvas").click({ position: { x: 20, y: 100 } }));
  await settled(page);
  await page.keyboard.press("4");
  return { draw, zoom, sort: await answer(page, "click", () => page.locator(".head button").nth(1).click()) };
}

async function timeTheirs(page) {
  const draw = await opened(page, speedscope, () => document.title.includes("stacks.txt"));
  await page.keyboard.press("2");
  const zoom = await answer(page, "dblclick", () => page.mouse.dblclick(20, 260));
  await page.keyboard.press("3");
  return { draw, zoom, sort: await answer(page, "click", () => page.getByText("Total", { exact: true }).first().click()) };
}

/** The sampler's file of a pool whose threads each change their state ten times a second, for a minute. */
function crowd() {
  const threads = Array.from({ length: CROWD }, (_, index) => index + 1);
  const lines = ["hotseam-threads\t1\t1\t2", "method\tWork\trun\t()V", "node\t0\t1\t1", ...threads.map((id) => `thread\t${id}\tplatform\tworker-${id}`)];
  for (let tick = 0; tick < 600; tick++) {
    for (const id of threads) lines.push(`seen\t${id}\t${["java", "blocked", "native"][(tick + id) % 3]}\t1\t1`);
    lines.push(`tick\t${1_700_000_000_000 + 100 * tick}000000`);
  }
  writeFileSync(join(folder, "crowd.txt"), `${lines.join("\n")}\n`);
  hotseam("report", join(folder, "crowd.txt"), "--html", join(folder, "crowd.html"));
  return address(join(folder, "crowd.html"), { view: "timeline" });
}

/** The time of each frame while the opened pool scrolls by, four rows a frame. */
async function scrollFrames(page) {
  await opened(page, crowd(), () => document.querySelector("[data-lane]"));
  await page.click("[data-lane] .twist");
  await settled(page);
  return page.locator(".scroller").evaluate(async (box) => {
    const times = [];
    for (let last = performance.now(); box.scrollTop + box.clientHeight < box.scrollHeight - 1; box.scrollTop += 96) {
      await new Promise(requestAnimationFrame);
      times.push(-last + (last = performance.now()));
    }
    return times.sort((a, b) => a - b);
  });
}

const browser = await launch();
const megabytes = (file) => `${(statSync(file).size / 1e6).toFixed(1)} MB`;
for (const [name, file, time] of [["hotseam", ours, timeOurs], ["speedscope", theirs, timeTheirs]]) {
  const runs = [];
  while (runs.length < RUNS) {
    const page = await browser.newPage({ viewport: LAPTOP });
    runs.push(await time(page));
    await page.close();
  }
  const median = (key) => runs.map((run) => run[key]).sort((a, b) => a - b)[RUNS >> 1].toFixed(0);
  console.log(`${name}: ${megabytes(file)}, draws in ${median("draw")} ms, zoom ${median("zoom")} ms, sort ${median("sort")} ms`);
}
const frames = await scrollFrames(await browser.newPage({ viewport: LAPTOP }));
console.log(`a timeline of ${CROWD} threads: a frame takes ${frames[frames.length >> 1].toFixed(0)} ms, and at most ${frames.at(-1).toFixed(0)} ms`);
await browser.close();
