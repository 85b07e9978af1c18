// Wires the fields, the engine and the results together.
import { Editor } from "./editor.js";
import { Engine } from "./engine.js";
import { copy, dismiss, notify } from "./notices.js";
import * as results from "./results.js";
import {
  base64,
  BLANK,
  dropLink,
  hasLink,
  linkedWork,
  linkTo,
  loadDraft,
  recall,
  remember,
  shownPart,
} from "./work.js";

const TYPING_PAUSE = 100; // ms
const TABLES = [".csv", ".tsv", ".bif"];
const SUFFIXES = { ".ltx": ".tex", ".markdown": ".md", ".qmd": ".md", ".rmd": ".md" };

const $ = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const onClick = (id, action) => $(id).addEventListener("click", action);

const engine = new Engine(results.showPhase);
engine.load();

const draft = loadDraft();
const firstOf = (kind) => BUILD.examples.find(({ work }) => work.task === kind).work;
const opening = { ...BLANK, ...(draft ?? { ...firstOf("identify"), ...firstOf("check") }) };

const onCursor = () => results.highlight(editors.text.line, editors.text.view.hasFocus);
const editors = Object.fromEntries(
  all("[data-field]").map((box) => {
    const name = box.dataset.field;
    return [name, new Editor(box, { doc: opening[name], onEdit, onCursor })];
  }),
);
const tabs = all("[role=tab]");
let task = "check";
let pause;
let isDraftKept = true;

function currentWork() {
  const texts = Object.entries(editors).map(([name, editor]) => [name, editor.value]);
  const options = { suffix: $("suffix").value, hint: $("hint").checked, binary: $("binary").checked };
  return { task, ...Object.fromEntries(texts), ...options };
}

function showWork(work) {
  task = document.body.dataset.task = work.task;
  for (const tab of tabs) {
    const isChosen = tab.dataset.task === task;
    tab.setAttribute("aria-selected", isChosen);
    tab.tabIndex = isChosen ? 0 : -1;
    if (isChosen) $("panel").setAttribute("aria-labelledby", tab.id);
  }
  for (const [name, editor] of Object.entries(editors)) editor.value = work[name];
  $("suffix").value = work.suffix;
  if ($("suffix").selectedIndex < 0) $("suffix").value = "";
  $("hint").checked = work.hint;
  $("binary").checked = work.binary;
  $("more").open = Boolean(work.given || work.assume);
  results.clear();
  run();
}

function showMarks(marks) {
  for (const [name, editor] of Object.entries(editors)) editor.mark(marks.filter(({ field }) => field === name));
  results.highlight(editors.text.line, false);
}

function run() {
  clearTimeout(pause);
  results.outdate();
  engine.ask(shownPart(currentWork()), {
    update(update) {
      results.show(update);
      if (update.marks) showMarks(update.marks);
    },
    done: results.finish,
  });
}

function keepDraft() {
  dropLink();
  const wasKept = isDraftKept;
  isDraftKept = remember("draft", currentWork());
  if (wasKept && !isDraftKept) notify("This browser can't keep the draft, so a reload will lose it.");
}

function onEdit() {
  if (!$("undo").hidden) dismiss();
  engine.forget();
  results.outdate();
  keepDraft();
  clearTimeout(pause);
  pause = setTimeout(run, TYPING_PAUSE);
}

function change(part) {
  showWork({ ...currentWork(), ...part });
  keepDraft();
}

/** Whether a text is worth keeping, as a blank or an example is not. */
const isUsers = (name, text) => text.trim() && !BUILD.examples.some(({ work }) => work[name] === text);

/** If some of the user's own text has just been replaced, says so and offers it back. */
function offerUndo(words, before) {
  const isLost = ([name, { value }]) => value !== before[name] && isUsers(name, before[name]);
  if (!Object.entries(editors).some(isLost)) return;
  notify(words, () => {
    change(before);
    dismiss();
  });
}

function replace(part, words) {
  const before = currentWork();
  change(part);
  offerUndo(words, before);
}

/** The draft is left as it is until the linked work is changed. */
async function openLink(before) {
  try {
    showWork({ ...before, ...(await linkedWork()) });
    offerUndo("Opened the link in place of your draft", before);
  } catch {
    showWork(before);
    notify("This link is damaged, or was cut short.");
  }
}

async function openFile(file) {
  if (file.size > BUILD.fileBytes) return notify(`${file.name} is larger than ${BUILD.fileBytes / 1e6} MB.`);
  const data = base64(new Uint8Array(await file.arrayBuffer()));
  const update = ({ opened, status }) => {
    if (!opened) {
      notify(status.words);
      return run();
    }
    const { text, suffix } = opened;
    const field = task === "bounds" && TABLES.includes(suffix) ? "numbers" : "graph";
    replace(task === "check" ? { text, suffix: SUFFIXES[suffix] ?? suffix } : { [field]: text }, `Opened ${file.name}`);
  };
  clearTimeout(pause);
  engine.ask({ task: "open", name: file.name, data }, { update, done() {} });
}

async function share() {
  try {
    const link = await linkTo(currentWork());
    history.replaceState(null, "", link);
    await copy(link, "Link");
  } catch (error) {
    notify(error.message);
  }
}

function stop() {
  clearTimeout(pause);
  const hadFocus = document.activeElement === $("stop");
  engine.stop();
  if (results.isOutdated()) showMarks([]);
  results.finish();
  results.showInterruption({ tone: "idle", words: "Stopped" });
  if (hadFocus) $("retry").focus();
}

function listExamples() {
  for (const { title, about, work } of BUILD.examples) {
    const item = $("example").content.cloneNode(true);
    item.querySelector("strong").textContent = title;
    item.querySelector("span").textContent = about;
    item.querySelector("button").addEventListener("click", () => replace(shownPart(work), `Opened “${title}”`));
    document.querySelector(`[data-examples=${work.task}]`).append(item);
  }
}

function switchTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  remember("theme", root.dataset.theme === system ? null : root.dataset.theme);
}

tabs.forEach((tab, index) => {
  tab.addEventListener("click", () => change({ task: tab.dataset.task }));
  tab.addEventListener("keydown", ({ key }) => {
    const next = { ArrowRight: index + 1, ArrowLeft: index - 1, Home: 0, End: -1 }[key];
    if (next === undefined) return;
    tabs.at(next % tabs.length).focus();
    document.activeElement.click();
  });
});
for (const id of ["suffix", "hint", "binary"]) $(id).addEventListener("change", onEdit);
for (const button of all("[data-opens]")) button.addEventListener("click", () => $(button.dataset.opens).showModal());
for (const dialog of all("dialog"))
  dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
for (const button of all("[data-what]")) {
  button.addEventListener("click", () => copy(results.copies[button.dataset.copy], button.dataset.what));
}

let lastField = editors.graph;
for (const [name, editor] of Object.entries(editors)) {
  if (name !== "text") editor.view.contentDOM.addEventListener("focus", () => (lastField = editor));
}
for (const key of all("[data-before]")) {
  key.addEventListener("mousedown", (event) => event.preventDefault()); // which keeps a phone's keyboard up
  key.addEventListener("click", () => {
    const field = lastField.view.dom.checkVisibility() ? lastField : editors.graph;
    (task === "check" ? editors.text : field).insert(key.dataset.before, key.dataset.after);
  });
}

onClick("share", share);
onClick("stop", stop);
onClick("theme", switchTheme);
onClick("open", () => $("file").click());
onClick("to-bounds", () => change({ task: "bounds" }));
onClick("to-check", () => replace({ task: "check", text: results.copies.worksheet, suffix: "" }, "Opened the proof"));
onClick("retry", () => {
  results.showStatus({ tone: "idle", words: "" });
  run();
});
onClick("answers", ({ target }) => {
  if (target.matches(".jump")) editors.text.goTo(Number(target.closest("[data-line]").dataset.line));
  else if (target.matches(".symcausal code")) copy(target.textContent, "Declaration");
});
$("file").addEventListener("change", ({ target }) => {
  if (target.files.length) openFile(target.files[0]);
  target.value = "";
});

// Captured, or else CodeMirror would paste the file in at the cursor.
for (const type of ["dragover", "drop"]) {
  const takeFile = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (type === "drop") openFile(event.dataTransfer.files[0]);
  };
  addEventListener(type, takeFile, { capture: true });
}
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !$("stop").hidden && !event.defaultPrevented && !document.querySelector("dialog[open]"))
    stop();
  else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("retry").click();
});
addEventListener("hashchange", () => hasLink() && openLink(currentWork()));

listExamples();
if (recall("theme")) document.documentElement.dataset.theme = recall("theme");
if (hasLink()) openLink(opening);
else showWork(opening);
