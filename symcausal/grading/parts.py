"""The titles of a question's lettered parts, such as 2a and 2b, which students write in two levels."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from symcausal.formats.documents.parts import ITEM
from symcausal.grading.lines import TextLine

# What may stand before a question's name or number. The first kind may also stand before a result.
ANSWER_WORDS = ("answer", "solution")
ASKING_WORDS = tuple("question questions q qn ques problem prob exercise ex task part".split())
TITLE_WORDS = frozenset(ANSWER_WORDS + ASKING_WORDS)

_MARKUP = r"(?:[\s#*_{\[]|\\(?:noindent|textbf|textit|emph|bf|item)\b)*"
_NUMBER = re.compile(
    rf"(?i){_MARKUP}(?:(?:(?P<keyword>{'|'.join(ASKING_WORDS)})|(?P<answer>{'|'.join(ANSWER_WORDS)}))[.\s]*)?"
    r"(?P<number>[0-9]+)(?![.,/]?[0-9]|\s*=)"
)
_LETTER = re.compile(
    rf"(?i)[.,:)*}}]*{_MARKUP}(?:part\s+\(?([a-z])\b\)?|\(([a-z])\)|([a-z])(?:\)|[.:](?!\w)|\s*$))[.:*}}\]]*"
)
_JOINED_LETTER = re.compile(r"([a-z])[*}]*\s+(?![\s=+*/-])")  # as in "2a {Z}"


class Part(NamedTuple):
    key: str | None  # None for the title above the parts
    end: int  # where the answer starts on this line


class _Whole(NamedTuple):
    """A line that may be the title above some parts."""

    at: int
    number: str
    end: int


def parts_in(lines: Sequence[TextLine], keys: Collection[str], others: Collection[int]) -> dict[int, Part]:
    """The lines that open a part or the question above it. `others` are those that open another question."""
    letters: dict[str, list[str]] = {}
    for key in sorted(key for key in keys if re.fullmatch("[0-9]+[a-z]", key)):
        letters.setdefault(key[:-1], []).append(key[-1])
    found: dict[int, Part] = {}
    whole, numbered, last = None, None, ""
    for at, line in enumerate(lines if letters else ()):
        text = line.text.text
        number = _NUMBER.match(text)
        if number and number["number"] in letters:
            here = _Whole(at, number["number"], number.end())
            letter = _LETTER.match(text, here.end) or _JOINED_LETTER.match(text, here.end)
            if letter and here.number + _of(letter) in keys:
                whole, numbered, last = here, None, _of(letter)
                found[at] = Part(here.number + last, letter.end())
            elif number["keyword"] or (line.is_heading and not text[here.end :].strip(" .:)")):
                whole, numbered, last = here, None, ""
                found[at] = Part(None, here.end)
                found.update(_items(lines, here, letters[here.number], others))
            elif line.is_heading or number["answer"] or text[here.end : here.end + 1] in (".", ")"):
                numbered = here  # as likely a step's number or a result, unless a part follows
        elif at in others or (number and number["keyword"]):
            whole, numbered = None, None
        elif letter := _LETTER.match(text):
            if whole and _of(letter) > last and _of(letter) in letters[whole.number]:
                last, numbered = _of(letter), None
                found[at] = Part(whole.number + last, letter.end())
            elif numbered and _of(letter) in letters[numbered.number]:
                whole, numbered, last = numbered, None, _of(letter)
                found[whole.at], found[at] = Part(None, whole.end), Part(whole.number + last, letter.end())
    return found


def _of(letter: re.Match[str]) -> str:
    return "".join(filter(None, letter.groups())).lower()


def _items(
    lines: Sequence[TextLine], whole: _Whole, letters: Sequence[str], others: Collection[int]
) -> Iterator[tuple[int, Part]]:
    """The items that LaTeX letters itself, if there is one for each part."""
    items = []
    for at in range(whole.at + 1, len(lines)):
        text, number = lines[at].text.text, _NUMBER.match(lines[at].text.text)
        if at in others or lines[at].is_heading or (number and number["keyword"]):
            break
        items += [at] * (lines[at].level == ITEM and text.strip() in (r"\item", r"\part"))
    if len(items) == len(letters):
        for at, letter in zip(items, letters, strict=True):
            yield at, Part(whole.number + letter, len(lines[at].text.text))
