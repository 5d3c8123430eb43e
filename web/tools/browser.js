// What the tests, the benchmark and the screenshots share: Chromium and the hotseam binary.

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const ROOT = resolve(import.meta.dirname, "../..");
export const CORPUS = join(ROOT, "../shared/data");
export const TARGET = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target");
export const LAPTOP = { width: 1440, height: 900 };
export const WIDTHS = [390, 768, LAPTOP.width];

export function hotseam(...words) {
  const binary = process.env.HOTSEAM ?? join(TARGET, "debug/hotseam");
  return execFileSync(binary, words, { encoding: "utf8", maxBuffer: 2 ** 30, stdio: "pipe" });
}

export function onPath(...names) {
  const folders = process.env.PATH.split(delimiter);
  const found = names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!found) throw new Error(`${names[0]} is not on the PATH`);
  return found;
}

export const launch = () => chromium.launch({ executablePath: onPath("chromium", "chromium-browser", "google-chrome") });

export const address = (file, state = {}) => `${pathToFileURL(file)}#${new URLSearchParams(state)}`;

/** Waits until the page has drawn what it was asked to. */
export const settled = (page) => page.evaluate(async () => {
  do await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  while (document.querySelector("[aria-busy=true]"));
});
