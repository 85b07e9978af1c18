"""`bounds`."""

from fractions import Fraction

from symcausal.api.expression import Expression, ExpressionLike, expression_of, graph_of, text_of
from symcausal.api.graph.graph import GraphLike
from symcausal.api.notation import authors_names
from symcausal.api.options import ModelLike, Texts, options_of
from symcausal.api.result import Result
from symcausal.base.errors import InputError
from symcausal.base.status import OK, UNDECIDED, WRONG
from symcausal.bounding.query import bound
from symcausal.bounding.question import FoundBounds
from symcausal.numeric.declared import DeclaredNumbers
from symcausal.read.problem import Problem
from symcausal.write.document import Document, Extras
from symcausal.write.records import ModelRecord
from symcausal.write.views.bounds import BoundsRecord, bounds_document, bounds_record

End = Fraction | list[Expression] | None


class Bounds(Result):
    """The least and the greatest value that a query can have.

    `verdict` is `bounded` if the bounds are sharp, `infeasible` if no model has the numbers, and otherwise
    `undecided`. `lower` and `upper` are text, as in the JSON, and `interval` has them as objects.
    """

    def __init__(self, query: Expression, answer: FoundBounds, problem: Problem) -> None:
        self.query, self._answer, self._problem = query, answer, problem
        self.verdict, self.linear, self.notes = answer.verdict, answer.is_linear, answer.notes
        record = self._record(Extras())
        self.lower, self.upper, self.sharp = record["lower"], record["upper"], record["sharp"]
        self.outer, self.inequality, self.limit = record["outer"], record["inequality"], record["limit"]
        self.observed = record["observed"]
        self.models: list[ModelRecord | None] | None = record["models"]

    @property
    def exit_status(self) -> int:
        return {"bounded": OK, "infeasible": WRONG}.get(self.verdict, UNDECIDED)

    @property
    def interval(self) -> tuple[End, End] | None:
        """The sharp bounds: fractions, with None for no bound, or lists of expressions."""
        answer, names, setting = self._answer, self.query.names, self.query.setting
        if answer.verdict != "bounded" or answer.formulas is None:
            return answer.ends if answer.verdict == "bounded" else None
        low, high = ([Expression(tree, names, setting) for tree in side] for side in answer.formulas)
        return low, high

    def _record(self, extras: Extras) -> BoundsRecord:
        return bounds_record(self.query.tree, self._answer, self.query.names)

    def _document(self, extras: Extras) -> Document:
        query, answer = self.query, self._answer
        lines = [query.tree, *(formula for side in answer.formulas or () for formula in side)]
        names = authors_names(self._problem, lines, query.names)
        return bounds_document(query.tree, answer, names, extras.witness, query.shown)


class _Data(Problem):
    """A problem whose numbers may contradict its graph, since that is an answer here and not an error."""

    def _numbers(self) -> DeclaredNumbers:
        self.numbers = self.numbers or DeclaredNumbers(must_fit_graph=False)
        return self.numbers


def bounds(
    query: ExpressionLike,
    graph: GraphLike | None = None,
    *,
    assume: Texts = None,
    let: Texts = None,
    binary: bool = False,
    given: Texts | Expression = None,
    model: ModelLike | None = None,
) -> Bounds:
    """Sharp bounds on a query, from the numbers in `let` or `model`, or else in the `given` distributions.

    >>> found = bounds("P(y|do(x))", graph="X -> Y; X <-> Y", binary=True)
    >>> found.lower, found.upper
    (['P(x,y)'], ["1 - P(x,y')"])
    >>> bounds("P(Y=1|do(X=1))", graph="X -> Y; X <-> Y", let="P(X=1) = 0.5; P(Y=1|X=1) = 0.8").interval
    (Fraction(2, 5), Fraction(9, 10))
    """
    options = options_of(graph_of(graph, query), assume, let, binary, model)
    problem = _Data(options)
    for source in [given] if isinstance(given, str | Expression) else given or ():
        problem.give(text_of(source, "given"))
    asked = expression_of(text_of(query, "query"), problem)
    known = problem.knowledge
    known = known if known and (known.facts or known.tables or known.joint) else None
    # A whole model only supplies the data. What is assumed of them is the graph that was stated, if any was.
    diagram = (options.graph if known and known.tables else None) or asked.setting.graph
    if diagram is None:
        raise InputError("bounds need a graph", advice='give one like "Z -> X -> Y; X <-> Y"')
    asked.tree, answer = bound(asked.tree, diagram, asked.setting, problem.given, known)
    return Bounds(asked, answer, problem)
