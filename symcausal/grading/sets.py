"""The sets of variables that an answer puts forward."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from symcausal.grading.plain import is_plain, plainness
from symcausal.grading.words import (
    Clause,
    Word,
    after_labels,
    is_negation,
    names_of,
    onward,
    text_of,
    variables_from,
)

_AGAINST = {"invalid", "fails", "bias", "opens", "leaves", "insufficient"}
_ADJUSTING = ("adjust", "control", "condition")
_NEEDING = {"need", "needed", "necessary", "required"}
_ENOUGH = {"valid", "sufficient", "suffices", "enough"}


class SaidSet(NamedTuple):
    members: frozenset[str] | None  # None says that there is no such set
    word: Word
    is_answer: bool  # and not only a part of an argument
    is_plain: bool = True


def braced_sets(clause: Clause) -> Iterator[SaidSet]:
    has_set = any(word.text == "set" for word in clause)
    for at, word in enumerate(clause):
        if word.text == "∅" or (word.text == "empty" and has_set):
            yield SaidSet(frozenset(), word, True)
        elif text_of([word]).text.endswith("{"):
            inside = list(takewhile(_is_in_list, onward(clause, at + 1)))
            is_list = all(
                each.kind in ("CLOSE", "END") for each in clause[at + 1 + len(inside) : at + 2 + len(inside)]
            )
            if is_list and (inside or word.kind == "OPEN"):
                yield SaidSet(names_of(inside), word, True)


def _is_in_list(word: Word) -> bool:
    return bool(word.variable) or word.text in (",", "and")


def sets_said(clauses: Sequence[Clause]) -> list[SaidSet]:
    """The sets that are put forward as ones to adjust for."""
    found = [said for clause in clauses if (words := after_labels(clause)) for said in _sets_in(words)]
    items = [said for said in found if _is_item(said)]
    if items[1:]:  # a variable to each item of a list
        whole = items[0]._replace(members=frozenset().union(*(said.members or () for said in items)))
        found = [whole, *(said for said in found if not _is_item(said))]
    return [said for said in found if said.is_answer] or found


def _is_item(said: SaidSet) -> bool:
    text = said.word.origin.text.text.strip()
    return bool(said.word.variable) and text.removeprefix(r"\item").strip("-*•$` ").isalnum()


def _sets_in(clause: Clause) -> Iterator[SaidSet]:
    texts, braced = {word.text for word in clause}, list(braced_sets(clause))
    is_denied = any(map(is_negation, clause)) or bool(_AGAINST & texts)
    if not braced and ("no" in texts or not (is_denied and names_of(clause))):
        is_about_it = (
            texts == {"none"} or {"no", "set"} <= texts or any(text.startswith(_ADJUSTING) for text in texts)
        )
        is_said = is_about_it and is_plain(clause, clause[0])
        if "nothing" in texts or (is_denied and _NEEDING & texts):
            yield SaidSet(frozenset(), clause[0], True, is_said)
        elif "none" in texts or (is_denied and {"set", "sets", "exists"} & texts):
            yield SaidSet(None, clause[0], True, is_said)
    if not is_denied and (offered := braced or list(_listed(clause))):
        is_plain_at = plainness(clause)
        yield from (each._replace(is_plain=is_plain_at(each.word)) for each in offered)


def _listed(clause: Clause) -> Iterator[SaidSet]:
    """Variables with no braces: by themselves, before "is sufficient", or after "adjust for"."""
    opening = variables_from(clause)
    rest = [word for word in clause[len(opening) :] if word.kind != "CLOSE"]
    if opening and (not rest or any(word.text in _ENOUGH for word in rest)):
        yield SaidSet(names_of(opening), clause[0], True)
    for at, (word, following) in enumerate(pairwise(clause)):
        is_cue = word.text == "set" or word.text.startswith(_ADJUSTING)
        if is_cue and following.text in ("for", "on", "is", ":", "="):
            start = at + 2 + len([*takewhile(lambda each: each.text == ":", onward(clause, at + 2))])
            members = variables_from(onward(clause, start))
            end = start + len(members)
            is_effect = any(each.text in ("on", "->") for each in clause[end : end + 1])  # for X on Y
            if members and not is_effect:
                yield SaidSet(names_of(members), word, not word.text.endswith("ing"))
