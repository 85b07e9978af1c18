"""Chains of named rules for expressions that may hold expectations and counterfactuals.

Expectations become sums, and counterfactuals are worked down to terms with no subscript, as a textbook
does it. The search joins what is left.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from symcausal.base import limits
from symcausal.base.errors import Budget, LimitReached
from symcausal.expr.binding import all_symbols, fresh_symbol, without_means
from symcausal.expr.nodes import (
    Constant,
    Event,
    Events,
    Expr,
    Prob,
    Quantity,
    Sum,
    Symbol,
    Value,
    is_counterfactual,
    terms_of,
    variables_in,
    variables_of,
    walk,
)
from symcausal.expr.worlds import parts
from symcausal.kernel.setting import Setting
from symcausal.rules import probability as laws
from symcausal.rules.blocks import block_key, flatten, key, replaced
from symcausal.rules.calculus import Calculus
from symcausal.rules.factors import in_factors
from symcausal.rules.means import by_linearity, means_in, with_means
from symcausal.rules.search import connect
from symcausal.rules.steps import Step, end, ending_in, lift, reverse
from symcausal.rules.worlds import excluded, subscripted, treatments_of, unnested


def derive(
    left: Expr,
    right: Expr,
    setting: Setting,
    preferred: frozenset[str] = frozenset(),
    work: int = limits.SEARCH_WORK,
) -> list[Step] | None:
    """Like `search.connect`, and the same where there is no expectation and no counterfactual."""
    return through_sums(left, right, partial(between_sums, setting=setting, preferred=preferred, work=work))


def through_sums(
    left: Expr, right: Expr, join: Callable[[Expr, Expr], list[Step] | None]
) -> list[Step] | None:
    """The steps that `join` finds between the sides written as sums, shown on their expectations."""
    if key(left) == key(right):
        return [] if left == right else [Step(right, "algebra", left, right)]
    means = means_in(left), means_in(right)
    if not any(means):
        return join(left, right)
    linear = by_linearity(left, means[1]), by_linearity(right, means[0])
    start, goal = map(without_means, linear)
    middle = join(start, goal)
    if middle is None:
        return None
    averaged = {
        q.value.variable for q in walk(start) if isinstance(q, Quantity) and isinstance(q.value, Symbol)
    }
    proposed = [Step(linear[0], "linearity", left, linear[0])]
    proposed += [Step(with_means(start), "substitution", linear[0], with_means(start))]
    proposed += [_on_means(step, averaged) for step in middle]
    proposed += [Step(linear[1], "substitution", with_means(goal), linear[1])]
    proposed += [Step(right, "linearity", linear[1], right)]
    steps: list[Step] = []
    for step in proposed:
        if _line(step.expr) != _line(end(left, steps)):
            steps.append(step)
    if not steps:
        return [] if left == right else [Step(right, "algebra", left, right)]
    return ending_in(steps, right)


def _line(expr: Expr) -> object:
    return block_key(flatten(expr))


def _on_means(step: Step, averaged: set[str]) -> Step:
    """A step on sums, shown on expectations. Total probability for a mean is iterated expectation."""
    term = step.old if isinstance(step.old, Prob) else step.new
    is_mean = isinstance(term, Prob) and not averaged.isdisjoint(variables_of(term.outcomes))
    rule = "iterated_expectation" if is_mean and step.rule == "total_probability" else step.rule
    return step._replace(expr=with_means(step.expr), rule=rule)


def between_sums(
    left: Expr,
    right: Expr,
    setting: Setting,
    preferred: frozenset[str] = frozenset(),
    work: int = limits.SEARCH_WORK,
) -> list[Step] | None:
    if not (setting.potential or is_counterfactual(left, right)):
        return connect(left, right, setting, preferred, work)
    if (direct := connect(left, right, setting, preferred, limits.QUICK_SEARCH_WORK)) is not None:
        return direct
    forward, backward = _unnestings(left, right), _unnestings(right, left)
    if forward or backward:
        middle = between_sums(end(left, forward), end(right, backward), setting, preferred, work)
        return None if middle is None else [*forward, *middle, *reverse(right, backward)]
    has_do = any(term.do for term in terms_of(left) + terms_of(right))
    for keeps_do in dict.fromkeys((has_do, True)):
        forward, backward = (
            without_worlds(side, setting, other, keeps_do) for side, other in ((left, right), (right, left))
        )
        start, goal = end(left, forward), end(right, backward)
        is_done = not is_counterfactual(start, goal)
        share = work if is_done else work // 8
        if (is_done or keeps_do) and (middle := connect(start, goal, setting, preferred, share)) is not None:
            return [*forward, *middle, *reverse(right, backward)]
    return None


def _unnestings(expr: Expr, goal: Expr) -> list[Step]:
    """One step for each nested term that the goal lacks."""
    steps = []
    for term in dict.fromkeys(terms_of(expr)):
        if term not in terms_of(goal) and (opened := unnested(term, all_symbols(expr))):
            expr = _in_place_of(term, expr)(opened)
            steps.append(Step(expr, "consistency", term, opened))
    return steps


def without_worlds(
    expr: Expr, setting: Setting, goal: Expr | None = None, keeps_do: bool = True, may_act: bool = True
) -> list[Step]:
    """Steps that rid as many terms as they can of their subscripts. `expr` has no expectation.

    The variables of `goal` are the first to be tried as covariates. With `keeps_do`, `do` may be left,
    and with `may_act` it may appear on the way.
    """
    planner = _Planner(Calculus(setting, may_act=may_act), variables_in(goal) if goal else [], keeps_do)
    shared = {key(term) for term in terms_of(goal)} if goal else set()
    steps: list[Step] = []
    # What both sides have needs no work.
    terms = [term for term in dict.fromkeys(terms_of(expr)) if planner.needs_work(term)]
    for term in [term for term in terms if key(term) not in shared]:
        plan, taken = None, frozenset(all_symbols(expr))
        with suppress(LimitReached):
            plan = planner.plan(term, taken, limits.PLANNED_EXPANSIONS)
        if plan is None and keeps_do:
            plan = planner.by_factors(term, taken)
        if plan:
            steps += lift(plan, _in_place_of(term, expr))
            expr = steps[-1].expr
    return steps


def _in_place_of(term: Prob, whole: Expr) -> Callable[[Expr], Expr]:
    return partial(replaced, whole, term)


class _Planner:
    def __init__(self, calculus: Calculus, wanted: Sequence[str], keeps_do: bool) -> None:
        self.calculus, self.setting, self.wanted, self.keeps_do = calculus, calculus.setting, wanted, keeps_do
        self.budget = Budget(limits.PLANNED_TERMS, "terms")

    def needs_work(self, term: Prob) -> bool:
        return is_counterfactual(term) or bool(term.do and self.setting.potential)

    def plan(self, term: Prob, taken: frozenset[Value], depth: int) -> list[Step] | None:
        """Steps from the term to an expression with no subscript."""
        if not self.needs_work(term):
            return []
        self.budget.spend(1)
        simple = self.calculus.without_subscripts(term)
        if simple and (not simple.do or (self.keeps_do and not self.setting.potential)):
            return self.calculus.steps(term, simple)
        for steps in self._openings(term, taken) if depth else ():
            expr = steps[-1].expr
            for part in terms_of(expr):
                rest = self.plan(part, taken.union(all_symbols(expr)), depth - 1)
                if rest is None:
                    break
                steps += lift(rest, _in_place_of(part, expr))
                expr = steps[-1].expr
            else:
                return steps
        return None

    def by_factors(self, term: Prob, taken: frozenset[Value]) -> list[Step] | None:
        """Like `plan`, where no textbook way is found."""
        graph = self.setting.graph
        if graph is None or not is_counterfactual(term):
            return None if self.needs_work(term) else []
        if term.do:
            opening = Step(subscripted(term), "consistency", term, subscripted(term))
        elif term.given:
            opening = Step(quotient := laws.conditional(term, term.given), "conditional", term, quotient)
        elif opened := unnested(term, taken):
            opening = Step(opened, "consistency", term, opened)
        else:
            return in_factors(term, self.calculus, graph, taken)
        steps = [opening]
        for part in terms_of(opening.expr):
            rest = self.by_factors(part, taken.union(all_symbols(opening.expr)))
            if rest is None:
                return None
            steps += lift(rest, _in_place_of(part, steps[-1].expr))
        return steps

    def _openings(self, term: Prob, taken: frozenset[Value]) -> Iterator[list[Step]]:
        def law(rule: str, expansion: Expr) -> list[Step]:
            return [Step(expansion, rule, term, expansion)]

        if term.do:
            yield from filter(None, [self.calculus.steps(term, subscripted(term))])
            return
        if opened := unnested(term, taken):
            yield from self._through_the_mediator(term, opened, taken) if self.wanted else ()
            yield law("consistency", opened)
            return
        last = max(term.outcomes, key=lambda event: len(event.world))
        if len(term.outcomes) > 1:
            yield law("chain_rule", laws.chain_rule(term, laws.without(term.outcomes, (last,))))
        for event in treatments_of(term.outcomes):
            if event.variable not in variables_of(term.events) and len(last.world) > 1:
                yield from filter(
                    None, [self.calculus.steps(term, Prob(term.outcomes, (*term.given, event)))]
                )
        for event in self.setting.fixed_conditions:
            if event not in term.given and event.variable not in variables_of(term.outcomes):
                rest = Prob(term.outcomes, tuple(e for e in term.given if e.variable != event.variable))
                away, back = (
                    self.calculus.steps(term, rest),
                    self.calculus.steps(rest, Prob(term.outcomes, (*rest.given, event))),
                )
                if away is not None and back:
                    yield away + back
        for names, world in self._covariates(term, last):
            yield self._conditioned(term, names, world, taken)

    def _conditioned(
        self, term: Prob, names: Sequence[str], world: Events, taken: frozenset[Value]
    ) -> list[Step]:
        added = tuple(Event(name, fresh_symbol(name, taken), world) for name in names)
        expansion = laws.total_probability(term, excluded(added, self.setting.graph))
        return [Step(expansion, "total_probability", term, expansion)]

    def _through_the_mediator(self, term: Prob, opened: Sum, taken: frozenset[Value]) -> Iterator[list[Step]]:
        """Condition on the goal's covariates, and then on the inner outcome, whose value takes its place."""
        for names, world in self._covariates(term, term.outcomes[0]):
            if not world and set(names) <= set(self.wanted) and opened.symbols[0].variable not in names:
                yield self._conditioned(term, names, (), taken)
        (joint,) = terms_of(opened)
        expansion = laws.total_probability(term, joint.outcomes[-1:])
        nested, plain = terms_of(expansion)[0], Prob(joint.outcomes[:-1], term.given + joint.outcomes[-1:])
        yield [
            Step(expansion, "total_probability", term, expansion),
            Step(replaced(expansion, nested, plain), "consistency", nested, plain),
        ]

    def _covariates(self, term: Prob, last: Event) -> Iterator[tuple[tuple[str, ...], Events]]:
        """Sets of variables worth conditioning on, each with the world to observe them in."""
        graph, treatments = self.setting.graph, variables_of(treatments_of(term.events))
        present = {*variables_of(term.events), *treatments}
        sets: list[Sequence[str]] = [
            [name for name, _, value in map(parts, claim.given) if not isinstance(value, Constant)]
            for claim in self.setting.potential
        ]
        mediators: Sequence[str] = ()
        if graph:
            # Once a treatment is observed at its set value, what follows it can be observed too.
            pending = laws.without(treatments_of(term.events), term.given)
            later = graph.descendants(graph.mask(variables_of(pending) or treatments))
            causes = graph.ancestors(graph.mask(variables_of(term.outcomes))) & ~graph.latent
            parents = graph.mask(
                graph.names[p] for name in treatments for p in graph.parent_lists[graph.index[name]]
            )
            wanted = graph.mask(self.wanted)
            sets += [
                graph.names_in(variables & ~later) for variables in (wanted, parents & ~graph.latent, causes)
            ]
            mediators = graph.names_in((wanted or causes) & later)
        found = [
            (tuple(name for name in names if name not in present), world)
            for names, world in (*((names, ()) for names in sets), (mediators, last.world))
        ]
        return (choice for choice in dict.fromkeys(found) if choice[0])
