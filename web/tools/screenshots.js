// Remakes the README's picture. Given a page and a folder, it instead saves each view there in both themes.

import { join } from "node:path";
import { address, hotseam, LAPTOP, launch, ROOT, settled, TARGET } from "./browser.js";

const [file, folder] = process.argv.slice(2);
const browser = await launch();
const page = await browser.newPage({ viewport: LAPTOP });
if (file) {
  for (const theme of ["light", "dark"]) {
    await page.goto(address(file, { theme }));
    await page.waitForSelector("nav");
    for (const tab of await page.locator("nav button").all()) {
      await tab.click();
      await settled(page);
      await page.screenshot({ path: join(folder, `${(await tab.textContent()).replace(" ", "-")}-${theme}.png`) });
      if (await page.locator(".pair .link").count() && !await page.locator("aside").count()) await page.locator(".pair .link").first().click();
    }
  }
} else {
  const demo = join(TARGET, "demo.html");
  hotseam("demo", "--html", demo);
  await page.setViewportSize({ width: 1440, height: 760 });
  await page.goto(address(demo));
  await page.locator(".finding").nth(1).getByText("Flame graph").click();
  await page.locator("nav button").first().click();
  await settled(page);
  await page.screenshot({ path: join(ROOT, "docs/page.png") });
}
await browser.close();
