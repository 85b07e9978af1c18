"""Steps that may be false only as we read them.

An author leaves much to the prose. Where a step rests on something that the prose may supply, it stands if it
can be proved without that, and is otherwise unreadable with a question: it is never refuted.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from symcausal.base.errors import InputError
from symcausal.checker.claims import Chain, Link
from symcausal.checker.misreading import misreading
from symcausal.expr.binding import free_symbols, substitute
from symcausal.expr.nodes import (
    Addition,
    Constant,
    Expectation,
    Expr,
    Number,
    Outcome,
    Prob,
    Quantity,
    Sum,
    Symbol,
    addition,
    has_terms,
    is_causal,
    own_events,
    variables_in,
    walk,
)
from symcausal.graph.mixed import MixedGraph
from symcausal.kernel.setting import Setting
from symcausal.prover.prove import proves


class Doubt(NamedTuple):
    message: str
    advice: str | None = None


class Surroundings(NamedTuple):
    """What the rest of the document says about a chain."""

    speaks_of_independence: bool = False
    other_graphs: Sequence[tuple[str, MixedGraph]] = ()
    why_no_graph: str = ""
    picture: str = ""  # where an image may show a later graph than the one in force


GRAPH_ADVICE = "give it with --graph, or in a comment such as % symcausal graph: X -> Y"
NO_VALUE = Doubt("this step uses numbers that weren't declared", "state them, as in --let 'P(X=1) = 0.3'")
_IN_TEXT = (
    (
        r"/\s*(\\\w+\s*)?[^\s()]*\([^()]*\)\s*(\\\w+\{)?[PpE]r?\}?\s*[(\[]",
        Doubt("it isn't clear how much the / divides by", "bracket the divisor"),
    ),
    (r"[0-9]\s*(\.\.\.|\\l?dots|\\cdots)", Doubt("a decimal is cut short", "round it")),
    (r"\\(bar|overline)\b", Doubt("a bar could mean a complement, a mean or a history", r"write \neg A")),
    (r"\\\||\\Vert|\|\|", Doubt("a double bar could condition or intervene", r"write \mid, or do(x)")),
)


def holds(link: Link, chain: Chain) -> bool:
    if chain.knowledge or not variables_in(link.left, link.right):
        from symcausal.checker.numeric import judge  # most documents have no numbers

        return judge(link, chain.setting, chain.knowledge, True).decision.verdict == "proved"
    return proves(link.left, link.right, chain.setting)


def doubt_about(link: Link, chain: Chain, written: str, around: Surroundings) -> Doubt | None:
    """Why the step shouldn't be judged, if there is a reason and the step can't be proved."""
    if not link.affirmed or link.independence:
        return None
    doubt = next(_doubts(link, chain, written, around), None)
    return doubt if doubt and not holds(link, chain) else None


def _doubts(link: Link, chain: Chain, written: str, around: Surroundings) -> Iterator[Doubt]:
    sides, setting = (link.left, link.right), chain.setting
    nodes = [node for side in sides for node in walk(side)]
    if setting.graph is None and not setting.potential and any(getattr(node, "do", ()) for node in nodes):
        yield Doubt(f"a step with do needs a graph{around.why_no_graph}", GRAPH_ADVICE)
    yield from (doubt for pattern, doubt in _IN_TEXT if re.search(pattern, written))
    variables = variables_in(*sides)
    if not variables:
        return
    free = free_symbols(*sides)
    if _puts_in_numbers(link):
        if not _is_settled(link, chain):
            yield NO_VALUE
    elif link.is_approximate:
        yield Doubt("an approximation with no numbers is not checked")
    if any(isinstance(node, Quantity) and node.value in free for node in nodes):
        yield Doubt("a value is used as a number, as if from an equation that wasn't declared")
    if any(isinstance(node, Expectation) and _is_random_term(node.body) for node in nodes):
        yield Doubt("it isn't clear which capitals this expectation averages over", "write E_Z[...]")
    values = {event.value for node in nodes for event in own_events(node)}
    constants = {value.text for value in values if isinstance(value, Constant)}
    if error := misreading(*sides, setting, chain.names):
        yield Doubt(error.message, error.advice)
    if chain.names.is_open and any(_adds_over_events(node, free) for node in nodes):
        advice = "write them as values of one variable, as in P(H=1) and P(H=2)"
        yield Doubt("the added terms may name events that exclude each other", advice)
    undeclared = [name for name in variables if not setting.domains.of(name)]
    if undeclared and constants <= {"0", "1"} and (constants or any(symbol.mark for symbol in free)):
        two_valued = replace(setting, domains=setting.domains.with_two_valued(undeclared))
        if not holds(link, chain) and proves(*sides, two_valued):
            yield Doubt("this step holds if the variables have two values", "say so with --binary")
    is_bare = setting.graph is None and not setting.assumptions
    if is_bare and around.speaks_of_independence and _holds_unconfounded(link, setting, variables):
        yield Doubt("this step needs an independence that wasn't declared", "give --graph or --assume")
    if around.picture and setting.graph:
        message = f"this step can't be proved in {chain.graph_origin}, but {around.picture} may show another"
        yield Doubt(message, GRAPH_ADVICE)
    for origin, graph in around.other_graphs:
        if set(variables) <= set(graph.declared) and proves(*sides, replace(setting, graph=graph)):
            yield Doubt(f"this step holds in {origin}, but not in {chain.graph_origin}", GRAPH_ADVICE)


def _adds_over_events(node: Expr, free: Sequence[Symbol]) -> bool:
    """Whether each added term has a name of its own, as in `P(e|sick) P(sick) + P(e|well) P(well)`."""
    if not isinstance(node, Addition):
        return False
    names = [{symbol.variable for symbol in free_symbols(term) if symbol in free} for term in node.terms]
    counts = Counter(name for own in names for name in own)
    return all(any(counts[name] == 1 for name in own) for own in names)


def _is_random_term(body: Expr) -> bool:
    return isinstance(body, Prob) and any(isinstance(event.value, Outcome) for event in body.outcomes)


def _puts_in_numbers(link: Link) -> bool:
    left, right = (
        {node.value for node in walk(side) if isinstance(node, Number)} - {0, 1}
        for side in (link.left, link.right)
    )
    return left != right or not (has_terms(link.left) and has_terms(link.right))


def _is_settled(link: Link, chain: Chain) -> bool:
    """Whether the declared numbers fix both sides."""
    from symcausal.checker.numeric import judge

    found = chain.knowledge and judge(link, chain.setting, chain.knowledge, True)
    return bool(found and (found.decision.verdict != "refuted" or (found.sides and found.sides.differs)))


def _holds_unconfounded(link: Link, setting: Setting, variables: Sequence[str]) -> bool:
    """Whether the step holds where nothing is related but treatments to their outcomes."""
    edges = set[tuple[str, str]]()
    for node in (node for side in (link.left, link.right) for node in walk(side)):
        worlds = [(event.variable, event.world) for event in own_events(node)]
        if isinstance(node, Quantity):
            worlds.append((getattr(node.value, "variable", ""), getattr(node.value, "world", ())))
        edges.update((cause.variable, name) for name, world in worlds for cause in world)
    try:
        graph = MixedGraph(variables, sorted(edges), (), ())
    except InputError:
        return is_causal(link.left, link.right)
    return proves(link.left, link.right, replace(setting, graph=graph))


def with_wide_sums(expr: Expr, free: Sequence[Symbol]) -> Expr:
    """`sum_z a(z) - b(z)` as one sum, where nothing else in the chain explains the second z."""
    if not isinstance(expr, Addition):
        return expr
    for position, term in enumerate(expr.terms):
        if not isinstance(term, Sum):
            continue
        plain = [Symbol(symbol.variable) for symbol in term.symbols]
        strays = {symbol for symbol in plain if symbol not in free}
        later = list(expr.terms[position + 1 :])
        count = next((at for at, own in enumerate(later) if strays.isdisjoint(free_symbols(own))), len(later))
        if count and len(strays) == len(plain):
            body = substitute(term.body, dict(zip(term.symbols, plain, strict=True)))
            wide = Sum(tuple(plain), addition([body, *later[:count]]))
            return addition([*expr.terms[:position], wide, *later[count:]])
    return expr
