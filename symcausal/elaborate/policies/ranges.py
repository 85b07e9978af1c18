"""The numbers that a policy's formula can give, from the declared values of what it reads."""

from fractions import Fraction
from itertools import islice, product

from symcausal.base import limits
from symcausal.expr.arithmetic import value_at
from symcausal.expr.binding import outcomes_in
from symcausal.expr.domains import Domains
from symcausal.expr.nodes import Expr, node_count


def numbers_given_by(formula: Expr, domains: Domains) -> list[Fraction]:
    """Those that it surely gives for some inputs. A formula with an unknown part may give others."""
    read = [outcome for outcome in outcomes_in(formula) if domains.of(outcome.variable)]
    choices = product(*([value.number for value in domains.of(name) or ()] for name, _ in read))
    most = 1 + limits.EXPRESSION_NODES // node_count(formula)
    found = (value_at(formula, dict(zip(read, each, strict=True))) for each in islice(choices, most))
    return sorted({number for number in found if number is not None})
