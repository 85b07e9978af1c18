"""A document's parts in order, with its formulas joined into parsed derivations, section by section."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import permutations
from operator import attrgetter
from typing import NamedTuple

from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt
from symcausal.elaborate.chains.sides import Written
from symcausal.elaborate.survey.usage import Usage
from symcausal.formats.documents.parts import (
    EXERCISE,
    FRAME,
    Comment,
    Drawing,
    Formula,
    Heading,
    Part,
    Prose,
    TextTable,
)
from symcausal.read.documents.hedges import is_hedged, mentions_a_confounder
from symcausal.read.documents.tables import Entry, entries
from symcausal.read.independence import condition_after, in_words
from symcausal.rules.catalog import citations
from symcausal.syntax.derivations import Joiner, Layout, Side, WrittenChain, remark_text
from symcausal.syntax.heads import has_independence, may_state
from symcausal.syntax.lexemes import texts_of
from symcausal.syntax.lexer import lex_text
from symcausal.syntax.tex import tokens_of

_MARKUP = r"\\[a-zA-Z]+|<[^<>]*>"
_NO_WORDS = re.compile(rf"(?:{_MARKUP}|[\W_])*+")
_NO_LETTERS = re.compile(rf"(?:{_MARKUP}|[\W\d_])*+")
_REMARK_AFTER = re.compile(
    r"[ \t]*[|&][ \t]*([^|&\n]+?)[ \t]*(?:\||\\\\|\n|$)|[ \t]*(?:\\q?quad\s*)?\(([^()\n]+)\)"
)
_UNIT_AFTER = re.compile(
    r"(?:[ ~]|\\,)?(?:\\%|%(?=[ .,;)])|per ?cent\b|((?:thousand|[mb]illion)\b|(?:in|out of)(?= \$?\d\d)))"
)
_NOT_IMPLIED = (r"not\Rightarrow", r"not\Longrightarrow", r"not\implies", r"\nRightarrow", r"\nimplies", "⇏")
_MOST_WORDS_BETWEEN = 5  # an independence and the graph that it is said of
_SPELLING = attrgetter("type", "text", "font", "space")
_OPERATORS = ("", "-", "+", "*", "/", "x", "×", "·", "times", "plus", "minus")


class TableNumbers(NamedTuple):
    """What a table states."""

    entries: list[Entry]


Item = WrittenChain | Comment | Drawing | Heading | TableNumbers


class Division(NamedTuple):
    """From one heading of a section or an exercise to the next."""

    items: list[Item]
    usage: Usage


def _layout(formula: Formula) -> Layout:
    before, beside = formula.before, _REMARK_AFTER.match(formula.after.text)
    words = formula.after.part(*beside.span(1 if beside[1] else 2)) if beside else None
    unit = None if formula.is_display else _UNIT_AFTER.match(formula.after.text)
    cell = before.rstrip(" \t\n|&")
    return Layout(
        formula.is_display,
        is_adjacent=bool(_NO_WORDS.fullmatch(before)),
        is_beside=before.strip() in _OPERATORS,
        is_on_new_line="\n" in before,
        has_subject="\n" in before and not _NO_LETTERS.fullmatch(before, before.rindex("\n") + 1),
        has_sign_before=cell.endswith("=") and cell[:-1].rstrip(" \t")[-1:] in ("", "|", "&", "\n"),
        remark=remark_text(tokens_of(words)) if words else "",
        unit=(unit[1] or "%") if unit else "",
        is_plain=formula.is_plain,
    )


def _stated_in_words(text: Excerpt) -> list[WrittenChain]:
    found = in_words(text, lambda word: len(word) == 1 and word.isupper() and word != "I")
    return [
        WrittenChain(
            False,
            [Side("", lex_text(statement), text.source, statement.offsets[0])],
            is_hedged=is_hedged(text.text[:start], text.text[end:]),
        )
        for start, end, statement in found
    ]


def _add_condition(found: Sequence[WrittenChain], formula: Formula) -> None:
    """An independence in symbols may have its condition in words."""
    lexemes = found[-1].sides[-1].lexemes if found else []
    if has_independence(lexemes) and (condition := condition_after(formula.after)):
        with suppress(InputError):
            bar, *members = lex_text(condition)
            has_bar = any(lexeme.type == "BAR" for lexeme in lexemes)
            lexemes += [bar.like("COMMA", ",") if has_bar else bar, *members]


def _add_graph(first: WrittenChain, gap: str, second: WrittenChain) -> None:
    """An independence is one of the cut graph that its clause names, before it or after it."""
    if "." in gap or ";" in gap or len(gap.split(maxsplit=_MOST_WORDS_BETWEEN)) > _MOST_WORDS_BETWEEN:
        return
    for claim, label in permutations([first.sides[-1].lexemes, second.sides[0].lexemes]):
        is_label = [lexeme.text for lexeme in label[:2]] == ["G", "_"] and not has_independence(label)
        if is_label and has_independence(claim) and all(lexeme.text != "G" for lexeme in claim):
            claim += [claim[-1].like(each.type, each.text) for each in (label[0].like("NAME", "in"), *label)]


def _mark_hedged(derivation: WrittenChain, formula: Formula) -> None:
    """What is asked, denied, or said not to imply something else is not stated."""
    lexemes, after = derivation.sides[0].lexemes, formula.after.text
    if has_independence(lexemes):
        texts = [] if isinstance(formula.tokens, InputError) else [token[0] for token in formula.tokens]
        typed = "".join(texts).replace(" ", "")
        derivation.is_hedged = is_hedged(formula.before, after) or any(sign in typed for sign in _NOT_IMPLIED)
    elif not {"->", "<-"}.isdisjoint(texts_of(lexemes)):
        derivation.is_hedged = mentions_a_confounder(formula.lead, after)


def sections_of(parts: Iterable[Part]) -> tuple[list[Division], int]:
    """The sections, and how many formulas the document has. `skip`, `off` and `on` have been obeyed."""
    joiner, sections, switch, count = Joiner(citations), [list[Item]()], "on", 0
    for part in parts:
        items, count = sections[-1], count + isinstance(part, Formula)
        if isinstance(part, Comment) and (word := part.text.text.strip().lower()) in ("skip", "off", "on"):
            switch = word
        elif isinstance(part, Formula) and switch == "on":
            known = len(joiner.found)
            joiner.add(part.tokens, part.text.source, part.text.offsets[0], _layout(part))
            new = joiner.found[known:]
            for derivation in new:
                _mark_hedged(derivation, part)
            _add_condition(new, part)
            if new and items and isinstance(items[-1], WrittenChain):
                _add_graph(items[-1], part.before, new[0])
            items += new
        elif isinstance(part, Formula):
            joiner.interrupt()
            switch = "on" if switch == "skip" and (part.is_display or "=" in part.text.text) else switch
        elif isinstance(part, Heading):
            sections += [[]] if part.level <= EXERCISE and part.level != FRAME else []
            sections[-1].append(part)
        elif switch == "off":
            continue
        elif isinstance(part, TextTable):
            items.append(TableNumbers(list(entries(part))))
        elif isinstance(part, Prose):
            items += _stated_in_words(part.text)
        else:
            items.append(part)
    joiner.finish()
    return [Division(items, Usage(side.tree for side in _parsed(items))) for items in sections], count


def _parsed(items: Iterable[Item]) -> list[Written]:
    found: list[Written] = []
    mentioned: dict[tuple[object, ...], Side] = {}
    for item in items:
        if isinstance(item, TableNumbers):
            found += (term for term, _ in item.entries)
        elif isinstance(item, WrittenChain) and (len(item.sides) > 1 or len(item.sides[0].lexemes) > 2):
            first = item.sides[0]
            # A formula that states nothing only shows how names are used, and a third of them are repeats.
            if len(item.sides) == 1 and not may_state(first.lexemes):
                earlier = mentioned.setdefault(tuple(map(_SPELLING, first.lexemes)), first)
                if earlier is not first:
                    first.tree = earlier.tree
                    continue
            for side in item.sides:
                side.parse(side is item.sides[0], is_document=True)
                found += [Written(side.tree, side.source)] if side.tree else []
    return found
