// Wall times of the built page, taken in the page, up to the frame that shows the verdict.
import { serve } from "../serve.js";
import { answered, enter, field, launch, openExample, WITH_CLIPBOARD } from "./browser.js";

const LOADS = 3;
const OUTCOMES = "ABCDGHKLM"; // each edit renames Y throughout, so that no verdict can be reused

function recordVerdicts() {
  window.verdicts = [];
  addEventListener("keydown", (event) => (window.lastKey = event.timeStamp), true);
  addEventListener("DOMContentLoaded", () => {
    const status = document.getElementById("status");
    const record = () =>
      status.matches(".stale, :empty") || requestAnimationFrame(() => verdicts.push(performance.now()));
    new MutationObserver(record).observe(status, { attributeFilter: ["class"] });
  });
}

const nextVerdict = async (page) =>
  (await page.waitForFunction(() => verdicts.length && verdicts[0] - (window.lastKey ?? 0))).jsonValue();

function report(name, times) {
  const sorted = times.toSorted((a, b) => a - b).map(Math.round);
  console.log(`| ${name} | ${sorted[times.length >> 1]} | ${sorted.at(-1)} |`);
}

async function edits(page, title, name) {
  await openExample(page, title);
  const text = (await field(page, name).locator(".cm-line").allTextContents()).join("\n");
  const times = [];
  for (const letter of OUTCOMES) {
    await page.evaluate(() => new Promise(requestAnimationFrame).then(() => (verdicts.length = 0)));
    const renamed = text.replace(/\bY\b/g, letter).replace(/\by\b/g, letter.toLowerCase());
    await enter(page, name, name === "query" ? `P(Y=${times.length}|do(x))` : renamed);
    times.push(await nextVerdict(page));
    const status = await answered(page);
    if (!/proved|Identified/.test(status)) throw new Error(`${title}: ${status}`);
  }
  report(`From a key to the verdict: ${title}`, times);
}

const { server, url } = await serve(0);
const loads = [];
console.log("| Wait | Median, ms | Worst, ms |\n|---|--:|--:|");
while (loads.length < LOADS) {
  const browser = await launch(); // with an empty cache
  try {
    const page = await browser.newPage(WITH_CLIPBOARD);
    await page.addInitScript(recordVerdicts);
    await page.goto(url);
    loads.push(await nextVerdict(page));
    if (loads.length < LOADS) continue;
    report("From a cold load to the first verdict", loads);
    for (const title of ["Find the slip", "The front-door formula", "A paper in LaTeX"])
      await edits(page, title, "text");
    await edits(page, "The napkin", "query");
  } finally {
    await browser.close();
  }
}
server.close();
