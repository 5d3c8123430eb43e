// Bundles the page into the crate, so that building hotseam needs no Node. --check fails if the bundle is stale.

import { readFileSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

const licence = readFileSync("node_modules/preact/LICENSE", "utf8");
const { outputFiles } = buildSync({
  entryPoints: { page: "src/app.tsx", style: "src/page.css" },
  outdir: "../crates/hotseam/assets",
  banner: { js: `/* Includes Preact.\n${licence}*/` },
  bundle: true,
  minify: true,
  write: false,
});
for (const { path, text } of outputFiles) {
  const target = path.replace(/style\.css$/, "page.css");
  if (!process.argv.includes("--check")) writeFileSync(target, text);
  else if (readFileSync(target, "utf8") !== text) throw new Error(`${target} is stale: run \`npm run build\` in web/`);
}
