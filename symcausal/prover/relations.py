"""Proofs from assumed equations and inequalities, and from independencies that no graph expresses."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from itertools import islice

from symcausal.base import limits
from symcausal.base.errors import Budget, LimitReached
from symcausal.expr.assumptions import Relation, UnitRelation
from symcausal.expr.binding import free_symbols, without_means
from symcausal.expr.nodes import (
    Constant,
    Expr,
    Independence,
    Outcome,
    Prob,
    Sum,
    Symbol,
    Value,
    events_in,
    is_causal,
    terms_of,
    variables_in,
    walk,
)
from symcausal.expr.worlds import parts
from symcausal.kernel.elimination import Claim
from symcausal.kernel.hypotheses import assume, averaged, equations_from
from symcausal.kernel.normal import work_budget
from symcausal.kernel.rewritings import multiplied_out
from symcausal.kernel.setting import Setting
from symcausal.kernel.structures import Structure, idle_parents, stated
from symcausal.kernel.theorem import Theorem, congruent, each_case, reflexive, rewritten, transitive
from symcausal.kernel.units import restricted, solutions, substituted
from symcausal.prover.attempts import Search, Sides, as_written
from symcausal.prover.closure import closure
from symcausal.prover.consistency import treatment_graph
from symcausal.prover.jensen import by_jensen
from symcausal.prover.joints import Rewriter
from symcausal.prover.orders import factorizations
from symcausal.prover.relevance import Usable, named_in, names_in
from symcausal.prover.squares import by_squares
from symcausal.prover.substitution import Substitution

Rewrite = Callable[[Expr], Theorem]
_FEW = 12  # assumptions, below which more distant ones are used too


def relevant(left: Expr, right: Expr, setting: Setting) -> list[Usable]:
    """The assumptions that share a name with the claim, or with one that does. The nearest come first."""
    stated: list[Usable] = [*setting.relations]
    stated += (
        setting.assumptions
        if any(_needs_substitution(claim, setting) for claim in setting.assumptions)
        else ()
    )
    names = {assumption: named_in(assumption) for assumption in stated}
    near = names_in(left, right) if names else set()
    reached = near.union(*(found for found in names.values() if found & near))
    usable = [assumption for assumption, found in names.items() if found & reached]
    while len(usable) < _FEW:  # as along a recurrence
        reached = reached.union(*(names[each] for each in usable))
        if not (further := [each for each, found in names.items() if found & reached and each not in usable]):
            break
        usable += further
    return sorted(usable, key=lambda assumption: len(names[assumption] - near))[: limits.RELATIONS_USED]


def _needs_substitution(claim: Independence, setting: Setting) -> bool:
    is_contextual = not claim.is_plain and not any(parts(member)[1] for member in claim.members)
    is_local = setting.positive and not setting.relations and len(claim.x + claim.y) == 2
    if is_contextual and setting.graph and is_local:
        return not any(idle_parents(setting.graph, claim))  # which the normal form has built in
    return is_contextual or bool(claim.cut_into or claim.cut_out_of)


def by_relations(left: Expr, right: Expr, usable: Sequence[Usable], search: Search) -> Theorem | None:
    """First with what holds of every unit written in, then with the sides as they are."""
    start, facts = as_written(left, right), list(_facts(left, right, usable, search.setting))
    if search.sign == "=":
        facts = [fact for fact in facts if fact.sign == "="]
    else:
        facts += by_jensen(left, right, search.setting.positivity)
        facts += islice(by_squares(left, right), limits.SQUARES_TRIED)
    variants: dict[tuple[Expr, Expr], tuple[Sides, Rewrite]] = {}
    for rewrite in _unit_rewrites(left, right, usable, search):
        if len(variants) == limits.UNIT_REWRITES_TRIED:
            break
        sides = start.then(rewrite)
        if sides.ends not in (start.ends, *variants):
            variants[sides.ends] = sides, rewrite
            if theorem := search.proof(sides):
                return theorem
    tried = [*variants.values()][:3]
    for sides, rewrite in [*tried[:1], (start, reflexive), *tried[1:]] if facts else ():
        if theorem := _by_substitution(sides, _all_rewritten(facts, rewrite), search):
            return theorem
    return None


def _facts(left: Expr, right: Expr, usable: Sequence[Usable], setting: Setting) -> Iterator[Theorem]:
    sums = (node for side in (left, right) for node in walk(side) if isinstance(node, Sum))
    summed = {symbol.variable for node in sums for symbol in node.symbols}  # as in a mean that is written out
    for assumption in usable:
        if isinstance(assumption, Relation):
            yield assume(assumption)
        elif isinstance(assumption, Independence):
            yield from equations_from(assumption, setting.positivity)
        elif all(outcome.variable in summed for outcome in islice(solutions(assumption), 1)):
            groups = (term.given for side in (left, right) for term in terms_of(without_means(side)))
            yield from (averaged(assumption, given) for given in islice(dict.fromkeys(groups), 3))


def _all_rewritten(facts: Sequence[Theorem], rewrite: Rewrite) -> list[Theorem]:
    return [rewritten(fact, rewrite(fact.left), rewrite(fact.right)) for fact in facts]


def _by_substitution(sides: Sides, facts: Sequence[Theorem], search: Search) -> Theorem | None:
    setting = search.setting

    def prove_case(
        known: Sequence[Theorem], left: Expr, right: Expr, on: Structure, budget: Budget
    ) -> Theorem | None:
        claim = Claim(left, search.sign, right, on, setting.positivity, budget)
        if search.with_values:
            known = [case for fact in known for case in each_case(fact, setting.domains, budget)]
        return Substitution(claim, known).proof()

    for new, known, structure in _preparations(sides, facts, search):
        allowed = work_budget(min(limits.SUBSTITUTION_WORK, (search.with_values or search.budget).left))
        bounded = Search(setting, search.sign, allowed, search.with_values and allowed)
        try:
            if theorem := bounded.by_case(structure, *new.ends, partial(prove_case, known)):
                return new.conclude(theorem)
        except LimitReached:
            pass  # another preparation may be cheaper
        search.budget.spend(allowed.amount - allowed.left, cost=0)
    return None


def _preparations(
    sides: Sides, facts: Sequence[Theorem], search: Search
) -> Iterator[tuple[Sides, Sequence[Theorem], Structure]]:
    """The claim and the facts, rewritten alike, with a graph on which to compare them."""
    setting = search.setting
    everything = [*sides.ends, *(side for fact in facts for side in (fact.left, fact.right))]
    yield sides, facts, stated(setting.bare)
    needs_consistency = is_causal(*everything) and not setting.graph
    if setting.graph:
        yield sides, facts, stated(setting)
    elif needs_consistency and (structure := treatment_graph(*everything)):
        yield sides, facts, structure
        needs_consistency = False
    if needs_consistency or (setting.potential and is_causal(*everything)):
        observed = Rewriter(setting, None, search.budget).rewritten
        sides, facts = sides.then(observed), _all_rewritten(facts, observed)
        yield sides, facts, stated(setting)
    named = set(variables_in(*sides.ends, *(side for fact in facts[:2] for side in (fact.left, fact.right))))
    if any(named.intersection(x) and named.intersection(y) for x, y, *_ in closure(setting).assumptions):
        fewer = search.with_fewer_conditions
        if any(fewer(expr).right is not expr for expr in everything):
            yield sides.then(fewer), _all_rewritten(facts, fewer), stated(setting)
        wider = [*(side for fact in facts[:2] for side in (fact.left, fact.right)), *sides.ends]
        for structure in islice(factorizations(setting, wider, search.budget), limits.ORDERS_SUBSTITUTED):
            yield sides, facts, structure


def _unit_rewrites(left: Expr, right: Expr, usable: Sequence[Usable], search: Search) -> Iterator[Rewrite]:
    """All the equations at once, each solved for its first variable; then each alone, in every way."""
    values: dict[str, Value] = {symbol.variable: symbol for symbol in reversed(free_symbols(left, right))}
    values |= {name: value for name, value, _ in events_in(left, right) if isinstance(value, Constant)}

    def solved(unit: UnitRelation, pattern: Outcome, composes: bool) -> Rewrite:
        symbols = free_symbols(unit.left, unit.right)
        spare: dict[Symbol, Value] = {s: values[s.variable] for s in symbols if s.variable in values}
        return partial(substituted, relation=unit, pattern=pattern, spare=spare, composes=composes)

    def restrict(relation: Relation | UnitRelation, expr: Expr) -> Theorem:
        joints = multiplied_out(expr, search.budget)
        return transitive(joints, congruent(joints.right, partial(given_certain, relation)))

    def given_certain(relation: Relation | UnitRelation, term: Prob) -> Theorem | None:
        return restricted(term, relation, search.setting.domains, search.budget)

    relations = [relation for relation in usable if not isinstance(relation, Independence)]
    units = {unit: list(solutions(unit)) for unit in relations if isinstance(unit, UnitRelation)}
    certain: list[Rewrite] = [
        partial(restrict, relation) for relation in relations if given_certain(relation, Prob(()))
    ]
    present = set(variables_in(left, right))
    every: list[tuple[UnitRelation, Outcome]] = []  # each after one that brings its variable in
    for unit, patterns in [*units.items()] * min(len(units), 4):
        if patterns and patterns[0].variable in present and (unit, patterns[0]) not in every:
            every.append((unit, patterns[0]))
            present.update(variables_in(unit.left, unit.right))
    for composes in (False, True) if any(pattern.world for _, pattern in every) else (False,):
        steps = [solved(unit, pattern, composes) for unit, pattern in every]
        yield from [partial(_in_turn, steps)] if steps else ()
        yield from [partial(_in_turn, steps * 2)] if len(steps) > 1 else ()
        yield from [partial(_in_turn, steps + certain)] if certain else ()
    yield from certain
    present = set(variables_in(left, right))
    for composes in (False, True):
        for unit, patterns in units.items():
            fitting = (p for p in patterns[:3] if p.variable in present and (p.world or not composes))
            yield from (solved(unit, pattern, composes) for pattern in fitting)


def _in_turn(steps: Sequence[Rewrite], expr: Expr) -> Theorem:
    return reduce(lambda done, step: transitive(done, step(done.right)), steps, reflexive(expr))
