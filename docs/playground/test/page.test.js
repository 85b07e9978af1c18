// Drives the built page in headless Chromium, served under a sub-path. The tests share one visit, and run in order.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { serve } from "../serve.js";
import { answered, enter, field, launch, openExample, WITH_CLIPBOARD } from "./browser.js";

const MARKUP = `<img src=x onerror="window.ran=1"><script>window.ran=1</script>`;
const requests = [];
const errors = [];
let browser, server, url, page;

const section = (name) => page.locator(`[data-section=${name}]`);
const press = (name) => page.getByRole("button", { name, exact: true }).click();
const signs = () => page.locator(".signs .sign").evaluateAll((all) => all.map((sign) => sign.title));
const typed = (name) => field(page, name).locator(".cm-line").allTextContents();
const wasDownloaded = (name) => requests.some((address) => address.includes(`/${name}-`));

async function statusOf(name, text) {
  await enter(page, name, text);
  return answered(page);
}

async function copiedBy(button) {
  await page.locator("#notice span").evaluate((words) => words.replaceChildren());
  await press(button);
  await page.locator("#notice").getByText("copied").waitFor();
  return page.evaluate(() => navigator.clipboard.readText());
}

before(async () => {
  ({ server, url } = await serve(0, "/some/folder/"));
  browser = await launch();
  const context = await browser.newContext(WITH_CLIPBOARD);
  context.on("request", (request) => requests.push(request.url()));
  page = await context.newPage();
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
});

after(async () => {
  await browser?.close();
  server.close();
});

test("a download that fails is reported, and can be tried again", async () => {
  await page.route("**/stdlib-*", (route) => route.fulfill({ status: 503 }), { times: 1 });
  await page.goto(url);
  await page.locator("#status").getByText("couldn't be loaded").waitFor();
  assert.match(errors.pop(), /503/);
  await press("Run again");
  await page.locator("#progress").waitFor();
});

test("a first visit shows a slip, with its open path and a counterexample", async () => {
  assert.match(await answered(page), /^3 steps: 2 proved, 1 refuted/);
  assert.deepEqual(await signs(), ["proved", "proved", "refuted"]);
  assert.equal((await page.locator(".cm-lintRange-error").allTextContents()).join(""), "sum_<z> P(y|x,z) P(z|x)");
  const refuted = page.locator(".step.refuted");
  assert.match(await refuted.textContent(), /open path: X ← Z.*counterexample/s);
  assert.ok(await refuted.locator("math munder").first().isVisible());
  assert.ok(await refuted.locator("svg").first().isVisible());
  assert.ok(!wasDownloaded("sympy") && !wasDownloaded("networkx"));
});

test("a step leads to its line, and typing there mends it", async () => {
  await page.locator(".step.refuted .jump").click();
  for (const _ of "|x)      by rule 2") await page.keyboard.press("Backspace");
  await page.keyboard.type(")  by rule 3");
  assert.equal(await answered(page), "3 steps: 3 proved");
  assert.deepEqual(await signs(), ["proved", "proved", "proved"]);
  assert.match(await copiedBy("Copy LaTeX"), /\\sum_\{z\}/);
});

test("an example can be undone", async () => {
  const mine = await typed("text");
  assert.match(await openExample(page, "Homework in Markdown"), /2 conditional/);
  assert.match(await section("steps").textContent(), /never stated/);
  await press("Undo");
  assert.deepEqual(await typed("text"), mine);
});

test("an opened file is read in its own encoding and format", async () => {
  const buffer = Buffer.from("\ufeffCafé 𝒳: $P(a,b) = P(a) + P(b)$", "utf16le");
  await page.locator("#file").setInputFiles({ name: "notes.tex", mimeType: "text/plain", buffer });
  await field(page, "text").getByText("Café").waitFor();
  assert.match(await answered(page), /1 refuted/);
  assert.equal(await page.locator("#suffix").inputValue(), ".tex");
  assert.equal((await page.locator(".cm-lintRange").allTextContents()).join(""), "P(a) + P(b)");
  await page.locator("#suffix").selectOption("");
});

test("SymPy comes when a parameter needs it", async () => {
  assert.equal(await statusOf("text", "values X: 0, 1\nlet P(X=1) = p\nP(X=0) = 1 - p"), "1 step: 1 proved");
  assert.ok(wasDownloaded("sympy"));
});

test("an effect is identified, by keyboard, and its proof checks", async () => {
  await page.getByRole("tab", { selected: true }).press("ArrowRight");
  assert.equal(await statusOf("graph", "A -> X -> Y; A -> Y; B -> X; B -> Y"), "Identified");
  assert.equal(await section("picture").locator("svg .node").count(), 4);
  assert.match(await section("answer").textContent(), /adjusting for A,B\./);
  assert.match(await copiedBy("Copy LaTeX"), /\\sum_\{a, ?b\}/);
  await press("Edit and check");
  assert.match(await answered(page), /^(\d+) steps: \1 proved$/);
});

test("bad input is underlined in its field", async () => {
  await page.locator("#tab-identify").click();
  assert.match(await statusOf("query", "P(y|do(q))"), /unknown variable/);
  assert.equal(await field(page, "query").locator(".cm-lintRange-error").textContent(), "q");
  assert.ok(await section("answer").isHidden());
});

test("a no has its reason, and then bounds", async () => {
  await enter(page, "graph", "X -> Y; X <-> Y");
  assert.equal(await statusOf("query", "P(Y=1|do(X=1))"), "Not identifiable");
  assert.match(await section("answer").textContent(), /Hedge.*Model 2/s);
  await page.locator("#binary").check();
  await answered(page);
  await press("Find bounds instead");
  assert.equal(await statusOf("numbers", "P(X=1) = 0.5\nP(Y=1|X=1) = 0.6\nP(Y=1|X=0) = 0.2"), "Bounded");
  assert.match(await copiedBy("Copy LaTeX"), /0\.3.*0\.8|3\D+10.*4\D+5/s);
});

test("the page fits a phone", async () => {
  await page.setViewportSize({ width: 340, height: 700 });
  for (const title of ["The napkin", "The front-door formula"]) {
    await openExample(page, title);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 340);
  }
  await page.setViewportSize({ width: 1280, height: 720 });
});

test("a long job leaves typing free, and can be stopped", async () => {
  const steps = Array.from({ length: 5000 }, (_, at) => `P(a${at}|b,c) = P(a${at}|b) P(c)`);
  await enter(page, "text", steps.join("\n"));
  await page.locator("#stop").waitFor();
  await page.keyboard.type(" # still typing");
  assert.match((await typed("text")).at(-1), /still typing$/);
  await press("Stop");
  assert.equal(await page.locator("#status").textContent(), "Stopped");
  assert.deepEqual(await signs(), []);
  assert.equal(await statusOf("text", "P(x,y) = P(y|x) P(x)"), "1 step: 1 proved");
});

test("a link holds the work as text, and a draft survives a reload", async () => {
  const shared = [`graph: "<b>" -> Y -> Z`, `P(z|y) = P(z) by ${MARKUP}`, "", `P(${MARKUP}) = 1`];
  await statusOf("text", shared.join("\n"));
  const link = await copiedBy("Share");
  await enter(page, "text", "P(a) = P(b)");
  assert.equal(page.url(), url);
  await page.reload();
  assert.deepEqual(await typed("text"), ["P(a) = P(b)"]);

  await page.goto("about:blank");
  await page.goto(link);
  assert.match(await answered(page), /1 refuted/);
  assert.deepEqual(await typed("text"), shared);
  assert.ok((await section("steps").textContent()).includes(MARKUP));
  assert.equal(await page.locator("main :is(img[src], script, b)").count(), 0);
  assert.equal(await page.evaluate(() => window.ran), undefined);

  await page.goto(link.slice(0, -10));
  await page.getByText("This link is damaged").waitFor();
});

test("nothing came from elsewhere, and nothing went wrong", async () => {
  const elsewhere = requests.filter((address) => !address.startsWith(url) && !address.startsWith("blob:"));
  assert.deepEqual([...elsewhere, ...errors], []);
  const licences = await (await fetch(`${url}licenses.txt`)).text();
  for (const name of ["pyodide", "Python", "@codemirror/view", "stix-two-math", "lark", "sympy", "networkx"]) {
    assert.match(licences, new RegExp(`^\\S*${name} \\d`, "m"));
  }
});
