// Bundles the page into the crate, so that building hotseam needs no Node. --check fails if the bundle is stale.

import { readFileSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

const licences = ["preact", "@dagrejs/dagre"].map((name) => `Includes ${name}.\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}`);
const { outputFiles } = buildSync({
  entryPoints: { page: "src/app.tsx", style: "src/page.css" },
  outdir: "../crates/hotseam/assets",
  banner: { js: `/* ${licences.join("\n")}*/` },
  legalComments: "none",
  bundle: true,
  minify: true,
  write: false,
});
for (const { path, text } of outputFiles) {
  const target = path.replace(/style\.css$/, "page.css");
  if (!process.argv.includes("--check")) writeFileSync(target, text);
  else if (readFileSync(target, "utf8") !== text) throw new Error(`${target} is stale: run \`npm run build\` in web/`);
}
