"""`identify`."""

from functools import cached_property

from symcausal.api.derivation import Derivation
from symcausal.api.expression import Expression, ExpressionLike, expression_of, graph_of, read_all, text_of
from symcausal.api.graph.graph import GraphLike
from symcausal.api.notation import authors_names, reads_back, with_plain_treatments
from symcausal.api.options import Texts, options_of
from symcausal.api.result import Result
from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.base.status import OK, UNDECIDED, WRONG
from symcausal.checker.claims import Shown
from symcausal.elaborate.chains.sides import refuse_too_deep
from symcausal.expr.nodes import Expr, Prob, is_counterfactual, node_count
from symcausal.graph.observed import available
from symcausal.identification.derive import Progress
from symcausal.identification.outcome import QueryOutcome
from symcausal.identification.query import identify_from
from symcausal.read.problem import Problem
from symcausal.write.document import Document, Extras
from symcausal.write.records import ProofStepRecord, WitnessRecord
from symcausal.write.views.identification import (
    AdviceRecord,
    EstimandRecord,
    FormulaRecord,
    advice_records,
    estimand_document,
    estimand_record,
    formula_record,
    hedge_record,
)
from symcausal.write.views.models import witness_record
from symcausal.write.views.proofs import proof_records


class Estimand(Result):
    """A formula for the query in the available distributions, or the reason that there is none.

    The proof, the two models, the alternatives and the advice are each computed when first asked for.
    """

    def __init__(self, outcome: QueryOutcome, problem: Problem, shown: Shown | None = None) -> None:
        self._outcome, self._problem, found = outcome, problem, outcome.found
        has_notation = problem.context.definitions or is_counterfactual(outcome.query)
        names = authors_names(problem, outcome.lines()) if has_notation else problem.names
        self.query = Expression(outcome.query, names, outcome.setting)
        self.query.shown, self.query.written = shown, shown and shown.text
        self.verdict, self.limit, self.hedge = found.verdict, found.limit, hedge_record(found.hedge)
        self.formula = found.formula and self._expression(found.formula)
        self.name = found.estimand and found.estimand.name

    def _expression(self, tree: Expr) -> Expression:
        return Expression(tree, self.query.names, self.query.setting)

    @property
    def exit_status(self) -> int:
        return {"identified": OK, "not_identifiable": WRONG}.get(self.verdict, UNDECIDED)

    @property
    def arbitrary(self) -> list[str]:
        """The formula's free symbols that the query lacks. Any value of them will do."""
        return self._record(Extras()).get("arbitrary", []) if self.formula else []

    @property
    def sources(self) -> list[Expression]:
        """The given distributions that the formula uses."""
        return list(map(self._expression, self._outcome.sources_used))

    @cached_property
    def proof(self) -> Derivation | None:
        """A chain of named rules from the query to the formula."""
        steps = self._outcome.proof
        return None if steps is None else Derivation.of(self.query, steps, self._problem, self._problem.given)

    @property
    def steps(self) -> list[ProofStepRecord] | None:
        return proof_records(self._outcome.proof, self.query.names)

    @property
    def witness(self) -> WitnessRecord | None:
        """Two positive models that agree on all that is given and differ on the query."""
        witness = self._outcome.witness
        return witness_record(witness, self.query.names) if witness and not isinstance(witness, str) else None

    @property
    def suggestion(self) -> Expression | None:
        """The smallest further measurement or experiment found that would identify the query."""
        return self._expression(self._outcome.suggestion) if self._outcome.suggestion else None

    @property
    def advice(self) -> list[AdviceRecord]:
        """Where there is no formula: what to measure, randomize or rule out, each enough by itself."""
        return advice_records(self._outcome, self.query.names)

    @property
    def alternatives(self) -> list[FormulaRecord]:
        """The different estimands found: one for each minimal adjustment or front-door set, and others."""
        return [formula_record(self._outcome, each, self.query.names) for each in self._outcome.alternatives]

    def _record(self, extras: Extras) -> EstimandRecord:
        return estimand_record(self._outcome, self.query.names, extras, self.query.shown)

    def _document(self, extras: Extras) -> Document:
        names = with_plain_treatments(self.query.names, self._problem, self._outcome.lines(extras.steps))
        return estimand_document(self._outcome, names, extras, self.query.shown)

    def worksheet(self) -> str:
        return self.proof.worksheet() if self.proof else super().worksheet()


def identify(
    query: ExpressionLike,
    graph: GraphLike | None = None,
    given: Texts | Expression = None,
    *,
    assume: Texts = None,
    let: Texts = None,
    binary: bool = False,
    form: str = "sum",
    raw: bool = False,
    budget: int = limits.SOURCE_SEARCH_TERMS,
    progress: Progress | None = None,
) -> Estimand:
    """Express a query in the `given` distributions, or else in the observed joint.

    The formula is shortened and proved by the kernel, unless `raw` is set. `budget` bounds the terms that a
    search over given distributions breaks down, and `progress` is called with their count. `form` is "sum",
    "expectation" or "weighting".

    >>> str(identify("P(y|do(x))", graph="Z -> X -> Y; Z -> Y").formula)
    'sum_<z> P(y|x,z) P(z)'
    >>> identify("P(y|do(x))", graph="X -> Y; X <-> Y").verdict
    'not_identifiable'
    """
    problem = Problem(options_of(graph_of(graph, query), assume, let, binary))
    for source in [given] if isinstance(given, str | Expression) else given or ():
        problem.give(text_of(source, "given"))
    shown = query.shown if isinstance(query, Expression) else None
    if isinstance(query, str):
        parsed = expression_of(text_of(query, "query"), problem)
        tree, setting, shown = parsed.tree, parsed.setting, parsed.shown
    else:
        (tree,), setting = read_all(problem, query=query)
    if not isinstance(tree, Prob):
        refuse_too_deep(tree)
        if node_count(tree) > limits.QUERY_PARTS:
            raise InputError(f"the query has more than {limits.QUERY_PARTS:,} parts", code="limit")
    if problem.knowledge:
        raise InputError(
            "identify works without numbers", advice="eval gives the value that the facts determine"
        )
    sources = available(setting.graph, None if given is None else tuple(dict.fromkeys(problem.given)))
    if setting.graph is None and sources is None and not (setting.assumptions or setting.relations):
        advice = 'give a graph like "Z -> X -> Y; Z -> Y", or the available distributions'
        raise InputError("identification needs a graph", advice=advice)
    found = identify_from(tree, setting, sources, raw, budget, progress)
    if form != "sum":
        from symcausal.identification.forms import in_form  # most answers are wanted as sums

        found = in_form(
            found, form, tree, setting, sources, lambda each: reads_back([each], problem.names, problem)
        )
    return Estimand(QueryOutcome(tree, setting, sources, found), problem, shown)
