import js from "@eslint/js";
import typescript from "typescript-eslint";

// Tests and tools run in Node, and pass functions to the browser.
const names = ["process", "Buffer", "console", "URL", "URLSearchParams", "performance", "document", "requestAnimationFrame", "setTimeout"];

export default [
  js.configs.recommended,
  ...typescript.configs.strict,
  { files: ["**/*.js"], languageOptions: { globals: Object.fromEntries(names.map((name) => [name, "readonly"])) } },
];
