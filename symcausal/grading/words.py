"""An answer's sentences, cut into clauses of words, variables, terms and signs."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from symcausal.base.allowance import charge
from symcausal.base.errors import InputError, Place
from symcausal.base.source import Excerpt, excerpt
from symcausal.expr.names import Names
from symcausal.grading.lines import DECLARATION, TextLine, respelled
from symcausal.syntax.heads import starts_term
from symcausal.syntax.lexemes import Lexeme, closer_of
from symcausal.syntax.lexer import lex_text

NEGATIONS = {*"not no never cannot neither nor non without".split()}

_PASSING_WORK = 0.25  # of going over a word once more, in the units of the allowance
_TEXT_COMMANDS = "textbf textit textrm textsf texttt textsc text emph mbox boxed fbox noindent".split()
_MARKUP = (*(f"\\{name}" for name in _TEXT_COMMANDS), "**", "`", "$", r"\(", r"\)", r"\\", "&", '"')
_CONJUNCTIONS = {
    *"but however although though whereas while because since so hence therefore thus yet as which ;".split()
}
_SUPPOSING = {*"whether would were suppose determine decide".split()}
_LABELS = {*"answer solution final conclusion verdict so the my is : - , * { i think".split()}
_ASKING = {*"is are does do can".split()}


class Word(NamedTuple):
    """`kind` is a lexeme's type, or TERM. The text of a word is in small letters."""

    text: str
    kind: str
    lexemes: Sequence[Lexeme]
    line: Excerpt  # as it was lexed
    origin: TextLine
    variable: str | None = None

    @property
    def place(self) -> Place:
        return self.origin.text.stripped().place()


Clause = Sequence[Word]


def text_of(words: Clause) -> Excerpt:
    """The words as they were written, as far as they are on the first one's line."""
    last = [word for word in words if word.line is words[0].line][-1]
    return words[0].line.part(words[0].lexemes[0].start, last.lexemes[-1].end)


def onward(words: Clause, start: int) -> Iterator[Word]:
    """The words from `start` on. A slice at each word of a long clause would take quadratic time."""
    for at in range(start, len(words)):
        charge(_PASSING_WORK)
        yield words[at]


def is_negation(word: Word) -> bool:
    return word.text in NEGATIONS or word.text.endswith("n't")


def after_labels(clause: Clause) -> Clause:
    """The clause without an opening such as "So the answer is"."""
    labels = takewhile(lambda word: word.text in _LABELS or word.kind in ("SUP", "BEGIN", "CLOSE"), clause)
    return clause[len(list(labels)) :]


def clauses_of(lines: Sequence[TextLine], names: Names, with_comments: bool) -> list[Clause]:
    """What the student asserts. A question, such as the one that was set, asserts nothing."""
    sentences: list[list[Word]] = [[]]
    for line in lines:
        words = list(words_of(line, names, with_comments))
        if not (words and sentences[-1] and _goes_on(sentences[-1][-1], words[0])):
            sentences.append([])
        for word in words:
            if word.text == "?":
                sentences[-1].clear()
            elif word.text in (".", "!"):
                sentences.append([])
            else:
                sentences[-1].append(word)
    return [
        clause
        for sentence in sentences
        if sentence and not (sentence[0].text in _ASKING and sentence[1:] and sentence[1].variable)
        for clause in _clauses(sentence)
        if clause and _SUPPOSING.isdisjoint(word.text for word in clause)
    ]


def _goes_on(last: Word, first: Word) -> bool:
    """Whether a line break is only the wrapping of a sentence."""
    is_open = last.text in ("not", "and", "given", "of", "on", "for", "are", "is", "from", "to", "the", ",")
    is_small = text_of([first]).text[:1].islower() and first.text not in ("yes", "no", "true", "false", "not")
    return is_open or (is_small and first.kind != "TERM" and not last.origin.is_heading)


def _clauses(sentence: Sequence[Word]) -> Iterator[Clause]:
    start = 0
    for at, word in enumerate(sentence):
        before = sentence[at - 1] if at else word
        is_new = word.text == "and" and before.text == "," and not (at > 1 and _is_in_a_list(sentence, at))
        if word.text in _CONJUNCTIONS and not (before.text in ("is", "are") and word.text != "because"):
            yield sentence[start:at]
            start = at + 1
        elif is_new or (word.text == "not" and before.text in (",", "and") and at > 2):
            yield sentence[start:at]
            start = at + is_new
    yield sentence[start:]


def _is_in_a_list(sentence: Sequence[Word], at: int) -> bool:
    """Whether ", and" ends a list such as A, B, and C."""
    return bool(sentence[at - 2].variable and sentence[at - 3].text == ",")


def words_of(line: TextLine, names: Names, with_comments: bool) -> Iterator[Word]:
    text = "" if DECLARATION.match(line.text.text) else line.expanded()
    if line.is_typed:
        text = text.replace("#", " ") if with_comments else text.partition("#")[0]
    text = respelled(excerpt(text)).text.replace("_|/|_", "not _||_")
    for markup in (*_MARKUP, *["~"] * (not line.is_typed or "~(" not in text)):
        text = text.replace(markup, " ")
    lexed, lexemes = excerpt(text.replace("’", "'").replace("n't", " not").replace("{}", " ∅ ")), []
    with suppress(InputError):
        lexemes = lex_text(lexed)
    has_capitals = any(lexeme.text in names.variables for lexeme in lexemes)
    at = 0
    while at < len(lexemes):
        end = _end_of_word(lexemes, at)
        first, spelling = lexemes[at], "".join(lexeme.text for lexeme in lexemes[at:end])
        kind = "TERM" if starts_term(lexemes, at) else first.type
        variable = None
        if kind == "NAME" and (spelling in names.variables or len(spelling) > 1 or not has_capitals):
            variable = None if names.has_twin(spelling) else names.find(spelling)
        variable = spelling if spelling in names.variables else variable
        yield Word(
            "not" if first.type == "NOT" else spelling.lower(), kind, lexemes[at:end], lexed, line, variable
        )
        at = end


def _end_of_word(lexemes: Sequence[Lexeme], at: int) -> int:
    """A term is one word, and so are `Z_{1}`, "it's" and "d-separated"."""
    end = at + 1
    if starts_term(lexemes, at):
        opener = next((at for at in range(end, len(lexemes)) if lexemes[at].type == "OPEN"), at)
        return closer_of(lexemes, opener) + 1
    while lexemes[at].type == "NAME" and end + 1 < len(lexemes):
        sign, following = lexemes[end : end + 2]
        is_joined = (
            sign.text in ("-", "'") and following.type == "NAME" and not (sign.space or following.space)
        )
        if not (is_joined or (sign.type == "SUB" and following.type != "PERP")):
            break
        end = closer_of(lexemes, end + 1) + 1
    return end


def variables_from(words: Iterable[Word], joiners: Sequence[str] = (",", "and")) -> list[Word]:
    """The list of variables that the words start with, with all that stands between them."""
    found: list[Word] = []
    for word in words:
        is_bracket = word.kind in ("OPEN", "CLOSE", "BEGIN", "END") or word.text in ("both", "the", "set")
        is_next = word.variable and not (found and found[-1].variable)
        if not (is_next or is_bracket or (found and word.text in joiners)):
            break
        found.append(word)
    while found and not found[-1].variable:
        found.pop()
    return found


def names_of(words: Iterable[Word]) -> frozenset[str]:
    return frozenset(word.variable for word in words if word.variable)
