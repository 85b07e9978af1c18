"""Derivations that are built one named rule at a time."""

from collections.abc import Iterable, Sequence
from copy import copy
from typing import Any

from symcausal.api.expression import Expression, ExpressionLike, graph_of, read_all, text_of
from symcausal.api.graph.graph import GraphLike
from symcausal.api.notation import authors_names
from symcausal.api.options import Texts, options_of
from symcausal.api.result import Result
from symcausal.base.errors import InputError
from symcausal.expr.binding import unshadow
from symcausal.expr.nodes import Events, Expr, Prob
from symcausal.read.problem import Problem
from symcausal.rules.catalog import RULES, citations
from symcausal.rules.steps import Step
from symcausal.write.document import Document, Extras
from symcausal.write.records import ProofStepRecord
from symcausal.write.views import proofs


class Derivation(Result):
    """An immutable chain of equal expressions. `apply` gives a longer one.

    >>> start = Derivation("P(y|do(x))", graph="X -> Y")
    >>> print(start.apply("rule 2", variables="x"))
    P(y|do(x))
      = P(y|x)   by rule 2: Y _||_ X once the arrows out of X are removed
    """

    def __init__(
        self,
        start: ExpressionLike,
        graph: GraphLike | None = None,
        *,
        assume: Texts = None,
        let: Texts = None,
        binary: bool = False,
    ) -> None:
        self._problem = Problem(options_of(graph_of(graph, start), assume, let, binary))
        (tree,), setting = read_all(self._problem, expression=start)
        self.start = Expression(tree, self._problem.names, setting)
        self._steps: tuple[Step, ...] = ()
        self._given: Sequence[Prob] = ()

    @classmethod
    def of(
        cls, start: Expression, steps: Sequence[Step], problem: Problem, given: Sequence[Prob] = ()
    ) -> "Derivation":
        derivation = cls.__new__(cls)
        derivation.start, derivation._steps, derivation._problem = start, tuple(steps), problem
        derivation._given = given
        return derivation

    @property
    def expression(self) -> Expression:
        """The last line."""
        return (
            Expression(self._steps[-1].expr, self.start.names, self.start.setting)
            if self._steps
            else self.start
        )

    @property
    def steps(self) -> list[ProofStepRecord]:
        return [proofs.proof_step_record(step, self.start.names) for step in self._steps]

    def apply(
        self,
        rule: str | int,
        term: ExpressionLike | None = None,
        variables: str | Iterable[str] = (),
        *,
        to: ExpressionLike | None = None,
        backward: bool = False,
        occurrence: int | None = None,
    ) -> "Derivation":
        """Rewrite `term`, or the whole last line, by a rule. `RuleError` says what forbids it.

        Name the `variables` that the rule acts on, or give the result as `to`. A law of probability expands
        one term; given several terms, or `backward`, it contracts them.
        """
        from symcausal.rules.apply import Request, apply_rule  # a proof that is only printed needs neither

        rule = f"rule {rule}" if isinstance(rule, int) else rule
        named = [rule] if rule in RULES else citations(rule)
        if len(named) != 1 or named[0] not in RULES:
            raise InputError(f"unknown rule {rule}", advice=f"the rules are {', '.join(RULES)}")
        request = Request(
            named[0],
            self._read(term, "term"),
            self._events(variables),
            backward,
            self._read(to, "to"),
            occurrence,
        )
        step = apply_rule(self.expression.tree, request, self.start.setting)
        return self._with(step)

    def rewrites(self, term: ExpressionLike | None = None) -> list["Derivation"]:
        """This derivation continued by each rule that applies to `term`, or to the last line.

        >>> [str(each.expression) for each in Derivation("P(y|do(x))", graph="X -> Y").rewrites()]
        ['P(y|x)']
        """
        from symcausal.rules.apply import rewrites

        return list(
            map(self._with, rewrites(self.expression.tree, self._read(term, "term"), self.start.setting))
        )

    def _with(self, step: Step) -> "Derivation":
        return self.of(
            self.start, (*self._steps, step._replace(expr=unshadow(step.expr))), self._problem, self._given
        )

    def _read(self, text: ExpressionLike | None, label: str) -> Expr | None:
        return None if text is None else copy(self._problem).expressions(text_of(text, label))[0][0]

    def _events(self, variables: str | Iterable[str]) -> Events:
        listed = variables if isinstance(variables, str) else ",".join(variables)
        term = self._read(f"P({listed})", "variables") if listed else None
        return term.outcomes if isinstance(term, Prob) else ()

    def worksheet(self) -> str:
        """The derivation with its graph, assumptions and values, as a file for `symcausal check`."""
        start = self.start
        return proofs.worksheet(start.tree, self._steps, start.setting, self._given, start.names)

    def __len__(self) -> int:
        return len(self._steps)

    def _record(self, extras: Extras) -> dict[str, Any]:
        return {"start": str(self.start), "steps": self.steps}

    def _document(self, extras: Extras) -> Document:
        start = self.start
        names = authors_names(self._problem, [start.tree, *(step.expr for step in self._steps)], start.names)
        figures = proofs.proof_figures(start.setting.graph, self._steps, names)
        return [proofs.proof_equations(start.tree, self._steps, names), *figures]


def proof_between(start: Expression, end: Expression, problem: Problem) -> Derivation | None:
    from symcausal.rules.proofs import find_proof  # most answers are wanted without their proof

    steps = find_proof(start.tree, end.tree, start.setting)
    return None if steps is None else Derivation.of(start, steps, problem, problem.given)
