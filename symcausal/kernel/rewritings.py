"""Rules that rewrite an expression as one that is equal, and defined, wherever it is defined."""

from collections.abc import Container
from itertools import product

from symcausal.base.errors import Budget
from symcausal.expr.binding import substitute, without_means
from symcausal.expr.domains import Domains
from symcausal.expr.nodes import Expr, Prob, Sum, addition, map_children, summed, variables_of
from symcausal.kernel.graphoid import Graphoid
from symcausal.kernel.readback import in_joints
from symcausal.kernel.setting import Setting
from symcausal.kernel.theorem import Grounds, Theorem, certify, declared_values


def multiplied_out(expr: Expr, budget: Budget) -> Theorem:
    """In joint probabilities, with what sums to 1 or cancels gone."""
    return certify(expr, "=", in_joints(expr, Prob, budget), Grounds(), is_rewriting=True)


def written_out(expr: Expr, variables: Container[str], domains: Domains, budget: Budget) -> Theorem:
    """With the sums over these variables as additions, where their values are declared."""
    used: dict[str, None] = {}

    def visit(node: Expr) -> Expr:
        budget.spend(1)
        if not isinstance(node, Sum):
            return map_children(node, visit)
        declared = domains.declared_among(symbol for symbol in node.symbols if symbol.variable in variables)
        used.update(dict.fromkeys(symbol.variable for symbol in declared))
        cases = (dict(zip(declared, chosen, strict=True)) for chosen in product(*declared.values()))
        body = addition(visit(substitute(node.body, values)) for values in cases)
        return summed((symbol for symbol in node.symbols if symbol not in declared), body)

    new = visit(without_means(expr))
    return certify(expr, "=", new, declared_values(used, domains), is_rewriting=True)


def without_idle_conditions(term: Prob, graphoid: Graphoid) -> Theorem | None:
    if term.do or not term.is_simple:
        return None
    kept, support = graphoid.reduced(variables_of(term.outcomes), variables_of(term.given))
    new = Prob(term.outcomes, tuple(event for event in term.given if event.variable in kept))
    return None if new == term else certify(term, "=", new, graphoid.grounds(support), is_rewriting=True)


def exchanged(term: Prob, other: Prob, setting: Setting, budget: Budget) -> Theorem | None:
    """As another term that has the same normal form on the graph."""
    setting.normalizer.start(budget, term)
    is_equal = setting.normalizer.form(other) == setting.normalizer.form(term)
    if not is_equal or not setting.positivity.covers(other.given + other.do):
        return None
    return certify(term, "=", other, Grounds(graph=setting.graph), is_rewriting=True)
