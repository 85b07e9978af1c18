"""`simplify`."""

from typing import Any

from symcausal.api.derivation import proof_between
from symcausal.api.expression import Expression, ExpressionLike, graph_of, read_all
from symcausal.api.graph.graph import GraphLike
from symcausal.api.notation import authors_names
from symcausal.api.options import Texts, options_of
from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.elaborate.chains.sides import refuse_too_deep
from symcausal.expr.nodes import Expr, node_count
from symcausal.identification import simplify as simplification
from symcausal.read.problem import Problem


class Simplified(Expression):
    """An expression that remembers the longer one that it equals."""

    def __init__(self, tree: Expr, original: Expression, problem: Problem) -> None:
        super().__init__(tree, original.names, original.setting)
        self.original = original
        self._problem = problem

    def to_dict(self, *, steps: bool = False, witness: bool = False) -> dict[str, Any]:
        proof = proof_between(self.original, self, self._problem) if steps else None
        return super().to_dict() | ({"steps": None if proof is None else proof.steps} if steps else {})


def simplify(
    expression: ExpressionLike,
    graph: GraphLike | None = None,
    *,
    assume: Texts = None,
    let: Texts = None,
    binary: bool = False,
) -> Simplified:
    """The shortest equal expression found. The kernel proves it equal.

    >>> simplify("sum_<z> P(y|x,z) P(z|x) P(x) / P(x)")
    Expression('P(y|x)')
    """
    problem = Problem(options_of(graph_of(graph, expression), assume, let, binary))
    (tree,), setting = read_all(problem, expression=expression)
    refuse_too_deep(tree)
    if node_count(tree) > limits.SIMPLIFIED_PARTS:
        message = f"the expression has more than {limits.SIMPLIFIED_PARTS:,} parts"
        raise InputError(message, advice="simplify its summands or factors one by one", code="limit")
    short = simplification.simplify(tree, setting)
    return Simplified(short, Expression(tree, authors_names(problem, [tree, short]), setting), problem)
