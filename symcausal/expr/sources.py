"""Which terms an available distribution provides."""

from collections.abc import Sequence

from symcausal.expr.binding import without_means
from symcausal.expr.nodes import Constant, Expr, Prob, terms_of, variables_of


def provides(source: Prob, term: Prob) -> bool:
    """Whether the term is the source, or a marginal or conditional of it.

    `P(Y=1,x)` is only a slice of a distribution. It gives `P(Y=1)` and `P(x|Y=1)`, but not `P(Y=1|x)`,
    which needs the other values of `Y`.
    """
    outcomes, given = set(variables_of(source.outcomes)), set(variables_of(source.given))
    asked, conditions = set(variables_of(term.outcomes)), set(variables_of(term.given))
    explicit = [event for event in source.events if isinstance(event.value, Constant)]
    return (
        not any(event.world for event in term.events)
        and set(variables_of(term.do)) == set(variables_of(source.do))
        and asked <= outcomes
        and given <= conditions <= outcomes | given
        and all(event in term.events for event in explicit)
        and (asked.isdisjoint(variables_of(explicit)) or conditions == given)
    )


def unprovided(expr: Expr, sources: Sequence[Prob]) -> list[Prob]:
    terms = dict.fromkeys(term for term in terms_of(without_means(expr)) if not term.is_indicator)
    return [term for term in terms if not any(provides(source, term) for source in sources)]
