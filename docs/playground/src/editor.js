// One CodeMirror field, which shows the marks that the package gives it.
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching, HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { Annotation, RangeSet, StateEffect, StateField } from "@codemirror/state";
import { EditorView, gutter, GutterMarker, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";

// From best to worst. A line's margin shows its worst.
const KINDS = {
  proved: ["✓", "hint"],
  conditional: ["◐", "info"],
  undecided: ["?", "warning"],
  unreadable: ["?", "warning"],
  warning: ["!", "warning"],
  "likely slip": ["!", "warning"],
};
const WRONG = ["✗", "error"];
const rank = (kind) => (kind in KINDS ? Object.keys(KINDS).indexOf(kind) : Object.keys(KINDS).length);

// Colours only. What the text means is for the package to say.
const colouring = StreamLanguage.define({
  token(stream) {
    const isFirst = !stream.string.slice(0, stream.pos).trim();
    if (stream.eatSpace()) return null;
    if (stream.match(/^#(?!\d).*/) || (isFirst && stream.match(/^%.*/))) return "comment";
    if (isFirst && stream.match(/^((graph|assume|given|query)\s*:|(let|values|constant|function|index) )/))
      return "keyword";
    if (stream.string[stream.pos - 2] === " " && stream.match(/^by [^#]*/)) return "meta";
    if (stream.match(/^(\\[a-zA-Z]+|do(?=\()|(sum|prod)(?=_)|<->|->|<-|_\|\|_|\$+)/)) return "operator";
    if (stream.match(/^\d+(\.\d+)?/)) return "number";
    if (!stream.match(/^(\w+|\\.)/)) stream.next();
    return null;
  },
});
const colours = HighlightStyle.define(
  ["comment", "keyword", "meta", "operator", "number"].map((name) => ({ tag: tags[name], class: `token-${name}` })),
);

class Sign extends GutterMarker {
  constructor(kind) {
    super();
    this.kind = kind;
  }

  eq(other) {
    return other.kind === this.kind;
  }

  toDOM() {
    return Object.assign(document.createElement("span"), {
      className: `sign ${this.kind.replaceAll(" ", "-")}`,
      title: this.kind,
      textContent: (KINDS[this.kind] ?? WRONG)[0],
    });
  }
}

const setSigns = StateEffect.define();
const signs = StateField.define({
  create: () => RangeSet.empty,
  update: (old, { effects, changes }) => effects.find((effect) => effect.is(setSigns))?.value ?? old.map(changes),
});
const margin = [lineNumbers(), signs, gutter({ class: "signs", markers: (view) => view.state.field(signs) })];
const loaded = Annotation.define();

export class Editor {
  /** `parent` has data-label (an element's id), data-placeholder, and perhaps data-margin. */
  constructor(parent, { doc, onEdit, onCursor }) {
    const { label, placeholder: example } = parent.dataset;
    const listener = (update) => {
      if (update.docChanged && !update.transactions.some((change) => change.annotation(loaded))) onEdit();
      if (update.selectionSet) onCursor();
    };
    this.view = new EditorView({
      parent,
      doc,
      extensions: [
        "margin" in parent.dataset ? margin : [],
        history(),
        bracketMatching(),
        colouring,
        syntaxHighlighting(colours),
        placeholder(example),
        keymap.of([...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...historyKeymap, ...lintKeymap]),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-labelledby": label }),
        EditorView.updateListener.of(listener),
      ],
    });
    document.getElementById(label).addEventListener("click", () => this.view.focus());
  }

  get value() {
    return this.view.state.doc.toString();
  }

  set value(text) {
    if (text === this.value) return;
    this.mark([]);
    const changes = { from: 0, to: this.view.state.doc.length, insert: text };
    const annotations = [loaded.of(true), isolateHistory.of("full")];
    this.view.dispatch({ changes, annotations, selection: { anchor: 0 }, scrollIntoView: this.view.hasFocus });
    this.view.scrollDOM.scrollTop = 0;
  }

  get line() {
    const { doc, selection } = this.view.state;
    return doc.lineAt(selection.main.head).number;
  }

  /** Python counts a character as one column where JavaScript may count two. */
  #offset([line, column]) {
    const { doc } = this.view.state;
    const { from, text } = doc.line(Math.max(1, Math.min(line, doc.lines)));
    return from + [...text].slice(0, column - 1).join("").length;
  }

  mark(marks) {
    const { state } = this.view;
    const diagnostics = [];
    const worst = new Map();
    for (const { kind, start, end, message } of marks.toSorted((a, b) => rank(a.kind) - rank(b.kind))) {
      const from = this.#offset(start);
      const severity = (KINDS[kind] ?? WRONG)[1];
      if (message) diagnostics.push({ from, to: Math.max(from, this.#offset(end)), severity, message });
      worst.set(state.doc.lineAt(from).from, kind);
    }
    const ranges = [...worst].map(([position, kind]) => new Sign(kind).range(position));
    this.view.dispatch(setDiagnostics(state, diagnostics), { effects: setSigns.of(RangeSet.of(ranges, true)) });
  }

  goTo(line) {
    this.view.dispatch({ selection: { anchor: this.#offset([line, Infinity]) }, scrollIntoView: true });
    this.view.focus();
  }

  /** Puts the text around the selection. */
  insert(before, after = "") {
    const { from, to } = this.view.state.selection.main;
    const changes = after
      ? [
          { from, insert: before },
          { from: to, insert: after },
        ]
      : { from, to, insert: before };
    this.view.dispatch({ changes, selection: { anchor: (after ? to : from) + before.length }, scrollIntoView: true });
    this.view.focus();
  }
}
