// The right-hand pane. Its HTML is the package's, which escapes all that the user wrote.

const pane = document.getElementById("results");
const status = document.getElementById("status");
const activity = document.getElementById("activity");
const progress = document.getElementById("progress");
const stop = document.getElementById("stop");
const retry = document.getElementById("retry");
const sections = [...pane.querySelectorAll("[data-section]")];
const shown = new Map(); // each section's HTML

const LIBRARIES = { sympy: "SymPy", ftfy: "the file reader", markdown_it: "the Markdown reader" };
const megabytes = (bytes) => (bytes / 1e6).toFixed(1);

/** What the copy buttons copy, by name. */
export let copies = {};

function offer(texts) {
  copies = texts;
  for (const button of pane.querySelectorAll("[data-copy]")) button.disabled = !copies[button.dataset.copy];
}

export function showStatus({ tone, words }) {
  pane.dataset.tone = tone;
  if (status.textContent !== words) status.textContent = status.title = words;
}

export function showPhase({ phase, received, total, library, message }) {
  pane.dataset.phase = phase;
  activity.textContent =
    {
      downloading: `Downloading Python, ${megabytes(received)} of ${megabytes(total)} MB`,
      starting: "Starting Python…",
      importing: `Loading ${LIBRARIES[library] ?? library}…`,
      working: "Working…",
    }[phase] ?? "";
  if (phase === "downloading") progress.value = received / total;
  else progress.removeAttribute("value");
  if (document.activeElement === stop && phase === "idle") pane.focus();
  stop.hidden = phase !== "working" && phase !== "importing";
  if (phase === "failed") showInterruption({ tone: "bad", words: message });
}

export function showInterruption(reason) {
  showStatus(reason);
  retry.hidden = false;
}

/** A table of equations that is too wide gets a line for each cell. */
function fitTables() {
  const tables = [...pane.querySelectorAll(".aligned")];
  for (const table of tables) table.classList.remove("stacked");
  const tooWide = tables.filter(({ parentElement: box }) => box.scrollWidth > box.clientWidth);
  for (const table of tooWide) table.classList.add("stacked");
}
addEventListener("resize", fitTables);
document.fonts.addEventListener("loadingdone", fitTables);

function fill(section, html) {
  section.classList.remove("stale");
  section.hidden = !html;
  if (shown.get(section) === html) return;
  shown.set(section, html);
  const content = section.querySelector(".symcausal");
  const wereOpen = [...content.querySelectorAll("details")].map((fold) => fold.open);
  content.innerHTML = html;
  content.querySelectorAll("details").forEach((fold, index) => (fold.open = wereOpen[index]));
  for (const place of content.querySelectorAll("[data-line] > .place")) {
    const button = Object.assign(document.createElement("button"), { className: "jump", title: "Go to this line" });
    button.append(place.lastChild);
    place.append(button);
  }
}

/** The text has changed, so nothing that is shown is known to hold. */
export function outdate() {
  for (const section of [status, ...sections]) section.classList.add("stale");
  retry.hidden = true;
  offer({});
}

export const isOutdated = () => status.classList.contains("stale");

export function clear() {
  for (const section of sections) fill(section, "");
  showStatus({ tone: "idle", words: "" });
}

export function show(update) {
  if (update.status) {
    showStatus(update.status);
    status.classList.remove("stale");
    document.getElementById("to-bounds").hidden = true;
  }
  if (update.offers_bounds) document.getElementById("to-bounds").hidden = false;
  for (const section of sections) {
    const html = update.sections?.[section.dataset.section];
    if (html !== undefined) fill(section, html);
  }
  fitTables();
  offer({ ...copies, ...update.copies });
}

/** Removes what the answer didn't renew. The last picture stays, faded, while a graph is half typed. */
export function finish() {
  for (const section of sections) {
    if (section.classList.contains("stale") && section.dataset.section !== "picture") fill(section, "");
  }
}

export function highlight(line, shouldScroll) {
  for (const step of pane.querySelectorAll(".current")) step.classList.remove("current");
  const steps = [...pane.querySelectorAll(`[data-line="${line}"]`)];
  for (const step of steps) step.classList.add("current");
  const isBeside = getComputedStyle(document.getElementById("answers")).overflowY === "auto";
  if (shouldScroll && isBeside) steps[0]?.scrollIntoView({ block: "nearest" });
}
