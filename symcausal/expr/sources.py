"""Which terms an available distribution provides."""

from collections.abc import Sequence

from symcausal.expr.binding import without_means
from symcausal.expr.nodes import Constant, Expr, Prob, terms_of, variables_of


def provides(source: Prob, term: Prob) -> bool:
    """Whether the term is the source, or a marginal or conditional of it."""
    outcomes, given = set(variables_of(source.outcomes)), set(variables_of(source.given))
    return (
        not any(event.world for event in term.events)
        and set(variables_of(term.do)) == set(variables_of(source.do))
        and set(variables_of(term.outcomes)) <= outcomes
        and given <= set(variables_of(term.given)) <= outcomes | given
        and all(event in term.events for event in source.events if isinstance(event.value, Constant))
    )


def unprovided(expr: Expr, sources: Sequence[Prob]) -> list[Prob]:
    terms = dict.fromkeys(terms_of(without_means(expr)))
    return [term for term in terms if not any(provides(source, term) for source in sources)]
