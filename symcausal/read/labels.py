"""What stands around a worksheet's claim: a bullet, a heading, a number or a reason."""

import itertools
import re
from collections.abc import Sequence

from symcausal.base.errors import InputError
from symcausal.read.statement import Statement
from symcausal.rules.catalog import citations
from symcausal.syntax.heads import has_independence, has_term, starts_term
from symcausal.syntax.lexemes import Lexeme, closer_of, depth_change
from symcausal.syntax.rows import is_label, is_link

_DASHED_REMARK = re.compile(r"(?<=[)\]}0-9])\s+(?:--+|//|[–—])(?: +(.+))?$")
_END_OF_PROOF = re.compile(r"(?i)(^|(?<=[)\]0-9]))\s*(q\.?e\.?d\.?|\\qed|[∎□■✓✔]|(?<!\S)done\.?)$")
_HEADING = re.compile(r"[^\W\d_]{2,}(?: [\w.'()-]+){0,5} ?[:.)]\s+")  # such as "Step 1: "


def without_remarks(line: Statement) -> Statement:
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


def skip_labels(line: Statement, is_continued: bool) -> None:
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
