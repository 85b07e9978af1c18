// The user's work as plain data: in a link, and as a draft.

export const BLANK = {
  task: "check",
  text: "",
  suffix: "",
  hint: false,
  graph: "",
  query: "",
  given: "",
  assume: "",
  numbers: "",
  binary: false,
};
const QUESTION = ["graph", "query", "given", "assume", "binary"];
const FIELDS = { check: ["text", "suffix", "hint"], identify: QUESTION, bounds: [...QUESTION, "numbers"] };
const LINK = "#work=";
const LINK_BYTES = 2_000_000;
const STORE = `symcausal ${location.pathname.replace("index.html", "")}`;

/** The fields that the work's task uses, with blanks for those that it lacks. */
export function shownPart(work) {
  return Object.fromEntries(["task", ...FIELDS[work.task]].map((name) => [name, work[name] ?? BLANK[name]]));
}

/** Only known fields of the right types, since a link can hold anything. */
function validated(work) {
  if (typeof work.task !== "string" || !Object.hasOwn(FIELDS, work.task)) throw new TypeError("unknown task");
  const names = Object.keys(BLANK).filter((name) => typeof work[name] === typeof BLANK[name]);
  return Object.fromEntries(names.map((name) => [name, work[name]]));
}

export const base64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));

/** The work is in the fragment, which a browser sends to no server. */
export async function linkTo(work) {
  const json = new Blob([JSON.stringify(shownPart(work))]);
  if (json.size > LINK_BYTES) throw new RangeError("This is too long for a link.");
  const packed = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const code = base64(new Uint8Array(packed)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return new URL(LINK + code, location.href).href;
}

export const hasLink = () => location.hash.startsWith(LINK);

export async function linkedWork() {
  const code = location.hash.slice(LINK.length).replaceAll("-", "+").replaceAll("_", "/");
  const packed = new Blob([Uint8Array.from(atob(code), (character) => character.charCodeAt(0))]);
  let size = 0;
  const bounded = new TransformStream({
    transform(chunk, controller) {
      if ((size += chunk.length) > LINK_BYTES) throw new RangeError("too long");
      controller.enqueue(chunk);
    },
  });
  const stream = packed.stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(bounded);
  return shownPart(validated(await new Response(stream).json()));
}

export function dropLink() {
  if (location.hash) history.replaceState(null, "", location.pathname + location.search);
}

export function recall(name) {
  try {
    return JSON.parse(localStorage.getItem(`${STORE} ${name}`));
  } catch {
    return null;
  }
}

/** False if the browser has no room for it, or keeps nothing. */
export function remember(name, value) {
  try {
    localStorage.setItem(`${STORE} ${name}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export function loadDraft() {
  try {
    return validated(recall("draft"));
  } catch {
    return undefined;
  }
}
