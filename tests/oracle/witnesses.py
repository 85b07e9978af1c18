"""Confirming a formula's use of its sources, and a pair of models, by enumeration."""

from fractions import Fraction

from tests.oracle.brute import Diagram, Model
from tests.oracle.formula import parse


def confirm_witness(witness, query, graph=None, given=None, assume=()):
    """Raise unless positive models of the setting agree on the sources and differ on the query."""
    models = [Model(record) for record in witness["models"]]
    observed = [name for name in models[0].values if name not in witness["models"][0]["latent"]]
    for model in models:
        assert model.is_positive(observed)
        assert graph is None or Diagram(graph).admits(model)
        assert all(model.satisfies(claim) for claim in assume)
    for source in given or [f"P({','.join(observed).lower()})"]:
        tree = parse(source, observed)
        assert all(
            models[0].value(tree, at) == models[1].value(tree, at) for at in models[0].assignments(tree)
        )
    values = [model.evaluate(query, witness["at"]) for model in models]
    assert values == list(map(Fraction, witness["values"]))
    assert values[0] != values[1]


def _terms(tree):
    if tree[0] == "P":
        yield tree[1:]
    elif tree[0] == "E":
        yield ((tree[1][1], None, ()),), *tree[2:]
    elif tree[0] in ("+", "-", "*", "/", "sum"):
        yield from (term for part in tree[1:] if isinstance(part, tuple) for term in _terms(part))


def uses_only(formula, given, variables):
    """Whether each term is a marginal or conditional of one source."""

    def provides(source, term):
        (has, observed, actions), (wants, conditions, do) = (
            [{e[0] for e in part} for part in own] for own in (source, term)
        )
        explicit = {event for part in source for event in part if isinstance(event[1], str)}
        fits = wants <= has and observed <= conditions <= has | observed and do == actions
        # A conditional of an outcome that the source has at one value would need its other values.
        needs_total = wants & {event[0] for event in explicit} and conditions != observed
        is_indicator = len(wants) == 1 and wants == conditions
        return is_indicator or (fits and not needs_total and explicit <= {e for part in term for e in part})

    sources = [parse(source, variables)[1:] for source in given]
    return all(
        any(provides(source, term) for source in sources) for term in _terms(parse(formula, variables))
    )
