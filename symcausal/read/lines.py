"""A worksheet's physical lines, joined into statements."""

import itertools
import re
from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from typing import cast

from lark import Token

from symcausal.base.errors import InputError
from symcausal.base.parsing import Node, parse
from symcausal.base.source import Excerpt
from symcausal.read.independence import in_words
from symcausal.rules.catalog import citations
from symcausal.syntax.heads import has_independence, has_term, outside_brackets, starts_term
from symcausal.syntax.lexemes import Lexeme, closer_of, depth_change
from symcausal.syntax.lexer import lex_text
from symcausal.syntax.numerals import PERCENT_OR_COMMENT
from symcausal.syntax.rows import ARROWS, ends_open, is_label, is_link, starts_open

_KEYWORDS = {
    "dag": "graph",
    "assumption": "assume",
    "assumptions": "assume",
    "constants": "constant",
    "functions": "function",
    "indices": "index",
}
_DASHED_REMARK = re.compile(r"(?<=[)\]}0-9])\s+(?:--+|//|[–—])(?: +(.+))?$")
_END_OF_PROOF = re.compile(r"(?i)(^|(?<=[)\]0-9]))\s*(q\.?e\.?d\.?|\\qed|[∎□■✓✔]|(?<!\S)done\.?)$")
_HEADING = re.compile(r"[^\W\d_]{2,}(?: [\w.'()-]+){0,5} ?[:.)]\s+")  # such as "Step 1: "
_NAMING = ("let", "constant", "function")
_WORD_STARTS = ("NAME", "TEXT", "NUMBER", "OPEN", "AND", "OR", "NOT", "POSTFIX", "UNKNOWN")


@dataclass
class Statement:
    """`keyword` is empty for a row of a chain, or a claim."""

    keyword: str
    text: Excerpt
    reason: Excerpt | None = None
    error: InputError | None = None
    is_mechanism: bool = False  # so that `Y = A + B` in a model is no definition
    percent: Lexeme | None = None  # after the text's last number, where it may also start a comment
    _lexed: tuple[Excerpt, list[Lexeme]] | None = field(default=None, repr=False)

    @property
    def lexemes(self) -> list[Lexeme]:
        if self._lexed is None or self._lexed[0] is not self.text:
            self._lexed = self.text, []
            try:
                self._lexed = self.text, lex_text(self.text)
            except InputError:
                self._lexed = self.text, [Lexeme("UNKNOWN", "", 0, 0)]  # reading it will say why
        return self._lexed[1]

    @property
    def formula(self) -> list[Lexeme]:
        """The lexemes to parse. Empty if lexing failed, so that lexing again says why."""
        if not (self.lexemes and self.lexemes[0].end):
            return []
        return [*self.lexemes, self.percent] if self.percent else self.lexemes

    @property
    def continues_chain(self) -> bool:
        return not self.keyword and bool(self.lexemes) and is_link(self.lexemes[0])

    @property
    def has_relation(self) -> bool:
        return any(is_link(lexeme) for _, lexeme in outside_brackets(self.lexemes))

    @property
    def is_independence(self) -> bool:
        found = in_words(self.text, lambda _: True)
        return has_independence(self.lexemes) or any(not start for start, _, _ in found)

    def cut(self, first: int, last: int) -> Excerpt:
        """The text of some of the lexemes."""
        start, end = (
            offset - self.text.offsets[0] for offset in (self.lexemes[first].start, self.lexemes[last].end)
        )
        return self.text.part(start, end)


def read_statements(whole: Excerpt, in_model: bool = False) -> list[Statement]:
    nodes = cast(list[Node], parse("worksheet", "worksheet", whole, "worksheet").children)
    lines = [_line(node, whole) for node in nodes]
    if "%" in whole.text:
        declared = {
            each.text
            for line in lines
            if line.keyword in _NAMING
            for each in line.lexemes
            if each.type == "NAME"
        }
        lines = [_without_comment(line, declared) for line in lines]
    lines = list(map(_without_remarks, lines))
    lines = [line for line in lines if line.keyword or line.text.text or line.reason]
    _mark_mechanisms([line for line in lines if not line.keyword], in_model)
    for above, line in zip([None, *lines], lines, strict=False):
        if not line.keyword and line.has_relation:
            _skip_labels(line, is_continued=bool(above and _carries_on(line, above)))
    statements: list[Statement] = []
    for position, line in enumerate(lines):
        last, below = statements[-1] if statements else None, lines[position + 1 : position + 2]
        is_graph = not line.keyword and _is_graph(line)
        if last and last.keyword == "graph" and _extends_graph(last, line, is_graph):
            start, end = (
                offset - whole.offsets[0] for offset in (last.text.offsets[0], line.text.offsets[-1])
            )
            last.text = whole.part(start, end)
        elif is_graph:
            statements.append(Statement("graph", line.text))
        elif last and not line.keyword and not line.text.text and last.reason is None:
            last.reason = line.reason
        elif last and _extends(last, line, lines[position - 1], below):
            last.text, last.reason = last.text.joined(line.text), line.reason or last.reason
            error = _doubtful_percent(last, last.percent) if last.percent else line.error
            last.percent, last.error = line.percent, last.error or error
        elif not _is_prose(line, last is None, bool(below and below[0].continues_chain)):
            statements.append(line)
    return statements


def _line(node: Node, whole: Excerpt) -> Statement:
    tokens = {token.type: token for token in cast(list[Token], node.children)}
    first = cast(Token, node.children[0])
    start = (first.end_pos if first.type == "KEYWORD" else first.start_pos) or 0
    text, reason = tokens.get("TEXT"), tokens.get("REASON")
    keyword = tokens["KEYWORD"].lower().replace(":", "").strip() if "KEYWORD" in tokens else ""
    return Statement(
        _KEYWORDS.get(keyword, keyword),
        whole.part(text.start_pos or 0, text.end_pos).stripped() if text else whole.part(start, start),
        _reason(whole.part(reason.start_pos or 0, reason.end_pos).stripped()) if reason else None,
    )


def _reason(text: Excerpt) -> Excerpt:
    """What follows `by`, in brackets or not."""
    if text.text[0] not in "([":
        return text.part(3)
    return text.part(4, len(text.text) - (text.text[-1] in ")]"))


def _mark_mechanisms(lines: Sequence[Statement], in_model: bool) -> None:
    named = [
        line
        for line in lines
        if len(line.lexemes) > 2 and not has_term(line.lexemes) and line.lexemes[0].type == "NAME"
    ]
    if named := [line for line in named if any(lexeme.type == "RELATION" for lexeme in line.lexemes[:6])]:
        from symcausal.formats.models.mechanism import mechanisms_among  # most worksheets have none

        firsts = [line.text.part(0, len(line.text.text.partition(";")[0])) for line in named]
        for line, is_mechanism in zip(named, mechanisms_among(firsts, in_model), strict=True):
            line.keyword, line.is_mechanism = "let" if is_mechanism else "", is_mechanism


def _is_graph(line: Statement) -> bool:
    has_arrow = any(lexeme.text in ARROWS for lexeme in line.lexemes)
    words = line.text.text.lower().split()
    is_missing = words[:1] == ["missing"] and words[-2:-1] == ["by"]
    is_role = len(words) > 1 and words[0] in ("latent", "selected")
    return (has_arrow or is_role or is_missing) and not has_term(line.lexemes)


def _is_prose(line: Statement, is_first: bool, starts_chain: bool) -> bool:
    """Whether a line is a title or a sentence.

    One that has a relation, or starts like an expression, never is.
    """
    lexemes = line.lexemes
    if line.keyword or starts_chain or not lexemes or line.has_relation or line.is_independence:
        return False
    words = [lexeme.type in ("NAME", "AND", "OR", "NOT") and not lexeme.font for lexeme in lexemes]
    if is_first and not has_term(lexemes) and not any(lexeme.type == "BAR" for lexeme in lexemes):
        return "\\" not in line.text.text
    is_sentence = (
        words[:2] == [True, True] and len(lexemes[0].text) + len(lexemes[1].text) > 3 and lexemes[1].space
    )
    is_heading = (
        words[0] and len(lexemes[0].text) > 2 and lexemes[-1].text in (":", ".") and not has_term(lexemes)
    )
    is_numbered = words[0] and len(lexemes[0].text) > 3 and len(lexemes) == 2 and lexemes[1].type == "NUMBER"
    return bool(is_sentence and not starts_term(lexemes, 0)) or is_heading or is_numbered


def _without_comment(line: Statement, declared: Set[str]) -> Statement:
    """A spaced `%` starts a comment, as in LaTeX, unless it is a number's or a mechanism's."""
    if "%" not in line.text.text or line.keyword not in ("", "let"):
        return line
    if line.text.text[0] == "%" and not line.keyword:
        return Statement("", line.text.part(0, 0))
    lexemes = line.lexemes
    at = next((at for at in range(1, len(lexemes)) if _may_start_comment(line, at)), 0)
    if not at:
        return line
    sign, rest = lexemes[at], lexemes[at + 1 :]
    remark = line.cut(at + 1, -1) if rest else None
    is_reason = bool(remark and (citations(remark.text) or has_independence(rest)))
    if _ends_in_number(lexemes[:at]):
        is_words = not has_term(rest) and all(
            each.type not in ("NUMBER", "RELATION") and each.text not in declared for each in rest
        )
        is_factor = bool(rest) and (
            starts_term(rest, 0) or rest[0].text in declared or rest[0].type == "OPEN"
        )
        if is_factor and not (is_reason or is_words) and _is_two_or_more(lexemes[at - 1].text):
            return line  # the weight of 90 % P(a) is no probability without its sign
        if line.keyword or not (is_reason or is_words):
            line.error = _doubtful_percent(line, sign)
            if line.keyword:
                raise line.error
            return line
        line.percent = sign.like(sign.type, PERCENT_OR_COMMENT)
    if remark:
        line.reason = remark if is_reason and not (line.keyword or has_term(rest)) else None
    line.text = line.text.part(0, sign.start - line.text.offsets[0]).stripped()
    return line


def _doubtful_percent(line: Statement, sign: Lexeme) -> InputError:
    advice = "start a comment with #, or write a percent sign with no space before it"
    return InputError("this % could start a comment", line.text.source.place(sign.start, sign.end), advice)


def _is_two_or_more(numeral: str) -> bool:
    return numeral.partition(".")[0].lstrip("0") not in ("", "1")


def _ends_in_number(lexemes: Sequence[Lexeme]) -> bool:
    """Whether a percent sign could follow, as it can't an exponent or the value in an independence."""
    is_script = len(lexemes) > 1 and lexemes[-2].type in ("SUB", "SUP")
    return lexemes[-1].type == "NUMBER" and not is_script and not has_independence(lexemes)


def _may_start_comment(line: Statement, at: int) -> bool:
    lexemes = line.lexemes
    sign = lexemes[at]
    if sign.text != "%" or sign.type != "POSTFIX" or not sign.space or sign.end - sign.start > 1:
        return False
    before, after = lexemes[:at], lexemes[at + 1 : at + 2]
    if (has_term(before) and not _ends_in_number(before)) or has_independence(before):
        return True
    is_operand = any(each.type in _WORD_STARTS and each.text not in ("x", "X") for each in after)
    is_claim = has_term(before) or (before[0].type != "NAME" and not line.keyword)
    return is_claim and (is_operand or bool(line.reason and not after))


def _without_remarks(line: Statement) -> Statement:
    """A reason needs no `by` where brackets or a dash set it apart and its words are plainly a reason's."""
    if line.keyword:
        return line
    if end := _END_OF_PROOF.search(line.text.text):
        line.text = line.text.part(0, end.start())
    if ":" in line.text.text and (heading := _HEADING.match(line.text.text)):
        rest = Statement("", line.text.part(heading.end()))
        line.text = rest.text if has_term(rest.lexemes) or rest.is_independence else line.text
    remark, end_of_text = None, 0
    if dash := _DASHED_REMARK.search(line.text.text):
        remark, end_of_text = line.text.part(*dash.span(1)) if dash[1] else None, dash.start()
        if line.reason and not remark:
            line.text = line.text.part(0, end_of_text)
    elif (
        (start := _last_bracket(line.lexemes)) and line.lexemes[start].space and len(line.lexemes) - start > 2
    ):
        remark, end_of_text = line.cut(start + 1, -2), len(line.cut(0, start - 1).text)
    if remark and not line.reason and has_term(line.lexemes):
        words = Statement("", remark)
        if not has_term(words.lexemes) and (citations(remark.text) or has_independence(words.lexemes)):
            line.reason, line.text = remark, line.text.part(0, end_of_text)
    return line


def _last_bracket(lexemes: Sequence[Lexeme]) -> int:
    """Where the bracket opens that ends a line, if it follows an operand and holds no other. Otherwise 0."""
    openers = (at for at in range(len(lexemes) - 2, 0, -1) if depth_change(lexemes[at]))
    start = next(openers, 0) if lexemes and lexemes[-1].type == "CLOSE" else 0
    return (
        start
        if start and lexemes[start].type == "OPEN" and lexemes[start - 1].type in ("CLOSE", "END", "NUMBER")
        else 0
    )


def _indentation(line: Statement) -> int:
    written = line.text.place().source_line
    return len(written) - len(written.lstrip())


def _starts_open(line: Statement) -> bool:
    return starts_open(line.lexemes) or (bool(line.lexemes) and line.lexemes[0].type in ("BAR", "COMMA"))


def _is_unclosed(line: Statement) -> bool:
    text = line.text.text
    return sum(map(text.count, "([{")) > sum(map(text.count, ")]}"))


def _carries_on(line: Statement, above: Statement) -> bool:
    """Whether the line starts with an operator, indented under a claim that is no bullet."""
    if above.keyword or above.reason or not _starts_open(line):
        return False
    previous = above.text.place()
    is_below = line.text.place().line == previous.line + 1 and _indentation(line) > _indentation(above)
    return is_below and has_term(above.lexemes) and not previous.source_line.lstrip().startswith(("- ", "* "))


def _skip_labels(line: Statement, is_continued: bool) -> None:
    """A bullet or an equation's number is no arithmetic. Where it could be, the line gets an error."""
    lexemes, first, last = line.lexemes, 0, len(line.lexemes) - 1
    if not has_term(lexemes):
        return
    if not is_continued:
        first = _leading_label(lexemes)
        negated = any(is_link(sign) and after.text == "-" for sign, after in itertools.pairwise(lexemes))
        if lexemes[0].text == "-" and lexemes[1].space and not negated:
            if any(lexeme.text in ("-", "E") for lexeme in lexemes[1:]):
                advice = "remove a bullet, or write a minus sign with no space after it"
                line.error = InputError(
                    "this could be a bullet or a minus sign", line.text.place(0, 1), advice
                )
            first = 1
    start = _last_bracket(lexemes)
    if (
        start
        and lexemes[start].space
        and lexemes[start - 1].type == "CLOSE"
        and is_label(lexemes[start + 1 : -1])
    ):
        is_near = lexemes[start].start - lexemes[start - 1].end == 1
        has_numbers = any(
            lexeme.type == "NUMBER" and ("." in lexeme.text or before.text == "(")
            for before, lexeme in itertools.pairwise(lexemes[:start])
        )
        label = lexemes[start + 1]
        if (
            not (is_near and has_numbers) and "." not in label.text and label.type != "NAME"
        ) or label.text == "*":
            if is_near and label.text.isdigit() and start + 3 == len(lexemes):
                advice = "put two spaces before a label, or * before a factor"
                line.error = InputError(
                    "this could be a label or a factor", line.cut(start + 1, -2).place(), advice
                )
            last = start - 1
    if first or last < len(lexemes) - 1:
        start = lexemes[first - 1].end - line.text.offsets[0] if first else 0
        end = lexemes[last + 1].start - line.text.offsets[0] if last < len(lexemes) - 1 else None
        line.text = line.text.part(start, end).stripped()


def _leading_label(lexemes: Sequence[Lexeme]) -> int:
    """How many lexemes make a label such as `(2)`, `3.`, `a)` or `*` before a term."""
    if lexemes[0].text == "(":
        size = closer_of(lexemes, 0) + 1
        size *= is_label(lexemes[1 : size - 1]) and "." not in lexemes[1].text
    else:
        size = (
            1
            if lexemes[0].text in ("*", "•")
            else 2 * (is_label(lexemes[:1]) and lexemes[1].text in (".", ")"))
        )
    following = lexemes[size] if size < len(lexemes) else None
    is_start = following and (
        following.type in ("SYMBOL", "FRACTION") or is_link(following) or starts_term(lexemes, size)
    )
    return size if following and following.space and is_start else 0


def _extends_graph(graph: Statement, line: Statement, has_edges: bool) -> bool:
    if _is_unclosed(graph):
        return line.keyword in ("", "graph")
    if line.keyword or has_edges:
        return has_edges
    is_mathematics = line.has_relation or has_term(line.lexemes) or line.is_independence
    return (line.text.place().column > 1 or not graph.text.text) and not is_mathematics


def _extends(last: Statement, line: Statement, above: Statement, below: list[Statement]) -> bool:
    """Whether the line is the rest of the last statement. Where that is unclear, the line gets an error."""
    if line.keyword or line.continues_chain or not line.text.text or last.keyword not in ("", "let"):
        return False
    place = line.text.place()
    if place.line > above.text.place().line + 1 or has_independence(line.lexemes):
        return False
    end = above.lexemes[-1] if above.lexemes else None
    if end and (
        end.type in ("RELATION", "BAR", "OPEN", "SIGN", "TIMES") or above.text.text.endswith((",", "*"))
    ):
        return True
    if line.has_relation:
        return _carries_on(line, above)
    if _starts_open(line) or _is_unclosed(last) or (end and ends_open(above.lexemes)):
        return True
    if (
        _indentation(line) <= _indentation(above)
        or last.reason
        or last.is_independence
        or _is_prose(line, False, False)
    ):
        return False
    if below and below[0].continues_chain:
        advice = "end the line above with * to continue it, or leave an empty line to start afresh"
        last.error = InputError(
            "this line could continue the one above, or start a derivation", place, advice
        )
    return True
