"""Applying a named rule to a chosen part of an expression."""

from collections import Counter
from collections.abc import Hashable
from contextlib import suppress
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.errors import Budget, InputError, LimitReached
from symcausal.expr.binding import all_symbols, fresh_symbol
from symcausal.expr.nodes import (
    Event,
    Events,
    Expr,
    Independence,
    Prob,
    Symbol,
    generic_event,
    terms_of,
    variables_in,
    variables_of,
)
from symcausal.expr.printer import plain
from symcausal.graph.separation import Path
from symcausal.kernel.setting import Setting
from symcausal.prover.prove import proves
from symcausal.rules import probability as laws
from symcausal.rules.blocks import arrange, flatten, key, merged
from symcausal.rules.calculus import Calculus
from symcausal.rules.catalog import CALCULUS, title
from symcausal.rules.chains import find_chain
from symcausal.rules.moves import Mover
from symcausal.rules.obstacles import confounding_edge, obstacle
from symcausal.rules.probability import without
from symcausal.rules.replay import located
from symcausal.rules.steps import Position, Step, positions


class RuleError(InputError):
    """A rule doesn't apply. Where an independence is what fails, it is given with an open path."""

    condition: Independence | None = None
    path: Path | None = None


class Request(NamedTuple):
    rule: str
    part: Expr | None = None  # None is the whole expression
    events: Events = ()
    backward: bool = False
    target: Expr | None = None
    occurrence: int | None = None  # counted from 1


def apply_rule(expr: Expr, request: Request, setting: Setting) -> Step:
    rule, part = request.rule, request.part or expr
    shrinks = request.backward or not isinstance(part, Prob)
    if rule in laws.LAWS and shrinks and request.target is None:
        step = _contract(expr, request, setting)
    else:
        node, into = _locate(expr, part, request.occurrence)
        new, condition = _rewrite(expr, node, request, setting)
        step = Step(into(new), rule, node, new, condition)
    if not proves(expr, step.expr, setting):
        raise RuleError(f"{plain(step.old)} = {plain(step.new)} can't be proved here")
    return located(expr, step)


def rewrites(expr: Expr, part: Expr | None, setting: Setting) -> list[Step]:
    """Every step that one rule makes of one term, for one variable at a time, and every contraction."""
    if part is not None:
        _locate(expr, part, 1)
    names = setting.graph.names if setting.graph else variables_in(expr)
    requests = [Request(law, part, backward=True) for law in laws.LAWS]
    for term in dict.fromkeys(terms_of(part or expr)):
        for name in names:
            for rule in ("rule2", "rule3", "rule1" if term.do else "independence", *laws.LAWS):
                requests.append(Request(rule, term, (generic_event(name),), occurrence=1))
        requests.append(Request("truncated_factorization", term, occurrence=1))
    found: dict[Hashable, Step] = {}
    for request in requests:
        with suppress(RuleError):
            step = apply_rule(expr, request, setting)
            found.setdefault(key(step.expr), step)
    return [step for identity, step in found.items() if identity != key(expr)]


def _locate(expr: Expr, part: Expr, occurrence: int | None) -> Position:
    found = [position for position in positions(expr) if key(position[0]) == key(part)]
    if not found:
        terms = ", ".join(dict.fromkeys(map(plain, terms_of(expr))))
        raise RuleError(f"{plain(part)} is not in {plain(expr)}", advice=f"its terms are {terms}")
    if not 1 <= (occurrence or 1) <= len(found) or (occurrence is None and len(found) > 1):
        raise RuleError(f"{plain(part)} occurs {len(found)} times", advice="choose one, as in occurrence=1")
    return found[(occurrence or 1) - 1]


def _rewrite(expr: Expr, node: Expr, request: Request, setting: Setting) -> tuple[Expr, Independence | None]:
    rule, target = request.rule, request.target
    if rule in CALCULUS or (rule in ("consistency", "exclusion") and target is not None):
        return _exchange(node, request, setting)
    if rule == "truncated_factorization":
        return _factorize(expr, node, request, setting), None
    if target is not None:
        steps = find_chain(node, target, setting if rule == "assumed_equation" else setting.bare)
        if steps is None or not {rule} <= {step.rule for step in steps} <= {rule, "algebra", "substitution"}:
            raise RuleError(f"{title(rule)} doesn't turn {plain(node)} into {plain(target)}")
        return target, None
    if rule == "algebra":
        block = flatten(node)
        inner = [symbol for symbol in block.bound if symbol.variable in variables_of(request.events)]
        return merged(block) if request.backward else arrange(block, inner or None), None
    if rule not in laws.LAWS or not isinstance(node, Prob):
        raise RuleError(f"{title(rule)} can't be applied to {plain(node)}")
    return laws.LAWS[rule](node, _chosen_events(expr, node, request)), None


def _chosen_events(expr: Expr, term: Prob, request: Request) -> Events:
    rule, names = request.rule, variables_of(request.events)
    if rule in ("marginalization", "total_probability"):
        if not names or set(names) & set(variables_of(term.events)):
            raise RuleError(f"{title(rule)} needs variables that {plain(term)} doesn't mention")
        taken = all_symbols(expr)
        return tuple(
            Event(
                name, value if isinstance(value, Symbol) and value not in taken else fresh_symbol(name, taken)
            )
            for name, value, _ in request.events
        )
    pool, role = (term.outcomes, "outcomes") if rule == "chain_rule" else (term.given, "observations")
    default = pool[1:] if rule == "chain_rule" else pool
    chosen = tuple(event for event in pool if event.variable in names) if names else default
    if len(chosen) < max(1, len(names)) or (rule == "chain_rule" and chosen == pool):
        some = "some but not all" if rule == "chain_rule" else "some"
        raise RuleError(f"{title(rule)} needs {some} of the {role} of {plain(term)}")
    return chosen


def _exchange(node: Expr, request: Request, setting: Setting) -> tuple[Expr, Independence | None]:
    rule, target = request.rule, request.target
    if not isinstance(node, Prob):
        raise RuleError(f"{title(rule)} rewrites one term", advice='choose it, as in term="P(y|do(x))"')
    calculus = Calculus(setting)
    target = target or _toggled(node, rule, request.events)
    exchange = calculus.exchange(node, target) if isinstance(target, Prob) else None
    if exchange is None or (exchange.rule != rule and {exchange.rule, rule} != {"rule1", "independence"}):
        raise RuleError(f"{title(rule)} doesn't turn {plain(node)} into {plain(target)}")
    if not calculus.allows(exchange):
        found = obstacle(exchange, setting)
        error = RuleError("\n  ".join([found.headline, *found.facts]), advice=found.advice)
        error.condition, error.path = exchange.condition, found.path
        raise error
    return target, exchange.condition


def _toggled(term: Prob, rule: str, events: Events) -> Prob:
    """The term sets the direction: what it has is removed or exchanged, and what it lacks is added."""
    if not events and (rule in ("rule1", "independence") or not term.do):
        raise RuleError(f"say which variables {title(rule)} should change", advice='as in variables="z"')
    names = variables_of(events or term.do)
    given, do = (tuple(event for event in part if event.variable in names) for part in (term.given, term.do))
    if rule == "rule2":
        if len(given + do) < len(names):
            raise RuleError(
                f"rule 2 exchanges conditions of {plain(term)}, which lacks some of {', '.join(names)}"
            )
        return Prob(term.outcomes, do + without(term.given, given), without(term.do, do) + given)
    if rule == "rule3":
        return Prob(term.outcomes, term.given, without(term.do, do) + _without_variables(events, do))
    return Prob(term.outcomes, without(term.given, given) + _without_variables(events, given), term.do)


def _without_variables(events: Events, present: Events) -> Events:
    return tuple(event for event in events if event.variable not in variables_of(present))


def _factorize(expr: Expr, node: Expr, request: Request, setting: Setting) -> Expr:
    graph = setting.graph
    if graph is None:
        raise RuleError("truncated factorization needs a graph")
    term = node if isinstance(node, Prob) and not request.backward else request.target or _unfactorized(node)
    if not isinstance(term, Prob) or term.given or not term.is_simple:
        raise RuleError("truncated factorization expands a term with no observation after the bar")
    variables = laws.factorized_variables(term, graph)
    if edge := confounding_edge(graph, variables):
        raise RuleError(f"truncated factorization needs each table to be unconfounded, but {edge}")
    tables = laws.truncated_factorization(term, graph, variables, all_symbols(expr))
    written = request.target if term is node else node
    if written is not None and not proves(tables, written, setting.bare):
        raise RuleError(f"truncated factorization turns {plain(term)} into {plain(tables)}")
    return (request.target or tables) if term is node else term


def _unfactorized(tables: Expr) -> Prob:
    """The term that a product of tables would expand: what has no table of its own is set."""
    terms, bound = terms_of(tables), flatten(tables).bound
    outcomes = tuple(event for term in terms for event in term.outcomes)
    do = dict.fromkeys(event for term in terms for event in without(term.given, outcomes))
    return Prob(tuple(event for event in outcomes if event.value not in bound), (), tuple(do))


def _contract(expr: Expr, request: Request, setting: Setting) -> Step:
    wanted = Counter(map(key, terms_of(request.part))) if request.part else Counter()
    names = set(variables_of(request.events))
    mover = Mover(Calculus(setting.bare), Budget(limits.SEARCH_WORK, "moves"))
    skip = (request.occurrence or 1) - 1
    try:
        for node, into in positions(expr):
            for *_, edit in mover.moves(flatten(node)):
                used = terms_of(edit.old)
                summed = {symbol.variable for symbol in flatten(edit.old).bound}
                if (
                    edit.rule == request.rule
                    and wanted <= Counter(map(key, used))
                    and (not names or not summed or names == summed)
                ):
                    if not skip:
                        return Step(into(arrange(edit.block)), *edit[1:])
                    skip -= 1
    except LimitReached as error:
        raise RuleError(f"the search for a place to use {title(request.rule)} took {error}") from None
    raise RuleError(f"{title(request.rule)} doesn't shorten {plain(request.part or expr)}")
