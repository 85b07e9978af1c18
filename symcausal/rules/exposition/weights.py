"""A weighted mean worked down to a sum with no weights: write it out, factorize the joint, and cancel."""

from collections import Counter
from collections.abc import Collection, Iterator
from functools import partial

from symcausal.expr.binding import as_sum, outcomes_in, substitute, without_means
from symcausal.expr.domains import Domains
from symcausal.expr.nodes import (
    ONE,
    ZERO,
    Addition,
    Constant,
    Events,
    Expectation,
    Expr,
    Negation,
    Prob,
    Quantity,
    Quotient,
    Sum,
    addition,
    events_in,
    map_children,
    number,
    signed_terms,
    terms_of,
    walk,
)
from symcausal.rules.blocks import Block, arrange, block_key, flatten, key, merged, replaced
from symcausal.rules.calculus import Calculus
from symcausal.rules.exposition.conditioning import factorization
from symcausal.rules.exposition.rewriting import on_each_term
from symcausal.rules.listed import joined_complement
from symcausal.rules.means import means_in, with_means
from symcausal.rules.shorten import in_reading_order
from symcausal.rules.steps import Step, end, everywhere
from symcausal.rules.summands import Summand, signed


def unweighted(expr: Expr, other: Expr, calculus: Calculus) -> list[Step]:
    """No steps unless some mean divides inside its brackets."""
    if not any(isinstance(node, Quotient) for mean in means_in(expr) for node in walk(mean.body)):
        return []
    domains, steps = calculus.setting.domains, list[Step]()
    listed = {name for name, value, _ in events_in(expr, other) if isinstance(value, Constant)}
    listed = {name for name in listed if domains.of(name)}

    def whole_line(rule: str, line: Expr) -> None:
        if key(line) != key(before := end(expr, steps)):
            steps.append(Step(line, rule, before, line))

    whole_line("complement", everywhere(partial(joined_complement, domains=domains), expr))
    whole_line("linearity", _spread(end(expr, steps), listed))
    whole_line("substitution", _written_out(end(expr, steps), listed, domains))
    divisors = [
        item for node in walk(end(expr, steps)) if isinstance(node, Quotient) for item in _below(node)
    ]
    graph, line = calculus.graph, end(expr, steps)
    divisors.sort(key=lambda term: graph.index[term.outcomes[-1].variable] if graph else len(term.given))
    averaged = {node.value for node in walk(line) if isinstance(node, Quantity)}
    on_each_term(expr, steps, lambda term: factorization(term, _groups(term, divisors, averaged)))
    factors = [term for term in terms_of(end(expr, steps)) if key(term) not in map(key, terms_of(line))]
    for factor in dict.fromkeys(factors):
        alike = (each for each in divisors if set(each.outcomes) == set(factor.outcomes))
        routes = (calculus.steps(factor, each) for each in alike)
        for step in next((route for route in routes if route is not None), []):
            steps.append(step._replace(expr=replaced(end(expr, steps), step.old, step.new)))
    whole_line("algebra", _cancelled(end(expr, steps), other))
    return [step._replace(expr=with_means(step.expr)) if _is_on_sums(step) else step for step in steps]


def _is_on_sums(step: Step) -> bool:
    return step.rule not in ("complement", "linearity")


def _below(quotient: Quotient) -> list[Prob]:
    return [item for item in flatten(quotient.denominator).top if isinstance(item, Prob)]


def _spread(expr: Expr, listed: Collection[str]) -> Expr:
    """Each mean split at its additions, but for those like `1 - A`, which only pick out a value."""
    if not isinstance(expr, Expectation):
        return map_children(expr, lambda child: _spread(child, listed))

    def summands(body: Expr) -> Iterator[Summand]:
        block = flatten(body)
        for place, item in enumerate(block.top):
            is_indicator = not terms_of(item) and all(each.variable in listed for each in outcomes_in(item))
            if isinstance(item, Addition | Negation) and (item is body or not is_indicator or means_in(item)):
                for is_added, part in signed_terms(item):
                    inner = summands(merged(block.replaced({place: part})))
                    yield from ((negative == is_added, summand) for negative, summand in inner)
                return
        yield True, body

    means = [(not is_added, Expectation(body, expr.given, expr.do)) for is_added, body in summands(expr.body)]
    return signed(means)


def _written_out(expr: Expr, listed: Collection[str], domains: Domains) -> Expr:
    """Each mean as its sum, at just the values of a treatment where the summand is not 0."""
    if not isinstance(expr, Expectation):
        return map_children(expr, lambda child: _written_out(child, listed, domains))
    blocks = [flatten(as_sum(expr))]
    numbers = {node.value for item in blocks[0].top for node in walk(item) if isinstance(node, Quantity)}
    for symbol in (each for each in blocks[0].bound if each in numbers and each.variable in listed):
        bodies = (merged(block.replaced({}, [symbol])) for block in blocks)
        cases = (
            substitute(body, {symbol: value})
            for body in bodies
            for value in domains.of(symbol.variable) or ()
        )
        blocks = [
            block for block in (flatten(everywhere(_folded, case)) for case in cases) if ZERO not in block.top
        ]
    return without_means(addition(map(merged, blocks)))


def _folded(node: Expr) -> Expr | None:
    """An explicit value as its number, and `1 - 0` as 1."""
    match node:
        case Quantity(Constant() as value) if value.number is not None:
            return number(value.number)
        case Addition((first, Negation(second))) if first == ONE and second in (ZERO, ONE):
            return ONE if second == ZERO else ZERO
    return None


def _groups(term: Prob, divisors: list[Prob], averaged: Collection[object]) -> list[Events]:
    """The term's outcomes, cut so that the chain rule gives each divisor, and last what is averaged."""
    cuts = [set(part) for divisor in divisors for part in (divisor.given, divisor.outcomes)]
    cuts.append({event for event in term.outcomes if event.value not in averaged})
    places = [next((at for at, cut in enumerate(cuts) if event in cut), len(cuts)) for event in term.outcomes]
    pairs = list(zip(places, term.outcomes, strict=True))
    return [tuple(event for at, event in pairs if at == place) for place in sorted(set(places))]


def _cancelled(expr: Expr, query: Expr) -> Expr:
    """With no factor both above and below a fraction's bar, and no summand both added and taken away."""
    if isinstance(expr, Addition | Negation):
        summands = [(is_added, _cancelled(term, query)) for is_added, term in signed_terms(expr)]
        identities = [block_key(flatten(in_reading_order(term, None, query))) for _, term in summands]
        kept: list[tuple[object, bool, Expr]] = []
        for identity, (is_added, term) in zip(identities, summands, strict=True):
            if opposite := next((each for each in kept if each[:2] == (identity, not is_added)), None):
                kept.remove(opposite)
            else:
                kept.append((identity, is_added, term))
        return signed([(not is_added, term) for _, is_added, term in kept])
    block = flatten(expr)
    common = Counter(map(key, block.top)) & Counter(map(key, block.bottom))

    def without_common(items: tuple[Expr, ...]) -> Iterator[Expr]:
        left = common.copy()
        for item in items:
            left[key(item)] -= 1
            if left[key(item)] < 0:
                yield _cancelled(item, query) if isinstance(item, Sum | Addition) else item

    return arrange(Block(block.bound, tuple(without_common(block.top)), tuple(without_common(block.bottom))))
