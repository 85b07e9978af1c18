// Short messages at the foot of the page, and the clipboard.

const notice = document.getElementById("notice");
const undoButton = document.getElementById("undo");
let timer;

/** A message with something to undo stays longer. */
export function notify(words, undo) {
  clearTimeout(timer);
  notice.querySelector("span").textContent = words;
  notice.classList.add("shown");
  undoButton.hidden = !undo;
  undoButton.onclick = undo;
  timer = setTimeout(dismiss, undo ? 12_000 : 4000);
}

export function dismiss() {
  notice.classList.remove("shown");
}

/** A page that isn't served by HTTPS has no clipboard, and a browser may refuse it. */
export async function copy(text, what) {
  try {
    await navigator.clipboard.writeText(text);
    notify(`${what} copied`);
  } catch {
    const dialog = document.getElementById("copy-dialog");
    const field = dialog.querySelector("textarea");
    field.value = text;
    dialog.showModal();
    field.focus();
    field.select();
  }
}
