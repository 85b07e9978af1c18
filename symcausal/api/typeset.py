"""What `symcausal latex` prints: the user's own mathematics and reasons, unjudged."""

from dataclasses import replace
from typing import Any, Self

from symcausal.api.expression import Expression
from symcausal.api.result import Result
from symcausal.base.source import Source
from symcausal.checker.claims import Chain, Link, Reason, Unreadable
from symcausal.expr.names import Names
from symcausal.read.independence import SIGN
from symcausal.read.lines import read_statements
from symcausal.read.problem import Options, Problem
from symcausal.read.worksheet import read_worksheet
from symcausal.rules.catalog import title
from symcausal.write.checked_page import claim_display, link_row
from symcausal.write.latex import LatexPrinter
from symcausal.write.page import Aligned, Math, Page, chain, words


class Typeset(Result):
    def __init__(self, source: Source, options: Options, is_worksheet: bool) -> None:
        self.expression: Expression | None = None
        whole = source.whole()
        statements = read_statements(whole)
        if not (
            is_worksheet or SIGN.search(whole.text) or any(own.keyword or own.reason for own in statements)
        ):
            problem = Problem(options)
            first, *others = problem.reader.row(whole)
            if not others and not first.relation:
                self.expression = Expression(first.expr, problem.names, problem.setting)
        self._chains = [] if self.expression else read_worksheet(source, options)
        for link in (link for written in self._chains for link in written.links):
            if isinstance(link, Unreadable):
                raise link.error

    @classmethod
    def of(cls, expression: Expression) -> "Typeset":
        typeset = cls.__new__(cls)
        typeset.expression, typeset._chains = expression, []
        return typeset

    def styled(self, style: str | None) -> Self:
        styled = super().styled(style)
        styled._chains = [replace(own, names=own.names.styled(style)) for own in self._chains]
        return styled

    def to_dict(self, *, steps: bool = False, witness: bool = False) -> dict[str, Any]:
        return self.expression.to_dict() if self.expression else {"latex": self.latex()}

    def text(self, *, steps: bool = False, witness: bool = False) -> str:
        return self.expression.latex() if self.expression else self.latex()

    def _page(self, *, steps: bool = False, witness: bool = False) -> Page:
        return [Math(self.expression.latex())] if self.expression else list(map(_block, self._chains))


def _block(written: Chain) -> Aligned | Math:
    links = [link for link in written.links if isinstance(link, Link)]
    names = written.names
    if links[0].independence:
        return claim_display(links[0], names, _reason(links[0].reason, names))
    return chain(links[0].left, [link_row(link, _reason(link.reason, names)) for link in links], names)


def _reason(reason: Reason | None, names: Names) -> str:
    if reason is None or not reason.independencies:
        return words(reason.text) if reason else ""
    rules = words(", ".join(map(title, reason.cited)) + ": ") if reason.cited else ""
    return rules + r";\ ".join(map(LatexPrinter(names).condition, reason.independencies))
