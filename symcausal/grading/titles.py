"""Which question each line of a submission answers."""

import re
from bisect import bisect
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from symcausal.base.source import excerpt
from symcausal.formats.documents.parts import EXERCISE, ITEM
from symcausal.grading.labels import (
    FILLERS,
    Opening,
    is_counter,
    key_of,
    label_of,
    opening_of,
    question_numbered,
)
from symcausal.grading.lines import TextLine
from symcausal.grading.numbering import Labels, numbering, worded_labels
from symcausal.grading.parts import ANSWER_WORDS, TITLE_WORDS, parts_in
from symcausal.read.assignment import POINTS

_LATER_LABEL = re.compile(r"\s\(?([0-9]+)[.)]\s")  # the second of "1) no  2) yes"
_SHORT_TITLE = 4  # words after the name, past which an unmarked line is a sentence
_LIKENESS = 0.8  # of a misspelt name


class Strength(IntEnum):
    """Of a question's titles only the strongest count, since its name may also be an ordinary word."""

    LIKELY = 1  # "## The back-door criterion", "Question 2", "backdoor: ..."
    ALONE = 2  # "backdoor"
    MARKED = 3  # "**Back-door.**"
    SURE = 4  # "question backdoor", "## backdoor"


class TitleLine(NamedTuple):
    question: int | None  # None if the assignment has no such question
    strength: Strength
    end: int  # where the answer starts on this line
    rival: int | None = None  # another question, whose name or number the line has too


Titles = dict[int, TitleLine]  # by the position of the line


class Divided(NamedTuple):
    """For each question, each stretch of lines that answers it; and the lines that answer none."""

    answers: list[list[list[TextLine]]]
    stray: list[TextLine]  # before any title
    unasked: list[TextLine]  # under a title that is no question's
    disputed: dict[int, TextLine]  # by question, a title that is both its and another's
    untitled: list[TextLine]  # headings and items that may open an answer, but don't say whose


def divide(files: Sequence[tuple[str, list[TextLine]]], names: Sequence[str], in_folder: bool) -> Divided:
    """In a student's folder, a file's name may be its title. `files` pairs that name with its lines."""
    keys = list(map(key_of, names))
    found = Divided([[] for _ in names], [], [], {}, [])
    for stem, lines in files:
        named = _question_of_file(stem, keys) if in_folder else None
        titles = _titles(lines, keys, named is not None)
        if len(names) == 1 and not any(title.question == 0 for title in titles.values()):
            found.answers[0].append(lines)
            continue
        current: list[TextLine] = found.stray
        if len(names) == 1 or named is not None:
            found.answers[named or 0].append(current := [])
        level: int | None = None  # of the latest title
        for position, line in enumerate(lines):
            if title := titles.get(position):
                is_in_item = position and lines[position - 1].level == ITEM
                level = ITEM if is_in_item else line.level
                current = found.unasked if title.question is None else []
                if title.question is not None:
                    found.answers[title.question].append(current)
                    if title.rival is not None:
                        found.disputed.update({title.question: line, title.rival: line})
                line = line._replace(text=line.text.part(title.end).replaced(POINTS, ""), level=EXERCISE)
            elif line.level is not None and position + 1 not in titles:
                is_peer = line.level in (EXERCISE, ITEM) if current is found.stray else line.level == level
                found.untitled.extend([line] * is_peer)
            current.append(line)
    return found


def numbered_lines(names: Sequence[str], lines: Iterable[TextLine]) -> dict[int | None, TextLine]:
    """By question, the first line with its number. That may be its answer though it wasn't taken for one."""
    keys = list(map(key_of, names))
    found: dict[int | None, TextLine] = {}
    for line in lines:
        if (opening := opening_of(line)) and (label := label_of(opening, keys)) and not label.is_step:
            later = (question_numbered(each, keys) for each in _LATER_LABEL.findall(opening.text, label.end))
            for question in (label.question, *later):
                found.setdefault(question, line)
    return found


def _question_of_file(stem: str, keys: Sequence[str]) -> int | None:
    opening = opening_of(TextLine(excerpt(stem), level=1))
    title = opening and (_named(opening, keys) or label_of(opening, keys))
    return title.question if title else None


def _titles(lines: Sequence[TextLine], keys: Sequence[str], is_under_title: bool) -> Titles:
    named: Titles = {}
    labels: Labels = {}
    for at, opening in enumerate(map(opening_of, lines)):
        title, label = opening and _named(opening, keys), opening and label_of(opening, keys)
        if title and not (label and title.question is None):
            named[at] = title
        if label and not (title and title.question is not None and _is_short(keys[title.question])):
            labels[at] = label
    worded = {
        at: TitleLine(label.question, Strength.LIKELY, label.end)
        for at, label in worded_labels(labels).items()
    }
    others = {at for at, title in (worded | named).items() if title.question is not None}
    parts = {
        at: TitleLine(None if key is None else keys.index(key), Strength.SURE, end)
        for at, (key, end) in parts_in(lines, keys, others).items()
    }
    for at in parts:
        for each in (named, labels, worded):
            each.pop(at, None)
    numbers = numbering(lines, labels, len(keys))
    numbered = _by_numbers(lines, numbers, named, len(keys), is_under_title)
    return (numbered or _strongest(lines, dict(sorted((worded | named).items())))) | parts


def _by_numbers(
    lines: Sequence[TextLine], numbers: Labels, named: Titles, count: int, is_under_title: bool
) -> Titles:
    """The titles of a file whose answers are numbered. Empty if it goes by the questions' names instead."""
    found, others = _with_names(lines, numbers, named)
    if not found:
        return {}
    starts, covered = sorted(found), {title.question for title in found.values()}
    is_worded = any(label.has_keyword and label.question is not None for label in numbers.values())
    above = [title for at, title in others.items() if at < starts[0] and title.question is not None]
    # Numbers under a title are its steps, unless it is the whole file's, as "# Homework on Bayes" may be.
    is_whole = covered >= set(range(count)) and not any(title.end for title in above)
    if any(title.strength > Strength.LIKELY for title in above) or (
        (above or is_under_title) and not (is_worded or is_whole)
    ):
        return {}
    kept: Titles = {}
    overruled = set()
    for at, title in others.items():
        start = starts[max(0, bisect(starts, at) - 1)]
        if title.question is None or title.question not in covered:
            is_opening = start < at and _opens(lines, start, found[start].end, at)
            kept |= {} if is_opening and title.strength == Strength.LIKELY else {at: title}
        elif title.question != found[start].question:
            is_below = is_worded and not (
                title.strength == Strength.SURE and (lines[at].level or 0) <= (lines[start].level or ITEM)
            )
            if title.strength > Strength.LIKELY and not is_below:
                return {}
            if title.strength > Strength.LIKELY:
                found[start] = found[start]._replace(rival=title.question)
            overruled.add(title.question)
    is_outnumbered = overruled and len(overruled | {each.question for each in kept.values()}) >= len(found)
    return {} if is_outnumbered and not is_worded else _strongest(lines, kept) | found


def _with_names(lines: Sequence[TextLine], numbers: Labels, named: Titles) -> tuple[Titles, Titles]:
    """The numbered titles, and the other lines with a name.

    A name beside a number outweighs it, unless two numbers would then be one question's.
    """
    others = dict(named)
    beside: Titles = {}
    for at, label in numbers.items():
        if at in others:
            beside[at] = others.pop(at)
        elif lines[at].level == ITEM and at + 1 in others and at + 1 not in numbers:
            beside[at] = others[at + 1]._replace(end=label.end)
    pairs = {(label.number, beside.get(at, label).question) for at, label in numbers.items()}
    questions = [question for _, question in pairs if question is not None]
    names_count = len(set(questions)) == len(questions)
    found: Titles = {}
    for at, label in numbers.items():
        found[at] = TitleLine(label.question, Strength.LIKELY, label.end)
        if (title := beside.get(at)) is None or title.question is None:
            continue
        if title.question == label.question:
            found[at] = title._replace(end=max(title.end, label.end))
        elif names_count or label.question is None or _is_only_a_title(lines[at], title):
            rival = label.question if label.question not in questions else None
            found[at] = title._replace(end=max(title.end, label.end), rival=rival)
        else:
            found[at] = found[at]._replace(rival=title.question)
    return found, others


def _is_only_a_title(line: TextLine, title: TitleLine) -> bool:
    return title.strength == Strength.SURE and not _has_words(line.text.text[title.end :])


def _opens(lines: Sequence[TextLine], start: int, end: int, at: int) -> bool:
    """Whether a line is the first of the answer whose title ends at `end` of the line `start`."""
    between = (lines[each].text.text for each in range(at - 1, start, -1))
    return not (any(map(_has_words, between)) or _has_words(lines[start].text.text[end:]))


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def _strongest(lines: Sequence[TextLine], found: Titles) -> Titles:
    def rank(title: TitleLine) -> Strength:
        return min(title.strength, Strength.MARKED)

    best: dict[int | None, Strength] = {}
    for title in found.values():
        best[title.question] = max(rank(title), best.get(title.question, Strength.LIKELY))
    named = {at: title for at, title in found.items() if rank(title) == best[title.question]}
    for (above, sure), (at, title) in pairwise(list(named.items())):
        if rank(sure) == Strength.MARKED > rank(title) and _is_inside(lines, above, at, title):
            del named[at]
    return named


def _is_inside(lines: Sequence[TextLine], above: int, at: int, title: TitleLine) -> bool:
    """Whether a line that names a question, as in "# by Bayes' rule", only belongs to the answer above."""
    outer, inner = lines[above].level, lines[at].level
    following = next((text for line in lines[at + 1 : at + 4] if (text := line.text.text.strip())), "")
    is_mention = not title.end and (outer is None or (inner or 0) > outer)
    return is_mention or (following.startswith("=") and not lines[at].text.text[title.end :].count("("))


def _is_short(key: str) -> bool:
    """Whether a question's name is a number or a letter."""
    return key[:1].isdecimal() or len(key) == 1


def _named(opening: Opening, keys: Sequence[str]) -> TitleLine | None:
    """The title that a line is by a question's name. A name in the run of a sentence makes none."""
    line, text, matches, words, lead, marked = opening
    has_keyword = opening.has_keyword
    is_numbered = lead < len(words) and is_counter(words[lead])
    for start, end, question in _names_in(words, keys):
        while end < len(words) and words[end] in TITLE_WORDS and not opening.gap(end).strip():
            end += 1  # "the backdoor question"
        stop = matches[end - 1].end()
        is_marked = stop <= marked
        is_leading = all(word in FILLERS for word in words[lead + is_numbered : start])
        is_closed = end == len(words) or bool(opening.gap(end).strip(" \t-'’"))
        is_closed = is_closed or opening.gap(end).startswith(" -")
        if _is_short(keys[question]):
            is_heading = line.is_heading and not start
            if not ((has_keyword and is_leading) or is_heading) or opening.is_a_value(start):
                continue
            if not has_keyword and end < len(words):  # as likely a step's number
                return TitleLine(question, Strength.LIKELY, stop)
        elif not is_leading:
            return TitleLine(question, Strength.LIKELY, 0) if is_marked else None
        elif is_numbered and start > lead and not (is_closed or is_marked):
            return None  # "Q3: no back-door set exists"
        is_label = words[0] in ANSWER_WORDS and start == 1 and ":" in opening.gap(1)
        if is_label:  # "Answer: Bayes' rule gives ..."
            return TitleLine(question, Strength.LIKELY, stop) if end == len(words) else None
        if (has_keyword or is_marked) and (is_closed or (has_keyword and len(words) - end <= _SHORT_TITLE)):
            return TitleLine(
                question, Strength.SURE if has_keyword or line.is_heading else Strength.MARKED, stop
            )
        if is_closed or has_keyword or is_marked:
            return TitleLine(question, Strength.ALONE if end == len(words) else Strength.LIKELY, stop)
    is_brief = words[:lead] == ["question"] and 0 < len(words) - lead <= 2 and "?" not in text
    if is_brief and not (opening.is_a_value(lead) or words[lead].isdecimal()):
        near = get_close_matches("".join(words[lead:]), keys, 1, _LIKENESS)
        return TitleLine(keys.index(near[0]) if near else None, Strength.LIKELY, len(text))
    return None


def _names_in(words: Sequence[str], keys: Sequence[str]) -> list[tuple[int, int, int]]:
    """The stretches of words that spell a question's name: the first first, and then the longest."""
    found = []
    for start in range(len(words)):
        spelled, here = "", []
        for end in range(start + 1, len(words) + 1):
            spelled += words[end - 1]
            if not any(key.startswith(spelled) for key in keys):
                break
            here += [(start, end, keys.index(spelled))] if spelled in keys else []
        found += here[::-1]
    return found
