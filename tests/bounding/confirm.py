"""Judging bounds with the brute-force evaluator."""

from fractions import Fraction
from itertools import product

from tests.oracle.brute import Diagram, Model


def facts_of(data):
    return [f"{term} = {value}" for term, value in data.items()]


def table(model, names, do=""):
    """The joint distribution of some variables, as facts."""
    settings = product(*([f"{name}={value}" for value in model.values[name]] for name in names))
    terms = (f"P({','.join(setting)}{f'|do({do})' if do else ''})" for setting in settings)
    return {term: model.evaluate(term, {}) for term in terms}


def ends_in(model, interval):
    """The interval as two numbers, with its formulas evaluated in the model."""
    lower, upper = interval["lower"], interval["upper"]
    if isinstance(lower, str):
        return Fraction(lower), Fraction(upper)
    return max(model.evaluate(each, {}) for each in lower), min(model.evaluate(each, {}) for each in upper)


def confirm_attained(found, query, graph, data, assume=()):
    """Raise unless each reported model has the graph, the data and the assumptions, and is at its bound."""
    models = list(map(Model, found["models"]))
    for model, end in zip(models, (found["lower"], found["upper"]), strict=True):
        assert graph is None or Diagram(graph).admits(model)
        assert all(model.evaluate(term, {}) == Fraction(value) for term, value in data.items())
        assert all(map(model.satisfies, assume))
        assert model.evaluate(query, {}) == Fraction(end)
    return models
