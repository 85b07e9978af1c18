"""The numbers that an answer gives in its sentences, or by themselves."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

from symcausal.base.errors import InputError
from symcausal.base.source import excerpt
from symcausal.grading.words import Clause, Word, after_labels, is_negation, text_of
from symcausal.numeric.calculation import exact_value
from symcausal.read.problem import Problem

_OFFERING = {*"answer or either maybe perhaps possibly between".split()}
_CUES = {*"get gives obtain yields equals about approximately roughly probability result :".split()}
_NUMERIC = {*"NUMBER TIMES SIGN POSTFIX FRACTION OPEN CLOSE BEGIN END COMMA".split()}
_UNITS = ("point", "pt", "mark", "sig", "dec", "digit")


class SaidNumber(NamedTuple):
    value: Fraction
    word: Word
    is_answer: bool  # it stands alone, after "answer", or beside "or"
    is_cued: bool  # it follows "is", a sign, or the like


def numbers_said(clauses: Sequence[Clause], problem: Problem) -> list[SaidNumber]:
    """The numbers that belong to no chain that starts from a term or a variable, and aren't denied."""
    affirmed = (clause for clause in clauses if not any(map(is_negation, clause)))
    return [number for clause in affirmed for number in _numbers_in(clause, problem)]


def _numbers_in(clause: Clause, problem: Problem) -> Iterator[SaidNumber]:
    runs = [list(run) for _, run in groupby(clause, lambda word: word.kind in _NUMERIC)]
    is_in_chain = False
    for before, run, after in zip([[], *runs], runs, [*runs[1:], []], strict=False):
        if run[0].kind not in _NUMERIC:
            subject = next((word for word in reversed(run) if not _is_link(word)), None)
            has_subject = subject.kind == "TERM" or subject.variable if subject else is_in_chain or not before
            is_in_chain = _is_link(run[-1]) and bool(has_subject)
            continue
        if is_in_chain or (
            after and (after[0].kind in ("RELATION", "TERM") or after[0].text.startswith(_UNITS))
        ):
            continue
        is_alone = not after and not after_labels(before)
        is_answer = is_alone or any(word.text in _OFFERING for word in (*before, *after[:1]))
        is_cued = is_answer or any(_is_link(word) or word.text in _CUES for word in before[-3:])
        scale = 100 if after and after[0].text == "percent" else 1
        for part in _numerals(run):
            is_label = scale == len(part) == 1 and part[0].text.isdecimal()  # such as the 2 of "rule 2"
            is_result = not is_label or is_answer or (before and before[-1].text == "is")
            if is_result and (value := _value(part, problem)) is not None:
                yield SaidNumber(value / scale, part[0], is_answer, is_cued)


def _is_link(word: Word) -> bool:
    return word.kind == "RELATION" or word.text == "is"


def _numerals(run: Clause) -> Iterator[Clause]:
    """A number that follows another with no sign between, in brackets or not, stands by itself."""
    start = 0
    for at, word in enumerate(run):
        is_apart = at and run[at - 1].kind in ("NUMBER", "POSTFIX") and word.kind in ("OPEN", "NUMBER")
        if word.kind == "COMMA" or (is_apart and word.lexemes[0].space):
            yield run[start:at]
            start = at + (word.kind == "COMMA")
    yield run[start:]


def _value(words: Clause, problem: Problem) -> Fraction | None:
    with suppress(InputError):
        text = text_of(words).text if words else ""
        if any(map(str.isdigit, text)):
            whole = text.strip("( )") if text.count("(") != text.count(")") else text
            return exact_value(problem.expressions(excerpt(_unboxed(whole.strip("* "))))[0][0])
    return None


def _unboxed(text: str) -> str:
    """Without the braces that a box or bold type leaves around a number, or after its label."""
    text = text.lstrip("} ")
    return text if "\\" in text else text.strip("{} ")
