"""The slips of the pen that fit one side of a step, as edits of its source."""

import re
from itertools import pairwise
from typing import NamedTuple

from symcausal.syntax.heads import HEADS, PROBABILITY
from symcausal.syntax.notation import (
    Atom,
    Bracket,
    Run,
    Signed,
    atoms_in,
    branches,
    descendants,
    is_symbol,
    split,
)

KINDS = ("factor", "bar", "letter", "digit", "sign")
_BRACKETS = (("{", "}"), ("(", ")"), ("[", "]"), (r"\left", r"\right"))
_OPENER = re.compile(r"(\\[a-zA-Z]+\s*\{|\{|\\left)\s*$")
_CLOSER = re.compile(r"\s*(\\right\s*)?[})\]]")
_TAKES_NEXT = re.compile("log|ln|exp|d|E")
_NO_FACTOR = re.compile("log|ln|exp|max|min|argmax|arg|lim|d.?")


class Edit(NamedTuple):
    kind: str
    start: int
    end: int
    new: str


def edits_in(side):
    if side.tree is None:
        return
    text = side.source.text
    for node in descendants(side.tree):
        if isinstance(node, Signed):
            yield from _signs(node, text)
        elif isinstance(node, Run):
            yield from _bars(node, text)
        elif is_symbol(node, "Σ") and node.subs:
            yield from _letters(node, side.tree, text)
        elif isinstance(node, Atom) and node.kind == "NUMBER" and text.startswith(node.text, node.start):
            yield from _digits(node)
    for run in _products(side.tree):
        yield from _factors(run, text)


def _span(nodes, text):
    """The source of some nodes with its fonts and macros, or None if it can't be cut out whole."""
    parts = [part for node in nodes for part in descendants(node)]
    start, end = min(part.start for part in parts), max(part.end for part in parts)
    for _ in range(6):
        piece = text[start:end]
        excess = [piece.count(opener) - piece.count(closer) for opener, closer in _BRACKETS]
        is_cut = "}" in piece.partition("{")[0] or min(excess) < 0
        if is_cut and (opener := _OPENER.search(text, max(0, start - 30), start)):
            start = opener.start()
        elif max(excess) > 0 and (closer := _CLOSER.match(text, end)):
            end = closer.end()
        else:
            is_whole = not (is_cut or any(excess) or any(mark in piece for mark in ("&", "$", "\\\\")))
            is_macro_cut = text[end : end + 1].isalpha() and re.search(r"\\[a-zA-Z]*$", piece)
            return (start, end) if is_whole and not is_macro_cut else None
    return None


def _is_applied(head, argument):
    return isinstance(head, Atom) and head.kind == "NAME" and isinstance(argument, Bracket)


def _products(node):
    """Those outside scripts and the events of a probability."""
    if isinstance(node, Run):
        yield node
    parts = () if isinstance(node, Atom) else branches(node)
    for before, part in pairwise((None, *parts)):
        if not (_is_applied(before, part) and before.text in PROBABILITY):
            yield from _products(part)


def _factors(run, text):
    groups = []
    for before, sign, part in zip((None, *run.parts), run.signs, run.parts, strict=False):
        is_head = isinstance(before, Atom) and before.text in HEADS
        if not sign and (_is_applied(before, part) or is_head):
            groups[-1].append(part)
        else:
            groups.append([part])
    spans = [_span(group, text) for group in groups]
    heads = [head if isinstance(head, Atom) else Atom("") for head, *_ in groups]
    is_factor = [not (head.kind == "SYMBOL" or _NO_FACTOR.fullmatch(head.text)) for head in heads]
    for at, (head, group) in enumerate(zip(heads[:-1], groups, strict=False)):
        if len(group) == 1 and _TAKES_NEXT.fullmatch(head.text):
            is_factor[at + 1] = False
    for at, (first, second) in enumerate(pairwise(spans)):
        if "/" in run.signs or not (first and second and is_factor[at] and first[1] <= second[0]):
            continue
        if text[first[1] : second[0]].strip(" \n\\,;!") not in ("", "cdot", "times", "*", "×", "·"):
            continue
        if any(is_factor[at + 1 :]):
            yield Edit("factor", first[0], second[0], " " * text[first[0] - 1].isalpha())
        if is_factor[at + 1] and not any(is_factor[at + 2 :]):
            yield Edit("factor", first[1], second[1], "")


def _bars(run, text):
    """Only in a probability, and with no `do`, since anything else would be no formula."""
    for head, argument in pairwise(run.parts):
        if _is_applied(head, argument) and head.text in PROBABILITY:
            spans = [_span([part], text) for part in split(argument.body, "BAR")]
            has_do = any(atom.text == "do" for atom in atoms_in(argument))
            if len(spans) == 2 and all(spans) and spans[0][1] < spans[1][0] and not has_do:
                (a, b), (c, d) = spans
                if text[b:c].strip(" \\,;") in ("|", "mid", "vert", "given"):
                    yield Edit("bar", a, d, f"{text[c:d]} {text[b:c]} {text[a:b]}")


def _letters(operator, tree, text):
    """The index becomes another letter of the same side."""

    def is_letter(atom):
        return atom.kind == "NAME" and len(atom.text) == 1 and text.startswith(atom.text, atom.start)

    indices = atoms_in(operator.subs[0])
    if indices and is_letter(index := indices[0]):
        letters = {atom.text for atom in atoms_in(tree) if is_letter(atom)} - HEADS
        for letter in sorted(letters - {atom.text for atom in indices}):
            if letter.lower() != index.text.lower() and letter.islower() == index.text.islower():
                yield Edit("letter", index.start, index.start + 1, letter)


def _digits(numeral):
    """A lone 0 or 1 becomes the other, and any other digit its neighbour."""
    for at, digit in enumerate(numeral.text, numeral.start):
        if digit.isdigit() and not (at == numeral.start and numeral.text.startswith("0.")):
            yield Edit("digit", at, at + 1, "0" if numeral.text == "1" else str((int(digit) + 1) % 10))


def _signs(addition, text):
    start = addition.start
    for sign, part in zip(addition.signs, addition.parts, strict=True):
        at = text.rfind(sign, start, part.start) if sign else -1
        if at >= 0:
            yield Edit("sign", at, at + 1, "+" if sign == "-" else "-")
        start = max(node.end for node in descendants(part))
