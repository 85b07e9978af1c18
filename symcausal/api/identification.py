"""`identify`."""

from typing import Any

from symcausal.api.expression import Expression, ExpressionLike, read_all
from symcausal.api.graph import Graph, GraphLike
from symcausal.api.options import Texts, options_of
from symcausal.api.result import OK, UNDECIDED, WRONG, Result
from symcausal.errors import InputError, diagnostic, listing
from symcausal.identification.query import Identification, identify_query
from symcausal.read.problem import Problem
from symcausal.write.page import Math, Page, Paragraph, Row, chain


class Estimand(Result):
    """A formula for the query in the observed distribution, or the reason that there is none."""

    def __init__(self, query: Expression, found: Identification, problem: Problem) -> None:
        self.query = query
        self.verdict = found.verdict
        self.limit = found.limit
        self.formula = found.formula and Expression(found.formula, query.names, query.setting)
        self._found = found
        self._problem = problem

    @property
    def hedge(self) -> dict[str, list[str]] | None:
        hedge = self._found.hedge
        parts = ("larger", "smaller", "treatments", "roots")
        return {part: list(getattr(hedge, part)) for part in parts} if hedge else None

    @property
    def arbitrary(self) -> list[str]:
        """The formula's free symbols that the query lacks. Any value of them will do."""
        own = self.query.free_symbols
        return [symbol for symbol in self.formula.free_symbols if symbol not in own] if self.formula else []

    @property
    def exit_status(self) -> int:
        return {"identified": OK, "not_identifiable": WRONG}.get(self.verdict, UNDECIDED)

    def to_dict(self, *, steps: bool = False, witness: bool = False) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "query": str(self.query),
            "formula": self.formula and str(self.formula),
            "latex": self.formula and self.formula.latex(),
            "arbitrary": self.arbitrary,
            "hedge": self.hedge,
            "limit": self.limit,
        }

    def _notes(self) -> list[str]:
        notes = [f"limit: {self.limit}"] if self.limit else []
        if self.arbitrary:
            notes.append(f"any value of {listing(self.arbitrary)} will do")
        if hedge := self._found.hedge:
            larger, smaller = (f"{{{listing(part)}}}" for part in (hedge.larger, hedge.smaller))
            notes.append(f"hedge: {larger} and {smaller}")
            notes.append(
                f"bidirected edges connect each set, and within each all lead to {listing(hedge.roots)}"
            )
            notes.append(
                f"only the larger holds {listing(hedge.treatments)}, so confounding can mimic its effect"
            )
        return notes

    def text(self, *, steps: bool = False, witness: bool = False) -> str:
        claim = f"{self.query} = {self.formula}" if self.formula else self.query
        return diagnostic(f"{self.verdict.replace('_', ' ')}: {claim}", None, self._notes())

    def _page(self, *, steps: bool = False, witness: bool = False) -> Page:
        notes = "; ".join(self._notes())
        remarks = [Paragraph([f"{notes[0].upper()}{notes[1:]}."])] if notes else []
        if self.formula:
            return [chain(self.query.tree, [Row("=", self.formula.tree)], self.query.names), *remarks]
        return [Paragraph([Math(self.query.latex()), f" is {self.verdict.replace('_', ' ')}."]), *remarks]


def identify(
    query: ExpressionLike,
    graph: GraphLike | None = None,
    given: Texts = None,
    *,
    assume: Texts = None,
    let: Texts = None,
    binary: bool = False,
    raw: bool = False,
) -> Estimand:
    """Express a query in the observed distribution. The kernel proves the formula unless `raw` is set.

    >>> str(identify("P(y|do(x))", graph="Z -> X -> Y; Z -> Y").formula)
    'sum_<z> P(y|z,x) P(z)'
    >>> identify("P(y|do(x))", graph="X -> Y; X <-> Y").verdict
    'not_identifiable'
    """
    if given is not None:
        raise InputError("identify works from the observed joint distribution alone")
    if graph is None and isinstance(query, Expression) and query.setting.graph:
        graph = Graph(query.setting.graph)
    problem = Problem(options_of(graph, assume, let, binary))
    (tree,), setting = read_all(problem, query=query)
    if setting.graph is None:
        raise InputError("identification needs a graph", advice='give one like --graph "Z -> X -> Y; Z -> Y"')
    found = identify_query(tree, setting.graph, setting, raw)
    return Estimand(Expression(tree, problem.names, setting), found, problem)
