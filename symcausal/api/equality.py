"""`equal` and `prove`."""

from functools import cached_property
from typing import Any

from symcausal.api.derivation import Derivation
from symcausal.api.expression import Expression, ExpressionLike, graph_of, read_all
from symcausal.api.graph import GraphLike
from symcausal.api.options import ModelLike, Texts, options_of
from symcausal.api.result import OK, UNDECIDED, WRONG, Result
from symcausal.base.collector import seldom_collecting
from symcausal.base.errors import Place, diagnostic
from symcausal.checker.claims import Link
from symcausal.checker.decide import Verdict
from symcausal.checker.judge import judge
from symcausal.checker.misreading import misreading
from symcausal.checker.needs import assumptions_used
from symcausal.checker.scope import Scope
from symcausal.expr.nodes import variables_in
from symcausal.read.problem import Problem
from symcausal.rules.obstacles import Obstacle
from symcausal.rules.proofs import find_proof
from symcausal.rules.steps import Step
from symcausal.write.checked import decision_record, obstacle_notes, obstacle_record, sides_text
from symcausal.write.models import counterexample_lines, counterexample_page
from symcausal.write.page import Page, Paragraph, Row, chain

_NO_CHAIN = "the normal forms agree, but no chain of named rules was found"


class Equality(Result):
    """The verdict on one equation, with its evidence."""

    def __init__(self, left: Expression, right: Expression, problem: Problem, with_steps: bool) -> None:
        self.left, self.right = left, right
        self._problem = problem
        self._with_steps = with_steps
        self._link = Link(left.tree, right.tree, Place("", 1, 1, 0, ""))
        self._judgement = judge(self._link, Scope(left.setting, left.names, problem.knowledge), False)
        self._decision, self._sides = self._judgement.decision, self._judgement.sides
        if self.verdict == "refuted" and (
            error := misreading(left.tree, right.tree, left.setting, left.names)
        ):
            raise error

    @property
    def verdict(self) -> Verdict:
        return self._decision.verdict

    @property
    def limit(self) -> str | None:
        """Why the equation is undecided."""
        return self._decision.limit

    @property
    def counterexample(self) -> dict[str, Any] | None:
        """The model, the values of the free symbols, and the two sides there."""
        record: dict[str, Any] | None = self._record()["counterexample"]
        return record

    def _record(self) -> dict[str, Any]:
        return decision_record(self._decision, self.left.names, self._sides)

    @cached_property
    def assumptions(self) -> list[str]:
        """What the proof rests on, beyond the graph."""
        return assumptions_used(self.left.tree, self.right.tree, self.left.setting) if self else []

    @cached_property
    def proof(self) -> Derivation | None:
        """A chain of named rules from left to right, if the equation is proved and one is found."""
        if self and self._judgement.is_numeric:
            step = Step(self.right.tree, "substitution", self.left.tree, self.right.tree)
            return Derivation.of(self.left, [step], self._problem)
        steps = find_proof(self.left.tree, self.right.tree, self.left.setting) if self else None
        return None if steps is None else Derivation.of(self.left, steps, self._problem)

    def worksheet(self) -> str:
        return self.proof.worksheet() if self.proof else super().worksheet()

    @property
    def steps(self) -> list[dict[str, Any]] | None:
        return None if self.proof is None else self.proof.steps

    @property
    def exit_status(self) -> int:
        return {"proved": OK, "refuted": WRONG}.get(self.verdict, UNDECIDED)

    @cached_property
    def _obstacle(self) -> Obstacle | None:
        return self._judgement.obstacle

    def to_dict(self, *, steps: bool = False, witness: bool = False) -> dict[str, Any]:
        record = self._record()
        record |= {
            "left": str(self.left),
            "right": str(self.right),
            "assumptions": self.assumptions,
            "problem": obstacle_record(self._obstacle),
        }
        return record | ({"steps": self.steps} if steps or self._with_steps else {})

    def text(self, *, steps: bool = False, witness: bool = False) -> str:
        headline = f"{self.verdict}: {self.left} = {self.right}"
        headline += f"\n  assuming: {'; '.join(self.assumptions)}" if self.assumptions else ""
        if self and (steps or self._with_steps):
            return (
                diagnostic(headline, None, [_NO_CHAIN])
                if self.proof is None
                else f"{diagnostic(headline, None)}\n\n{self.proof}"
            )
        notes = [f"limit: {self.limit}"] if self.limit else []
        notes += [self._obstacle.headline] if self._obstacle and self._obstacle.headline else []
        notes += obstacle_notes(self._obstacle)
        if self._sides:
            notes.append(sides_text(self._sides, self.left.names))
        elif found := self._decision.counterexample:
            notes += counterexample_lines(
                found, variables_in(self.left.tree, self.right.tree), self.left.names
            )
        return diagnostic(headline, None, notes)

    def _page(self, *, steps: bool = False, witness: bool = False) -> Page:
        left, right, names = self.left.tree, self.right.tree, self.left.names
        wants_proof = self and (steps or self._with_steps)
        if wants_proof and self.proof is not None:
            return [Paragraph(["Proved:"]), *self.proof._page()]
        relation = {"proved": "=", "refuted": r"\neq"}.get(self.verdict, r"\overset{?}{=}")
        remark = _NO_CHAIN if wants_proof else self.limit
        headline = Paragraph([f"{self.verdict.capitalize()}{f' ({remark})' if remark else ''}:"])
        found = self._decision.counterexample
        evidence = counterexample_page(found, variables_in(left, right), names) if found else ()
        if self._sides:
            evidence = [Paragraph([f"Here {sides_text(self._sides, names)}."])]
        return [headline, chain(left, [Row(relation, right)], names), *evidence]


@seldom_collecting()
def _compare(left: ExpressionLike, right: ExpressionLike, problem: Problem, with_steps: bool) -> Equality:
    trees, setting = read_all(problem, left=left, right=right)
    first, second = (Expression(tree, problem.names, setting) for tree in trees)
    return Equality(first, second, problem, with_steps)


def equal(
    left: ExpressionLike,
    right: ExpressionLike,
    graph: GraphLike | None = None,
    *,
    assume: Texts = None,
    let: Texts = None,
    binary: bool = False,
    model: "ModelLike | None" = None,
) -> Equality:
    """Prove or refute that two expressions agree in every positive model of the graph and the assumptions.

    >>> equal("P(y|do(x))", "sum_<z> P(y|x,z) P(z)", graph="Z -> X -> Y; Z -> Y").verdict
    'proved'
    """
    return _compare(
        left,
        right,
        Problem(options_of(graph_of(graph, left, right), assume, let, binary, model)),
        with_steps=False,
    )


def prove(
    left: ExpressionLike,
    right: ExpressionLike,
    graph: GraphLike | None = None,
    *,
    assume: Texts = None,
    let: Texts = None,
    binary: bool = False,
    model: "ModelLike | None" = None,
) -> Equality:
    """`equal`, with the proof written out.

    >>> [step["rule"] for step in prove("P(y|do(x))", "P(y|x)", graph="X -> Y").steps]
    ['rule2']
    """
    return _compare(
        left,
        right,
        Problem(options_of(graph_of(graph, left, right), assume, let, binary, model)),
        with_steps=True,
    )
