// What the tests, the benchmark and the screenshot share.
import { existsSync } from "node:fs";
import path from "node:path";

import { chromium } from "playwright-core";

/** The Chromium that CHROMIUM names, or the one on the path. */
export function launch() {
  const folders = process.env.PATH.split(path.delimiter);
  const places = folders.flatMap((folder) => ["chromium", "chromium-browser"].map((name) => path.join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? places.find(existsSync);
  if (!executablePath) throw new Error("Install Chromium, or set CHROMIUM to its path.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

export const field = (page, name) => page.locator(`[data-field=${name}] .cm-content`);

export const WITH_CLIPBOARD = { permissions: ["clipboard-read", "clipboard-write"] };

/** Pastes the text over all that the field holds. */
export async function enter(page, name, text) {
  await page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await field(page, name).press("ControlOrMeta+A");
  await page.keyboard.press("ControlOrMeta+V");
}

/** Waits for the whole answer to what is now in the fields, and gives its status. */
export async function answered(page) {
  return page.locator("#results[data-phase=idle] #status:not(.stale)").textContent();
}

export async function openExample(page, title) {
  await page.getByRole("button", { name: "Examples", exact: true }).click();
  await page.locator("#examples").getByText(title, { exact: true }).click();
  return answered(page);
}
