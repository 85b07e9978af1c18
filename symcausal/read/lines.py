"""A worksheet's physical lines, joined into statements."""

import re
from dataclasses import dataclass
from typing import cast

from lark import Token

from symcausal.base.errors import InputError
from symcausal.base.parsing import TERM, Node, parse
from symcausal.base.source import Excerpt
from symcausal.read.independence import SIGN
from symcausal.read.reasons import IN_WORDS
from symcausal.rules.catalog import citations

_KEYWORDS = {"dag": "graph", "assumption": "assume", "assumptions": "assume"}
_RELATION = r"(==?|!=|≠|≈|~=|\\(neq?|approx)\b)"
_CONTINUES_CHAIN = re.compile(rf"[\s&]*{_RELATION}")
_ENDS_OPEN = re.compile(r"([-+*/=,|(\[{×·−]|\\(cdot|times))\s*(\\\\)?\s*$")
_STARTS_OPEN = re.compile(r"[\s&]*([-+*/|,)\]}×·−]|\\(cdot|times))")
_ARROW = re.compile(r"->|<-|[→←↔]|\\(to|(left)?rightarrow|leftarrow)\b|^latent\b", re.IGNORECASE)
_MATHEMATICS = re.compile(rf"[=≠|∣\\]|{TERM.pattern}")
_MECHANISM = re.compile(rf'("[^"]+"|[^\W\d_][\w{{}}]*)\s*(:=|≔)(?!.*({TERM.pattern}))')
_LEADING_LABEL = re.compile(
    rf"(\([0-9]{{1,3}}[a-z]?\)|\([a-h]\)|[0-9]{{1,3}}[.)]|[a-h]\)|[*•])\s+(?={TERM.pattern}|sum|\\|=)"
)
_TRAILING_LABEL = re.compile(r"(?<=[)\]])(\s+)\(([0-9]{1,3}[a-z]?|\*+)\)$")
_DASH = r"--+|//|[–—%]"
_TRAILING_REMARK = re.compile(rf"(?<=[)\]}}0-9])\s+(?:[(\[]([^()\[\]]+)[)\]]|(?:{_DASH}) +(.+))$")
_END_OF_PROOF = re.compile(r"(?i)(^|(?<=[)\]0-9]))\s*(q\.?e\.?d\.?|\\qed|[∎□■✓✔]|(?<!\S)done\.?)$")
_INNERMOST_BRACKETS = re.compile(r"[(\[{][^()\[\]{}]*[)\]}]")


@dataclass
class Statement:
    """`keyword` is empty for a row of a chain, or a claim."""

    keyword: str
    text: Excerpt
    reason: Excerpt | None = None
    error: InputError | None = None

    @property
    def continues_chain(self) -> bool:
        return not self.keyword and bool(_CONTINUES_CHAIN.match(self.text.text))


def _unclosed(text: str) -> bool:
    return sum(map(text.count, "([{")) > sum(map(text.count, ")]}"))


def _claims_something(text: str) -> bool:
    for _ in range(8):
        text = _INNERMOST_BRACKETS.sub("", text)
    return bool(re.search(_RELATION, text))


def read_statements(whole: Excerpt) -> list[Statement]:
    lines = [
        _line(node, whole)
        for node in cast(list[Node], parse("worksheet", "worksheet", whole, "worksheet").children)
    ]
    lines = [line for line in map(_without_remarks, lines) if line.keyword or line.text.text or line.reason]
    for above, line in zip([None, *lines], lines, strict=False):
        if not line.keyword and _claims_something(line.text.text):
            _skip_labels(line, is_continued=bool(above and _carries_on(line, above)))
    statements: list[Statement] = []
    for position, line in enumerate(lines):
        last = statements[-1] if statements else None
        text = line.text.text
        if not line.keyword and _MECHANISM.match(text):
            line.keyword = "let"
        is_graph = not line.keyword and _ARROW.search(text) and not re.search(r"\b[PE][(\[]", text)
        starts_chain = position + 1 < len(lines) and lines[position + 1].continues_chain
        is_prose = not (
            line.keyword
            or is_graph
            or starts_chain
            or _MATHEMATICS.search(text)
            or SIGN.search(text)
            or IN_WORDS.match(text)
        )
        if last is None and is_prose:
            continue  # a title
        if last and last.keyword == "graph" and _extends_graph(last, line, bool(is_graph)):
            last.text = whole.part(
                *(own - whole.offsets[0] for own in (last.text.offsets[0], line.text.offsets[-1]))
            )
        elif is_graph:
            statements.append(Statement("graph", line.text))
        elif last and not line.keyword and not text and last.reason is None:
            last.reason = line.reason
        elif last and _extends(last, line, lines[position - 1], lines[position + 1 : position + 2]):
            last.text, last.reason = last.text.joined(line.text), line.reason or last.reason
        else:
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


def _without_remarks(line: Statement) -> Statement:
    """A reason needs no `by` where brackets or a dash set it apart and its words are plainly a reason's."""
    if line.keyword:
        return line
    if line.reason and (dash := re.search(rf"(?<=[)\]])\s+({_DASH})$", line.text.text)):
        line.text = line.text.part(0, dash.start())
    if end := _END_OF_PROOF.search(line.text.text):
        line.text = line.text.part(0, end.start())
    remark = TERM.search(line.text.text) and not line.reason and _TRAILING_REMARK.search(line.text.text)
    if (
        remark
        and not TERM.search(words := remark[1] or remark[2])
        and (citations(words) or SIGN.search(words))
    ):
        line.reason = line.text.part(*remark.span(1 if remark[1] else 2))
        line.text = line.text.part(0, remark.start())
    return line


def _indentation(line: Statement) -> int:
    written = line.text.place().source_line
    return len(written) - len(written.lstrip())


def _carries_on(line: Statement, above: Statement) -> bool:
    """Whether the line starts with an operator, indented under a claim that is no bullet."""
    if above.keyword or above.reason or not _STARTS_OPEN.match(line.text.text):
        return False
    previous = above.text.place()
    return (
        line.text.place().line == previous.line + 1
        and _indentation(line) > _indentation(above)
        and bool(TERM.search(above.text.text))
        and not previous.source_line.lstrip().startswith(("- ", "* "))
    )


def _skip_labels(line: Statement, is_continued: bool) -> None:
    """A bullet or an equation's number is no arithmetic. Where it could be, the line gets an error."""
    text = line.text
    if not TERM.search(text.text):
        return
    if not is_continued and (label := _LEADING_LABEL.match(text.text)):
        text = text.part(label.end())
    elif not is_continued and text.text.startswith("- ") and not re.search(r"=\s*-", text.text):
        if re.search(r"-|\bE", text.text[1:]):
            advice = "remove a bullet, or write a minus sign with no space after it"
            line.error = InputError("this could be a bullet or a minus sign", text.place(0, 1), advice)
        text = text.part(2)
    label = _TRAILING_LABEL.search(text.text)
    if label and (
        label[1] != " " or not re.search(r"[0-9]\.[0-9]|[^\w=]\([0-9]", text.text[: label.start()])
    ):
        if label[1] == " " and label[2].isdigit():
            advice = "put two spaces before a label, or * before a factor"
            line.error = InputError("this could be a label or a factor", text.place(*label.span(2)), advice)
        text = text.part(0, label.start())
    line.text = text.stripped()


def _extends_graph(graph: Statement, line: Statement, has_edges: bool) -> bool:
    text = line.text.text
    if graph.text.text.count("{") > graph.text.text.count("}") or _unclosed(graph.text.text):
        return not line.keyword or line.keyword == "graph"
    is_indented = line.text.place().column > 1 or not graph.text.text
    return not line.keyword and (
        has_edges or (is_indented and not _MATHEMATICS.search(text) and not SIGN.search(text))
    )


def _extends(last: Statement, line: Statement, above: Statement, below: list[Statement]) -> bool:
    """Whether the line is the rest of the last statement. Where that is unclear, the line gets an error."""
    if line.keyword or line.continues_chain or not line.text.text:
        return False
    own, previous = line.text.place(), above.text.place()
    if own.line > previous.line + 1 or SIGN.search(line.text.text) or last.keyword not in ("", "let"):
        return False
    if _ENDS_OPEN.search(last.text.text):
        return True
    if _claims_something(line.text.text):
        return _carries_on(line, above)
    if _STARTS_OPEN.match(line.text.text) or _unclosed(last.text.text):
        return True
    if _indentation(line) <= _indentation(above) or last.reason or SIGN.search(last.text.text):
        return False
    if below and below[0].continues_chain:
        advice = "end the line above with * to continue it, or leave an empty line to start afresh"
        last.error = InputError("this line could continue the one above, or start a derivation", own, advice)
    return True
