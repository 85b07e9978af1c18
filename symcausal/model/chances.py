"""The chances that a model gives to a policy."""

from collections.abc import Sequence
from fractions import Fraction

from symcausal.base.errors import LimitReached
from symcausal.expr.policies import Policy
from symcausal.model.functions import Arguments, Functions


def draw_chances(
    name: str, policy: Policy, treatments: Sequence[Fraction | str], inputs: Arguments, functions: Functions
) -> None:
    """Give the policy's table a distribution over the treatments, unless it has one at these inputs.

    Drawing from a table that was made so gives that table again.
    """
    table, rows = functions.tables.setdefault(name, {}), [(value, *inputs) for value in treatments]
    if rows[0] in table:
        return
    drawn = [functions.draw(name, row) for row in rows]
    if not all(isinstance(cell, int | Fraction) for cell in drawn):
        raise LimitReached(f"the policy {policy.name} has no exact value here")
    weights = [abs(Fraction(cell)) for cell in drawn]
    if policy.is_rule or not any(weights):
        weights = [Fraction(place == weights.index(max(weights))) for place in range(len(rows))]
    table.update((row, weight / sum(weights)) for row, weight in zip(rows, weights, strict=True))
