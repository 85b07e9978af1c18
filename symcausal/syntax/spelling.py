"""A notation tree written out again, as plain text or LaTeX, in the author's own notation."""

import unicodedata
from dataclasses import replace
from functools import lru_cache
from typing import assert_never

from symcausal.expr.greek import GREEK
from symcausal.expr.names import ACCENT_MARKS, quoted
from symcausal.syntax.commands import TEXT_CHARACTERS
from symcausal.syntax.heads import HEADS
from symcausal.syntax.notation import (
    CLOSERS,
    Atom,
    Bracket,
    Decorated,
    Infix,
    Not,
    Notation,
    Ratio,
    Run,
    Signed,
    descendants,
    ungrouped,
)

_PLAIN = {"Σ": "sum", "∏": "prod", "…": "...", "in": "∈", "not in": "∉", "subset": "⊆", "sim": "~"}
_COMMANDS = {
    **{letter: f"\\{name}" for name, letter in GREEK.items()},
    **{"Σ": r"\sum", "∏": r"\prod", "∫": r"\int", "…": r"\dots", "∞": r"\infty", "∅": r"\emptyset"},
    **{"|": r"\mid", "‖": r"\|", "or": r"\cup", "and": r"\cap", "*": r"\cdot", "∖": r"\setminus"},
    **{"⊕": r"\oplus", "⋂": r"\bigcap", "⋃": r"\bigcup"},
    **{"!=": r"\neq", "<=": r"\le", ">=": r"\ge", "≈": r"\approx", "in": r"\in", "not in": r"\notin"},
    **{"_||_": r"\perp\!\!\!\perp", "not _||_": r"\not\perp\!\!\!\perp", "sim": r"\sim", "†": r"\dagger"},
    **{"subset": r"\subseteq", "propto": r"\propto", "->": r"\to", "<-": r"\gets", "<->": r"\leftrightarrow"},
    **{"{": r"\{", "}": r"\}", "⟨": r"\langle", "⟩": r"\rangle", "%": r"\%", "log": r"\log", "exp": r"\exp"},
    "ln": r"\ln",
}
_FONTS = {"bold": r"\mathbf", "script": r"\mathcal", "sans": r"\mathsf"}
_MOMENTS = {"V": "Var", "C": "Cov"}
_UPRIGHT = HEADS - {"P", "p"} | {"do"}
_ESCAPES = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    **{character: f"{command}{{}}" for command, character in TEXT_CHARACTERS.items() if character.isascii()},
}


def accented(atom: Atom) -> str:
    """The atom's text with its accents as combining marks."""
    if not atom.accents:
        return atom.text
    marks = "".join(ACCENT_MARKS[accent] for accent in atom.accents)
    return unicodedata.normalize("NFC", atom.text[0] + marks + atom.text[1:])


def compact(node: Notation) -> str:
    """The spelling that makes a script part of a name: the `t-1` of `x_{t-1}`."""
    node = node if type(node) is Atom else ungrouped(node)
    if type(node) is Atom and not (node.subs or node.sups or node.accents):
        return node.text + node.marks
    return _compact(node)


@lru_cache(maxsize=4096)
def _compact(node: Notation) -> str:
    """A tree doesn't change once it is parsed, and a document's names are compared many times."""
    if not isinstance(node, Atom):
        return text_of(node).replace(" ", "").replace('"', "")
    scripts = (
        scripted(sign, compact(each)) for sign, side in (("_", node.subs), ("^", node.sups)) for each in side
    )
    return accented(node) + "".join(scripts) + node.marks


def scripted(sign: str, script: str) -> str:
    """A script as it stands in a name, with braces only where it needs them."""
    return (
        f"{sign}{script}" if script.isalnum() and (sign == "_" or len(script) == 1) else f"{sign}{{{script}}}"
    )


def text_of(node: Notation) -> str:
    match node:
        case Atom():
            return _text_atom(node)
        case Bracket():
            return node.opener + (text_of(node.body) if node.body else "") + CLOSERS[node.opener]
        case Decorated(base, sign, script):
            if sign in ACCENT_MARKS:
                return f"\\{sign}{{{text_of(base)}}}"
            return _operand(base) + sign + (_script("", script) if script else "")
        case Ratio(top, bottom, sign):
            parts = [_operand(top), _operand(bottom)]
            return " / ".join(parts) if sign == "/" else rf"\binom{{{text_of(top)}}}{{{text_of(bottom)}}}"
        case Run(signs, parts):
            return _joined(node, [_text_factor(node, position) for position in range(len(parts))], signs)
        case Signed(signs, parts):
            return " ".join(
                f"{sign} {text_of(part)}" for sign, part in zip(signs, parts, strict=True)
            ).strip()
        case Infix(_, ("in",), (member, Atom(font="script") as values)):  # the sign shows that it is a set
            return f"{text_of(member)}∈{text_of(replace(values, font=''))}"
        case Infix(_, signs, parts):
            gaps = [_PLAIN.get(sign, sign) for sign in signs]
            gaps = [f" {gap} " if gap.isalpha() or len(gap) > 2 else gap for gap in gaps]
            return "".join(gap + text_of(part) for gap, part in zip(["", *gaps], parts, strict=True))
        case Not(body):
            return f"~{text_of(body)}"
        case _:
            assert_never(node)


def readable_text_of(tree: Notation) -> str:
    """Text with a command in it is read as LaTeX, where braces only group and `~` is a space."""
    text = text_of(tree)
    has_plain_signs = "\\" in text and any(
        isinstance(node, Not) or (isinstance(node, Bracket) and node.opener == "{")
        for node in descendants(tree)
    )
    return latex_of(tree) if has_plain_signs else text


def _text_atom(atom: Atom, is_head: bool = False) -> str:
    # As a command, a bar on a Latin letter may be a complement, and a hat an intervention.
    keeps_commands = is_head or (atom.text.isascii() and not {"hat", "bar"}.isdisjoint(atom.accents))
    name = atom.text if keeps_commands else accented(atom)
    name = quoted(name) if atom.font in ("quoted", "text") else name
    name = _PLAIN.get(name, name) if atom.kind == "SYMBOL" else name
    if atom.font in _FONTS and atom.is_bare and name not in HEADS and atom.kind == "NAME":
        name = f"{_FONTS[atom.font]}{{{name}}}"
    for accent in atom.accents if keeps_commands else ():
        name = f"\\{accent}{{{name}}}"
    # `P*(y)` and `Y* Y` are products.
    marks = "^*" if atom.marks == "*" else f"^{{{atom.marks}}}" if "*" in atom.marks else atom.marks
    subs = (
        f"_{word}" if (word := _word_below(atom)) else "".join(_script("_", script) for script in atom.subs)
    )
    return name + marks + subs + "".join(_script("^", script) for script in atom.sups)


def _word_below(atom: Atom) -> str:
    """The `a` of `x_a`, which is part of a name, where `x_{a}` is a potential outcome."""
    script = atom.subs[0] if atom.kind == "NAME" and len(atom.subs) == 1 else None
    is_word = isinstance(script, Atom) and script.is_bare and not (script.font or script.marks)
    word = compact(script) if script and is_word else ""
    return word if word.isascii() and word.isalpha() else ""


def _text_factor(run: Run, position: int) -> str:
    if head := _head(run, position):
        return _text_atom(head, is_head=True)
    part = run.parts[position]
    return f"({text_of(part)})" if isinstance(part, Ratio) else text_of(part)


def _head(run: Run, position: int) -> Atom | None:
    """The name that is applied to the next part, if there is one. A blackboard V or C is spelled out."""
    part = run.parts[position]
    if not (isinstance(part, Atom) and position + 1 < len(run.parts) and _is_applied(run, position + 1)):
        return None
    return replace(part, text=_MOMENTS.get(part.text, part.text)) if part.font == "double" else part


def _script(sign: str, script: Notation) -> str:
    text = text_of(script)
    return sign + (text if text.isdigit() else f"{{{text.replace(' - ', '-').replace(' + ', '+')}}}")


def _operand(node: Notation) -> str:
    node = ungrouped(node)
    is_term = isinstance(node, Run) and len(node.parts) == 2 and _is_applied(node, 1)
    return (
        text_of(node)
        if is_term or not isinstance(node, Run | Signed | Infix | Ratio)
        else f"({text_of(node)})"
    )


def _is_applied(run: Run, position: int) -> bool:
    head = run.parts[position - 1]
    is_name = isinstance(head, Atom) and head.kind == "NAME"
    part = run.parts[position]
    return (
        is_name
        and isinstance(part.base if isinstance(part, Decorated) else part, Bracket)
        and not run.signs[position]
    )


def _joined(run: Run, texts: list[str], signs: tuple[str, ...], space: str = " ") -> str:
    gaps = (
        f" {sign} " if sign else "" if not position or _is_applied(run, position) else space
        for position, sign in enumerate(signs)
    )
    return "".join(gap + text for gap, text in zip(gaps, texts, strict=True))


def latex_of(node: Notation) -> str:
    match node:
        case Atom():
            return _latex_atom(node, _latex_name(node))
        case Bracket(opener, body):
            ends = (end if end == "|" else _COMMANDS.get(end, end) for end in (opener, CLOSERS[opener]))
            return (
                f" {latex_of(body) if body else ''} ".join(ends).replace("( ", "(").replace(" )", ")").strip()
            )
        case Decorated(base, sign, script):
            if sign in ACCENT_MARKS:
                return f"\\{sign}{{{latex_of(base)}}}"
            return f"{{{latex_of(base)}}}{_COMMANDS.get(sign, sign)}".replace(r"}\cdot", "}^{*}") + (
                f"{{{latex_of(script)}}}" if script else ""
            )
        case Ratio(top, bottom, sign):
            return f"\\{'frac' if sign == '/' else sign}{{{latex_of(top)}}}{{{latex_of(bottom)}}}"
        case Run(signs, parts):
            texts = [_latex_factor(node, position) for position in range(len(parts))]
            return _joined(node, texts, tuple(_COMMANDS.get(sign, sign) for sign in signs), r"\, ")
        case Signed(signs, parts):
            return " ".join(
                f"{sign} {latex_of(part)}" for sign, part in zip(signs, parts, strict=True)
            ).strip()
        case Infix(_, signs, parts):
            gaps = ["", *(", " if sign == "," else f" {_COMMANDS.get(sign, sign)} " for sign in signs)]
            return "".join(gap + latex_of(part) for gap, part in zip(gaps, parts, strict=True))
        case Not(body):
            return rf"\neg {latex_of(body)}"
        case _:
            assert_never(node)


def _latex_factor(run: Run, position: int) -> str:
    """An operator such as E or do is upright, as the printers set it. A variable named E is not."""
    head = _head(run, position)
    if head and head.text in _UPRIGHT and head.font not in ("quoted", "bold"):
        return _latex_atom(head, rf"\mathrm{{{head.text}}}")
    return latex_of(run.parts[position])


def _latex_atom(atom: Atom, name: str) -> str:
    word = _word_below(atom)
    if word[1:] and not (atom.accents or atom.font or atom.text in _COMMANDS):  # blood_type
        return latex_of(replace(atom, text=f"{atom.text}_{word}", subs=()))
    for accent in atom.accents:
        name = f"\\{accent}{{{name}}}"
    subs = ",".join(map(latex_of, atom.subs))
    sups = " ".join([*(r"\prime" if mark == "'" else mark for mark in atom.marks), *map(latex_of, atom.sups)])
    return (
        name
        + (f"_{subs}" if subs == word else f"_{{{subs}}}") * bool(subs)
        + (f"^{{{sups}}}" if sups else "")
    )


def _latex_name(atom: Atom) -> str:
    text = atom.text
    if atom.font not in ("quoted", "text") and text in _COMMANDS:
        name = _COMMANDS[text]
    elif text.isascii() and (atom.kind == "NUMBER" or (text.isalnum() and len(text) == 1) or text in "+-"):
        name = text
    else:
        name = rf"\text{{{''.join(_ESCAPES.get(character, character) for character in text)}}}"
    return f"{_FONTS[atom.font]}{{{name}}}" if atom.font in _FONTS else name
