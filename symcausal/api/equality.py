"""`equal` and `prove`."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from symcausal.api.derivation import Derivation, proof_between
from symcausal.api.expression import Expression, ExpressionLike, graph_of, read_link
from symcausal.api.graph.graph import GraphLike
from symcausal.api.notation import authors_names
from symcausal.api.options import ModelLike, Texts, options_of
from symcausal.api.result import Result
from symcausal.base import limits
from symcausal.base.allowance import one_claim
from symcausal.base.collector import seldom_collecting
from symcausal.base.errors import InputError, listing
from symcausal.base.status import OK, UNDECIDED, WRONG
from symcausal.checker.chains import CheckedStep
from symcausal.checker.claims import Link
from symcausal.checker.decide import TOO_MUCH, Decision, claim_allowance
from symcausal.checker.judge import explained, judge
from symcausal.checker.judgement import Judgement
from symcausal.checker.misreading import misreading
from symcausal.checker.needs.used import assumptions_used
from symcausal.checker.scope import StepScope
from symcausal.kernel.setting import Setting
from symcausal.read.problem import Problem
from symcausal.rules.steps import Step
from symcausal.write.document import Document, Extras
from symcausal.write.records import CounterexampleRecord, NeedRecord, ProofStepRecord
from symcausal.write.views.equality import equality_document
from symcausal.write.views.verdicts import verdict_record

RELATIONS = ("=", "<=", "<", ">=", ">", "propto")


class Equality(Result):
    """The verdict on one relation, with its evidence. `limit` says why it is undecided."""

    def __init__(self, link: Link, setting: Setting, problem: Problem, with_steps: bool) -> None:
        self.left, self.right = (Expression(side, problem.names, setting) for side in (link.left, link.right))
        self.left.shown, self.right.shown = link.shown or (None, None)
        self._problem, self._with_steps = problem, with_steps
        self._scope = StepScope(setting, problem.names, problem.knowledge, explains=False)
        self._found = found = _judged(link, self._scope)
        self.verdict, self.limit = found.decision.verdict, found.decision.limit
        if self.verdict == "refuted" and (error := misreading(link.left, link.right, setting, problem.names)):
            raise error

    @cached_property
    def _judgement(self) -> Judgement:
        with one_claim(lambda: limits.EXPLANATION_WORK):
            return explained(self._found, self._scope)
        return self._found

    @property
    def exit_status(self) -> int:
        return {"proved": OK, "refuted": WRONG}.get(self.verdict, UNDECIDED)

    @property
    def counterexample(self) -> CounterexampleRecord | None:
        """The model, the values of the free symbols, and the two sides there."""
        return verdict_record(_step(self._found), self.left.names)["counterexample"]

    @property
    def needs(self) -> list[NeedRecord]:
        """What would make a refuted claim true, if anything ordinary would."""
        return verdict_record(_step(self._judgement), self.left.names)["needs"]

    @cached_property
    def assumptions(self) -> list[str]:
        """What the proof rests on, beyond the graph."""
        return assumptions_used(self.left.tree, self.right.tree, self.left.setting) if self else []

    @cached_property
    def proof(self) -> Derivation | None:
        """A chain of named rules from left to right, if the equation is proved and one is found."""
        if not self or self._judgement.link.relation != "=":
            return None
        if self._judgement.is_numeric:
            step = Step(self.right.tree, "substitution", self.left.tree, self.right.tree)
            return Derivation.of(self.left, [step], self._problem)
        return proof_between(self.left, self.right, self._problem)

    @property
    def steps(self) -> list[ProofStepRecord] | None:
        return None if self.proof is None else self.proof.steps

    def worksheet(self) -> str:
        return self.proof.worksheet() if self.proof else super().worksheet()

    def _record(self, extras: Extras) -> dict[str, Any]:
        steps = {"steps": self.steps} if extras.steps or self._with_steps else {}
        return {**verdict_record(_step(self._judgement, self.assumptions), self.left.names), **steps}

    def _document(self, extras: Extras) -> Document:
        wants_proof = bool(self) and (extras.steps or self._with_steps)
        proof = self.proof._steps if wants_proof and self.proof is not None else None
        step = _step(self._judgement, self.assumptions)
        lines = [self.left.tree, *(each.expr for each in proof or ()), self.right.tree]
        names = authors_names(self._problem, lines, self.left.names)
        if self.left.tree == self.right.tree:  # a name and what it stands for must not print alike
            names = names.spelled_out()
        return equality_document(step, self._judgement.link, self.left.setting, names, proof, wants_proof)


def _judged(link: Link, scope: StepScope) -> Judgement:
    with claim_allowance(link.left, link.right, scope.setting):
        return judge(link, scope, False)
    return Judgement(link, Decision("undecided", limit=TOO_MUCH))


def _step(found: Judgement, assumptions: Sequence[str] = ()) -> CheckedStep:
    return CheckedStep(
        found.link, found.decision, obstacle=found.obstacle, sides=found.sides, assumptions=assumptions
    )


@seldom_collecting
def _compare(
    left: ExpressionLike, relation: str, right: ExpressionLike, problem: Problem, with_steps: bool
) -> Equality:
    if relation not in RELATIONS:
        raise InputError(f"unknown relation {relation}", advice=f"the relations are {listing(RELATIONS)}")
    return Equality(*read_link(problem, left, right, relation), problem, with_steps)


def equal(
    left: ExpressionLike,
    right: ExpressionLike,
    graph: GraphLike | None = None,
    *,
    relation: str = "=",
    assume: Texts = None,
    let: Texts = None,
    binary: bool = False,
    model: ModelLike | None = None,
) -> Equality:
    """Prove or refute that two expressions agree in every positive model of the graph and the assumptions.

    `relation` asks instead about an inequality or a proportion.

    >>> equal("P(x,y)", "P(x)", relation="<=").verdict
    'proved'
    >>> equal("P(y|do(x))", "sum_<z> P(y|x,z) P(z)", graph="Z -> X -> Y; Z -> Y").verdict
    'proved'
    """
    options = options_of(graph_of(graph, left, right), assume, let, binary, model)
    return _compare(left, relation, right, Problem(options), with_steps=False)


def prove(
    left: ExpressionLike,
    right: ExpressionLike,
    graph: GraphLike | None = None,
    *,
    relation: str = "=",
    assume: Texts = None,
    let: Texts = None,
    binary: bool = False,
    model: ModelLike | None = None,
) -> Equality:
    """`equal`, with the proof written out.

    >>> [step["rule"] for step in prove("P(y|do(x))", "P(y|x)", graph="X -> Y").steps]
    ['rule2']
    """
    options = options_of(graph_of(graph, left, right), assume, let, binary, model)
    return _compare(left, relation, right, Problem(options), with_steps=True)
