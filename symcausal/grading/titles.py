"""Which question each line of a submission answers."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from symcausal.base.source import excerpt
from symcausal.expr.names import fold
from symcausal.formats.documents.parts import EXERCISE, ITEM
from symcausal.grading.lines import TextLine
from symcausal.grading.parts import ANSWER_WORDS, TITLE_WORDS, parts_in
from symcausal.read.assignment import POINTS

_WORD = re.compile(r"(?<![\\a-zA-Z])[^\W\d_]+|[0-9]+")
_LABEL = re.compile(
    r"(?i)[\s#*(]*([0-9]+(?:\.[0-9]+)+(?=[.):\s])|(?:[0-9]+|[ivx]+)(?=[.):]\**(?:\s|$)))(?![.):\s]*=)"
)
_ROMAN = {name: str(at) for at, name in enumerate("i ii iii iv v vi vii viii ix x xi xii".split(), 1)}
_FILLERS = {*"to for my the no number nr".split(), *TITLE_WORDS}
_MARKUP = " \t*_`{}[]#>=-"
_OPENING = 200  # characters of a line in which its title is sought
_SHORT_TITLE = 4  # words after the name, past which an unmarked line is a sentence
_LIKENESS = 0.8  # of a misspelt name


class Strength(IntEnum):
    """Of a question's titles only the strongest count, since its name may also be an ordinary word."""

    NUMBER = 0  # "2."
    LIKELY = 1  # "## The back-door criterion", "Question 2", "backdoor: ..."
    ALONE = 2  # "backdoor"
    SURE = 3  # "question backdoor", "## backdoor"


class TitleLine(NamedTuple):
    question: int | None  # None if the assignment has no such question
    strength: Strength
    end: int  # where the answer starts on this line


class Divided(NamedTuple):
    """For each question, each stretch of lines that answers it; and the lines that answer none."""

    answers: list[list[list[TextLine]]]
    stray: list[TextLine]  # before any title
    unasked: list[TextLine]  # under a title that is no question's


def divide(files: Sequence[tuple[str, list[TextLine]]], names: Sequence[str], in_folder: bool) -> Divided:
    """In a student's folder, a file's name may be its title. `files` pairs that name with its lines."""
    keys = list(map(_key, names))
    found = Divided([[] for _ in names], [], [])
    for stem, lines in files:
        titles = _titles(lines, keys)
        if len(names) == 1 and not any(title.question == 0 and title.strength for title in titles.values()):
            found.answers[0].append(lines)
            continue
        named = _title(TextLine(excerpt(stem), level=1), keys) if in_folder else None
        current: list[TextLine] = found.stray
        if len(names) == 1 or (named and named.question is not None):
            found.answers[(named and named.question) or 0].append(current := [])
        for position, line in enumerate(lines):
            if title := titles.get(position):
                current = found.unasked if title.question is None else []
                rest = line.text.part(title.end).replaced(POINTS, "")
                line = line._replace(text=rest, level=EXERCISE)
                if title.question is not None:
                    found.answers[title.question].append(current)
            current.append(line)
    return found


def numbered_like(question: int, names: Sequence[str], lines: Iterable[TextLine]) -> TextLine | None:
    """A line that opens with the question's number, and may be its answer though it wasn't taken for one."""
    keys = list(map(_key, names))
    for line in lines:
        if label := _LABEL.match(line.text.text):
            number = _ROMAN.get(label[1].lower(), label[1])
            key = _key(number)
            if key == keys[question] or (number.isdecimal() and _by_position(key, keys) == question):
                return line
    return None


def _key(name: str) -> str:
    """The same for "Back-door" and "backdoor", and for "q1" and "1"."""
    words = [fold(word) for word in _WORD.findall(name)]
    return "".join(words[1:] if words[1:] and words[0] in TITLE_WORDS else words)


def _titles(lines: Sequence[TextLine], keys: Sequence[str]) -> dict[int, TitleLine]:
    found = {at: title for at, line in enumerate(lines) if (title := _title(line, keys))}
    others = {at for at, title in found.items() if title.strength and title.question is not None}
    parts = {
        at: TitleLine(None if key is None else keys.index(key), Strength.SURE, end)
        for at, (key, end) in parts_in(lines, keys, others).items()
    }
    return _strongest(lines, keys, {at: title for at, title in found.items() if at not in parts}) | parts


def _strongest(
    lines: Sequence[TextLine], keys: Sequence[str], found: dict[int, TitleLine]
) -> dict[int, TitleLine]:
    best: dict[int | None, Strength] = {}
    for title in found.values():
        best[title.question] = max(title.strength, best.get(title.question, Strength.LIKELY))
    named = {at: title for at, title in found.items() if title.strength == best[title.question]}
    for (above, sure), (at, title) in pairwise(list(named.items())):
        if sure.strength == Strength.SURE > title.strength and _is_inside(lines, above, at, title):
            del named[at]
    if any(title.question is not None for title in named.values()) or len(keys) == 1:
        return named
    # Steps are numbered too, so numbers alone count only if they run through the questions once.
    numbered = {at: title for at, title in found.items() if title.strength == Strength.NUMBER}
    for choice in ({at: title for at, title in numbered.items() if lines[at].is_heading}, numbered):
        order = [-1 if title.question is None else title.question for title in choice.values()]
        if order and all(before < after for before, after in pairwise([-1, *order])):
            return choice
    for level in (EXERCISE, ITEM):  # LaTeX numbers these itself
        items = [at for at, line in enumerate(lines) if line.level == level and line.text.text[:1] == "\\"]
        if len(items) == len(keys):
            return {at: TitleLine(n, Strength.NUMBER, len(lines[at].text.text)) for n, at in enumerate(items)}
    return named


def _is_inside(lines: Sequence[TextLine], above: int, at: int, title: TitleLine) -> bool:
    """Whether a line that names a question, as in "# by Bayes' rule", only belongs to the answer above."""
    outer, inner = lines[above].level, lines[at].level
    following = next((text for line in lines[at + 1 : at + 4] if (text := line.text.text.strip())), "")
    is_mention = not title.end and (outer is None or (inner or 0) > outer)
    return is_mention or (following.startswith("=") and not lines[at].text.text[title.end :].count("("))


def _title(line: TextLine, keys: Sequence[str]) -> TitleLine | None:
    text = line.text.text
    matches = list(_WORD.finditer(text, 0, _OPENING))
    words = [fold(match[0]) for match in matches]
    if not words or text.lstrip()[0] in "=≈+" or (line.formulas and line.formulas[0].is_display):
        return None
    is_marked = line.is_heading or text.lstrip().startswith(("**", "__", r"\textbf", r"\noindent", r"{\bf"))
    lead = next((at for at, word in enumerate(words) if word not in _FILLERS), len(words))
    has_keyword = not TITLE_WORDS.isdisjoint(words[:lead])
    is_numbered = lead < len(words) and (words[lead].isdecimal() or len(words[lead]) == 1)
    for start, end, question in _names_in(words, keys):
        while end < len(words) and words[end] in TITLE_WORDS and not _gap(text, matches, end).strip():
            end += 1  # "the backdoor question"
        stop = matches[end - 1].end()
        is_leading = all(word in _FILLERS for word in words[lead + is_numbered : start])
        is_closed = end == len(words) or bool(_gap(text, matches, end).strip(" \t-'"))
        is_closed = is_closed or _gap(text, matches, end).startswith(" -")
        if keys[question][0].isdecimal() or len(keys[question]) == 1:
            is_heading = line.is_heading and not start
            if not ((has_keyword and is_leading) or is_heading) or _is_a_value(text, matches[start]):
                continue
            if not has_keyword and end < len(words):  # as likely a step's number
                return TitleLine(question, Strength.LIKELY, stop)
        elif not is_leading:
            return TitleLine(question, Strength.LIKELY, 0) if is_marked else None
        is_label = words[0] in ANSWER_WORDS and start == 1 and ":" in _gap(text, matches, 1)
        if is_label:  # "Answer: Bayes' rule gives ..."
            return TitleLine(question, Strength.LIKELY, stop) if end == len(words) else None
        if (has_keyword or is_marked) and (is_closed or (has_keyword and len(words) - end <= _SHORT_TITLE)):
            return TitleLine(question, Strength.SURE, stop)
        if is_closed or has_keyword or is_marked:
            return TitleLine(question, Strength.ALONE if end == len(words) else Strength.LIKELY, stop)
    if lead == len(words) or _is_a_value(text, matches[lead]):
        return None
    word, stop = words[lead], matches[lead].end()
    numbered = keys.index(word) if word in keys else _by_position(word, keys)
    if has_keyword and word.isdecimal():
        return TitleLine(numbered, Strength.LIKELY, stop)
    is_label = not text[: matches[0].start()].strip("(#*{") or is_marked
    if is_numbered and not lead and is_label and (line.is_heading or text[stop : stop + 1] in (".", ")")):
        return TitleLine(numbered, Strength.NUMBER, stop + 1)
    if words[:lead] == ["question"] and len(words) - lead <= 2 and "?" not in text:
        near = get_close_matches("".join(words[lead:]), keys, 1, _LIKENESS)
        return TitleLine(keys.index(near[0]) if near else None, Strength.LIKELY, len(text))
    return None


def _gap(text: str, matches: Sequence[re.Match[str]], position: int) -> str:
    """What stands between a word and the one before it."""
    return text[matches[position - 1].end() : matches[position].start()]


def _is_a_value(text: str, word: re.Match[str]) -> bool:
    """Whether what looks like a question's number is mathematics, as in "Answer: 2" or "Q = 1.5"."""
    before, after = text[: word.start()].lower(), text[word.end() :]
    is_answer = before.strip(_MARKUP + ":").endswith(ANSWER_WORDS) and after[:1] != ":"
    is_cut = after[:1] in ("/", "%") or (after[:1] in (".", ",") and after[1:2].isdigit())
    is_letter = word[0].isalpha() and after.strip(_MARKUP)[:1] not in ("", ":", ".", ")", ",", "(")
    return "=" in before.strip("= ") + before[-2:] or is_answer or is_letter or (is_cut and ":" in before)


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


def _by_position(word: str, keys: Sequence[str]) -> int | None:
    """The question that "2" or "b" means, unless the names are numbers themselves."""
    position = int(word[:3]) - 1 if word.isdecimal() else ord(word[0]) - ord("a") if len(word) == 1 else -1
    return position if 0 <= position < len(keys) and not any(key[:1].isdigit() for key in keys) else None
