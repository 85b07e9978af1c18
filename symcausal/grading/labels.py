"""The opening of a line, and the number that it may give a question, as in "2." or "Problem 2"."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from symcausal.expr.names import fold
from symcausal.grading.lines import TextLine
from symcausal.grading.parts import ANSWER_WORDS, TITLE_WORDS

FILLERS = {*"to for my the no number nr".split(), *TITLE_WORDS}

_WORD = re.compile(r"(?<![\\a-zA-Z])[^\W\d_]+|[0-9]+")
_LAYOUT = re.compile(
    r"\\(?:[vh]space\*?\{[^{}]*\}|(?:(?:small|med|big)skip|noindent|par|(?:new|clear)page|[lL]arge)\b)"
)
_BOLD = re.compile(r"\s*(?:(\*\*|__).*?(?:\1|$)|(?:\\(?:textbf|underline)|\{\s*\\bf)[^}]*)")
_BEFORE_LABEL = re.compile(r"(?:[\s#*_(\[{]|\\(?:text(?:bf|it|sc)|emph|underline|bf|bfseries)\b)*")
_AFTER_LABEL = re.compile(r"[*_}]*(?:(?P<sign>[.):\]])[.):\]*_}]*|(?P<loose> +[-–—] +| +(?=[\w$\\{])|\s*$))")
_PREFIXED = re.compile(rf"{_BEFORE_LABEL.pattern}(?:[AP]|Ans ?)[0-9]+[.):]")
_SENTENCE = re.compile(r"[ '’][a-z]")
_DOTTED = re.compile(r"[0-9]+(?:\.[0-9]+)+")
_ROMAN = {name: str(at) for at, name in enumerate("i ii iii iv v vi vii viii ix x xi xii".split(), 1)}
_MARKUP = " \t*_`{}[]#>=-"
_OPENING = 200  # characters of a line in which its title is sought


class Opening(NamedTuple):
    """The first words of a line."""

    line: TextLine
    text: str  # with blanks for LaTeX's spacing
    matches: list[re.Match[str]]
    words: list[str]
    lead: int  # how many are fillers, such as "Answer to question"
    marked: int  # the characters that are a heading or in bold type

    @property
    def has_keyword(self) -> bool:
        return not TITLE_WORDS.isdisjoint(self.words[: self.lead])

    def gap(self, position: int) -> str:
        """What stands between a word and the one before it."""
        return self.text[self.matches[position - 1].end() : self.matches[position].start()]

    def is_a_value(self, position: int) -> bool:
        """Whether what looks like a question's number is mathematics, as in "Answer: 2" or "Q = 1.5"."""
        word = self.matches[position]
        before, after = self.text[: word.start()].lower(), self.text[word.end() :]
        is_answer = before.strip(_MARKUP + ":").endswith(ANSWER_WORDS) and after[:1] != ":"
        is_cut = after[:1] in ("/", "%") or (after[:1] in (".", ",") and after[1:2].isdigit())
        is_letter = word[0].isalpha() and after.strip(_MARKUP)[:1] not in ("", ":", ".", ")", ",", "(")
        return "=" in before.strip("= ") + before[-2:] or is_answer or is_letter or (is_cut and ":" in before)


class Label(NamedTuple):
    question: int | None  # None if the assignment has no such question
    end: int  # where the answer starts on this line
    number: int = 0
    has_keyword: bool = False
    style: tuple[object, ...] = ()  # the same for the labels of one list
    is_loose: bool = False  # it may be something else: "1 - p", "A1:", "Problem 1 has ..."
    is_step: bool = False  # "2. = ..."


def key_of(name: str) -> str:
    """The same for "Back-door" and "backdoor", and for "q1" and "1"."""
    words = [fold(word) for word in _WORD.findall(name)]
    return "".join(words[1:] if words[1:] and words[0] in TITLE_WORDS else words)


def opening_of(line: TextLine) -> Opening | None:
    """None for a line that can't be a title."""
    text = _LAYOUT.sub(lambda found: " " * len(found[0]), line.text.text)
    matches = list(_WORD.finditer(text, 0, _OPENING))
    if not matches or text.lstrip()[0] in "=≈+" or (line.formulas and line.formulas[0].is_display):
        return None
    words = [fold(match[0]) for match in matches]
    lead = next((at for at, word in enumerate(words) if word not in FILLERS), len(words))
    bold = _BOLD.match(text)
    return Opening(
        line, text, matches, words, lead, len(text) if line.is_heading else bold.end() if bold else 0
    )


def is_counter(word: str) -> bool:
    return word.isdecimal() or len(word) == 1 or word in _ROMAN


def label_of(opening: Opening, keys: Sequence[str]) -> Label | None:
    line, text, matches, words, lead, marked = opening
    has_prefix = bool(_PREFIXED.match(text))
    lead += has_prefix
    if lead == len(words) or not is_counter(words[lead]):
        return None
    word, (start, stop) = words[lead], matches[lead].span()
    is_roman = word in _ROMAN and (len(word) > 1 or question_numbered(word, keys) is None)
    number = _ROMAN[word] if is_roman else word
    if (dotted := _DOTTED.match(text, start)) and key_of(dotted[0]) in keys:
        number, stop = key_of(dotted[0]), dotted.end()
    elif dotted:  # a part of a question, or an exercise of a book
        label = Label(question_numbered(number, keys), dotted.end(), _count(number), is_loose=True)
        return label if opening.has_keyword and not opening.is_a_value(lead) else None
    question = question_numbered(number, keys)
    if opening.has_keyword:
        is_label = number.isdecimal() and not opening.is_a_value(lead)
        is_subject = not marked and bool(_SENTENCE.match(text, stop))
        return Label(question, stop, _count(number), True, is_loose=is_subject) if is_label else None
    after = _AFTER_LABEL.match(text, stop)
    if not after or not (has_prefix or _BEFORE_LABEL.fullmatch(text, 0, start)):
        return None
    if word.isalpha() and after["sign"] in (None, ":") and not line.is_heading:
        return None  # "A is a cause", "B: a collider"
    kind = "roman" if is_roman else "digit" if word.isdecimal() else "letter"
    return Label(
        question,
        after.end(),
        _count(number),
        style=(kind, text[:start], after["sign"], line.level),
        is_loose=has_prefix or not (after["sign"] or marked or dotted),
        is_step=text[after.end() :].lstrip(" $&").startswith(("=", "≈")),
    )


def _count(number: str) -> int:
    return int(number[:3]) if number.isdecimal() else ord(number[0]) - ord("a") + 1


def question_numbered(number: str, keys: Sequence[str]) -> int | None:
    """The question that "2" or "b" means: by its position, unless the names are numbers themselves."""
    if number in keys:
        return keys.index(number)
    position = _count(number) - 1
    return position if 0 <= position < len(keys) and not any(key[:1].isdigit() for key in keys) else None
