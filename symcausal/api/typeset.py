"""What `symcausal latex` prints: the user's own mathematics and reasons, unjudged."""

from dataclasses import replace
from typing import Any, Self

from symcausal.api.expression import Expression, expression_of
from symcausal.api.result import Result
from symcausal.base.source import Source
from symcausal.checker.claims import Unreadable
from symcausal.read.lines import read_statements
from symcausal.read.problem import Options, Problem
from symcausal.read.worksheet import read_worksheet
from symcausal.write.document import Display, Document, Extras, formula
from symcausal.write.views.unjudged import unjudged


class Typeset(Result):
    def __init__(self, source: Source, options: Options, is_worksheet: bool) -> None:
        self.expression: Expression | None = None
        whole = source.whole()
        statements = read_statements(whole)
        is_claim = any(
            line.keyword or line.reason or line.has_relation or line.is_independence for line in statements
        )
        if not (is_worksheet or is_claim):
            self.expression = expression_of(whole, Problem(options))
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
        styled._chains = [replace(chain, names=chain.names.styled(style)) for chain in self._chains]
        return styled

    def text(self, **extras: bool) -> str:
        return self.expression.latex() if self.expression else self.latex()

    def _record(self, extras: Extras) -> dict[str, Any]:
        return self.expression.to_dict() if self.expression else {"latex": self.latex()}

    def _document(self, extras: Extras) -> Document:
        if expression := self.expression:
            return [Display(formula(expression.shown or expression.tree, expression.names))]
        return list(map(unjudged, self._chains))
