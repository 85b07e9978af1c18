"""Whether a `%` in a worksheet is a percent sign or starts a comment."""

from collections.abc import Sequence, Set

from symcausal.base.errors import InputError
from symcausal.read.statement import Statement
from symcausal.rules.catalog import citations
from symcausal.syntax.heads import has_independence, has_term, starts_term
from symcausal.syntax.lexemes import Lexeme
from symcausal.syntax.numerals import PERCENT_OR_COMMENT

_MAY_BE_COMMENT = "the % was read as a percent sign, and may start a comment"
_NAMING = ("let", "constant", "function")
_WORD_STARTS = ("NAME", "TEXT", "NUMBER", "OPEN", "AND", "OR", "NOT", "POSTFIX", "UNKNOWN")


def without_comments(lines: Sequence[Statement]) -> list[Statement]:
    named = (lexeme for line in lines if line.keyword in _NAMING for lexeme in _before_words(line))
    declared = {lexeme.text for lexeme in named if lexeme.type == "NAME"}
    return [_without_comment(line, declared) for line in lines]


def _before_words(line: Statement) -> Sequence[Lexeme]:
    """The letter of `30 % p` is a parameter, but the words of `30 % of them` name nothing."""
    at = _possible_start(line)
    names = (lexeme.text for lexeme in line.lexemes[at:] if lexeme.type == "NAME")
    return line.lexemes[:at] if at and any(name[1:2].isalpha() for name in names) else line.lexemes


def _without_comment(line: Statement, declared: Set[str]) -> Statement:
    """A spaced `%` starts a comment, as in LaTeX, unless it is a number's or a mechanism's."""
    if "%" not in line.text.text or line.keyword not in ("", "let"):
        return line
    if line.text.text[0] == "%" and not line.keyword:
        return Statement("", line.text.part(0, 0))
    lexemes = line.lexemes
    if not (at := _possible_start(line)):
        return line
    sign, rest = lexemes[at], lexemes[at + 1 :]
    remark = line.cut(at + 1, -1) if rest else None
    is_reason = bool(remark and (citations(remark.text) or has_independence(rest)))
    if _follows_number(lexemes, at) and not has_independence(lexemes[:at]):
        is_words = not has_term(rest) and all(
            each.type not in ("NUMBER", "RELATION") and each.text not in declared for each in rest
        )
        is_factor = bool(rest) and (
            starts_term(rest, 0) or rest[0].text in declared or rest[0].type == "OPEN"
        )
        is_weight = _is_two_or_more(lexemes[at - 1].text)  # 90 is no probability without its sign
        if is_factor and not (is_reason or is_words) and (is_weight or not line.keyword):
            line.doubt = "" if is_weight else _MAY_BE_COMMENT
            return line
        if line.keyword or not (is_reason or is_words):
            line.error = doubtful_percent(line, sign)
            if line.keyword:
                raise line.error
            return line
        line.percent = sign.like(sign.type, PERCENT_OR_COMMENT)
    if remark:
        line.reason = remark if is_reason and not (line.keyword or has_term(rest)) else None
    line.text = line.text.part(0, sign.start - line.text.offsets[0]).stripped()
    return line


def doubtful_percent(line: Statement, sign: Lexeme) -> InputError:
    advice = "start a comment with #, or write a percent sign with no space before it"
    return InputError("this % could start a comment", line.text.source.place(sign.start, sign.end), advice)


def _is_two_or_more(numeral: str) -> bool:
    return numeral.partition(".")[0].lstrip("0") not in ("", "1")


def _follows_number(lexemes: Sequence[Lexeme], at: int) -> bool:
    """Whether a percent sign could stand here, as it can't after an exponent."""
    is_script = at > 1 and lexemes[at - 2].type in ("SUB", "SUP")
    return lexemes[at - 1].type == "NUMBER" and not is_script


def _possible_start(line: Statement) -> int:
    """The first `%` that may start a comment, or 0."""
    lexemes = line.lexemes
    is_after_term = is_after_independence = False
    for at, sign in enumerate(lexemes[1:], 1):
        is_after_independence = is_after_independence or lexemes[at - 1].type == "PERP"
        is_after_term = is_after_term or starts_term(lexemes, at - 1)
        if sign.text != "%" or sign.type != "POSTFIX" or not sign.space or sign.end - sign.start > 1:
            continue
        if is_after_independence or (is_after_term and not _follows_number(lexemes, at)):
            return at
        after = lexemes[at + 1 : at + 2]
        is_operand = any(each.type in _WORD_STARTS and each.text not in ("x", "X") for each in after)
        is_claim = is_after_term or (lexemes[0].type != "NAME" and not line.keyword)
        if is_claim and (is_operand or (line.reason and not after)):
            return at
    return 0
