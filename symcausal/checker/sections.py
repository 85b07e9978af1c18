"""A document's section, in which each chain may use the premises and the results before it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.errors import Place
from symcausal.checker.chains import CheckedChain, CheckedStep, check_chain, guessed
from symcausal.checker.claims import Chain, Link, Premise
from symcausal.checker.decide import Decision, Need
from symcausal.checker.needs.prose import quantities_in
from symcausal.checker.needs.trials import proof_of
from symcausal.checker.scope import (
    KnownFact,
    Numbers,
    StepScope,
    assuming,
    claim_text,
    graph_of_arrows,
    joined_arrows,
    local_independencies,
    variables_about,
)
from symcausal.expr.assumptions import Arrows, Assumption, Comparison, Relation
from symcausal.expr.binding import free_symbols
from symcausal.expr.nodes import ONE, Independence, Prob, has_terms, is_causal, variables_in
from symcausal.expr.printer import Printer
from symcausal.kernel.hypotheses import assume
from symcausal.kernel.normal import work_budget
from symcausal.kernel.setting import Setting
from symcausal.prover.prove import proves_independence
from symcausal.rules.blocks import key
from symcausal.rules.means import by_linearity

_OPPOSITES: dict[str, tuple[Comparison, ...]] = {
    "=": ("<", ">"),
    "<": (">=",),
    "<=": (">=",),
    ">": ("<=",),
    ">=": ("<=",),
}


class _Lone(NamedTuple):
    """A relation that doesn't follow, and the need of a later step that uses it."""

    link: Link
    premise: Premise
    need: Need | None


class Section:
    """Checks chains in order. A lone equation that a later step uses turns out to have been a premise."""

    def __init__(self, work: int, hint: bool = False) -> None:
        self._work = work
        self._hint = hint
        self.used_numbers: set[Need] = set()  # stated, and used by this section or an earlier one
        self._checked: list[CheckedChain] = []
        self._results: list[KnownFact] = []  # with the needs of earlier steps, the latest first
        self._lone: dict[Place, _Lone] = {}
        self._used: set[Place] = set()
        self._refuted: set[Place] = set()
        self._suspects: dict[Need, Place] = {}  # lone equations that look like slips, which nothing states
        self._relied_on: dict[Place, Need] = {}  # false equations that the author may mean to assume

    @property
    def chains(self) -> list[CheckedChain]:
        found = []
        for checked in self._checked:
            steps = [self._in_hindsight(step) for step in checked.steps if step.link.place not in self._used]
            if len(steps) == len(checked.steps):
                found.append(replace(checked, steps=steps))
            elif steps:
                chain = replace(checked.chain, links=tuple(step.link for step in steps))
                found.append(replace(checked, chain=chain, steps=steps))
        return found

    def _in_hindsight(self, step: CheckedStep) -> CheckedStep:
        """A false equation that the author goes on to use may be meant as an assumption."""
        need = self._relied_on.get(step.link.place)
        if need is None or step.decision.verdict != "refuted":
            return step
        theorem = assume(need.assumption) if isinstance(need.assumption, Relation) else None
        decision = Decision("conditional", needs=(need,), theorem=theorem)
        return replace(
            step, decision=decision, reason="unrecognised" if step.reason == "wrong" else step.reason
        )

    @property
    def premises(self) -> list[Premise]:
        return [lone.premise for place, lone in self._lone.items() if place in self._used]

    def check(self, chain: Chain) -> None:
        self._checked.append(checked := self._judge(chain, self._scope(chain)))
        if chain.is_open:
            self._learn(checked)

    def _judge(self, chain: Chain, scope: StepScope) -> CheckedChain:
        if not self._hint:
            return check_chain(chain, scope)
        from symcausal.checker.hints import check_with_hints  # loads all of identification

        return check_with_hints(chain, scope)

    @cached_property
    def _numbers(self) -> Numbers:
        from symcausal.checker.open_numbers import SectionNumbers  # a worksheet needs none of it

        return SectionNumbers(self.used_numbers)

    def _scope(self, chain: Chain) -> StepScope:
        scope = StepScope(chain.setting, chain.names, chain.knowledge, chain.is_open, work=self._work)
        if not chain.is_open:
            return scope
        # What a chain's searches find within their budgets must not depend on what other chains left.
        scope = replace(scope, setting=replace(chain.setting, shared={}))
        chain = _without_its_conclusion(chain)
        return replace(scope, facts=tuple(self._facts(chain)), premises=chain.premises, numbers=self._numbers)

    def _facts(self, chain: Chain) -> list[KnownFact]:
        premises = [premise for premise in reversed(chain.premises) if premise.assumption]
        facts = [
            _fact(premise.assumption, premise)
            for premise in premises
            if premise.assumption and not (premise.is_hedged or isinstance(premise.assumption, Arrows))
        ]
        facts += _graph_facts(
            [premise for premise in premises if isinstance(premise.assumption, Arrows)], chain
        )
        # To write an equation again is no use of it, unless it is a link in a chain and might be true.
        written = [_sides(link) for link in chain.links if isinstance(link, Link)]

        def is_repeated(link: Link) -> bool:
            return _sides(link) in written and (len(chain.links) == 1 or link.place in self._refuted)

        lone_facts = [
            KnownFact(need.assumption, (need,), is_tentative=link.place not in self._used)
            for link, _, need in list(self._lone.values())[: -limits.NEED_RESULTS : -1]
            if need and (link.place in self._used or not is_repeated(link))
        ]
        return [*facts, *lone_facts, *self._results]

    def _learn(self, checked: CheckedChain) -> None:
        steps = checked.steps
        holding = [step for step in steps if step.decision.verdict == "conditional"]
        self._used |= {n.stated for step in holding for n in step.decision.needs if n.stated in self._lone}
        needs = (need for step in holding for need in step.decision.needs)
        self._relied_on |= {self._suspects[need]: need for need in needs if need in self._suspects}
        self._refuted |= {step.link.place for step in steps if step.decision.verdict == "refuted"}
        is_lone = len(steps) == 1 and not _follows(steps[0])
        for step in steps:
            if not isinstance(step.link, Link):
                continue
            if _is_restated(step, step.link):
                claim = Relation(step.link.left, "=", step.link.right)
                text = claim_text(claim, checked.chain.names)
                self._relied_on[step.link.place] = Need(
                    claim, text, is_special=True, is_likely_slip=_is_misquoted(step.link)
                )
            elif (is_lone or _is_supposed(step, step.link)) and not _is_against_a_law(step, step.link):
                self._remember(step, step.link, checked.chain)
        if is_lone:
            return
        found = [KnownFact(need.assumption, (need,)) for step in holding for need in guessed(step.decision)]
        if result := _result(checked):
            found.append(result)
        self._results = list(dict.fromkeys([*found, *self._results]))[: limits.NEED_RESULTS]

    def _remember(self, step: CheckedStep, link: Link, chain: Chain) -> None:
        premise = _premise(step, link, chain)
        need = Need(premise.assumption, premise.text, link.place) if premise.assumption else None
        if _is_supposed(step, link):
            self._used.add(link.place)
        elif need and _looks_like_a_slip(step, link):
            need = replace(need, stated=None, is_special=True, is_likely_slip=True)
            self._suspects[need] = link.place
        self._lone[link.place] = _Lone(link, premise, need)


def _is_restated(step: CheckedStep, link: Link) -> bool:
    """Whether a name's second definition is a formula in the variables of its first, and so a claim."""
    if not (link.is_redefinition and link.relation == "=" and link.affirmed and _is_supposed(step, link)):
        return False
    old, new = (set(variables_in(side)) for side in (link.left, link.right))
    is_about_the_same = bool(old and new) and (old <= new or new <= old) and not isinstance(link.right, Prob)
    return is_about_the_same or _is_misquoted(link)


def _is_misquoted(link: Link) -> bool:
    """Whether it has the terms of the first, or all but one, put together anew."""
    old, new = ({key(term) for term in quantities_in(by_linearity(side))} for side in (link.left, link.right))
    return new <= old and len(old - new) < 2 and len(old) > 1


def _looks_like_a_slip(step: CheckedStep, link: Link) -> bool:
    """Whether an equation is false, or is a law but for one term."""
    slips = (need.assumption for need in step.decision.needs if need.is_special)
    return step.decision.verdict == "refuted" or any(
        isinstance(slip, Relation) and {key(slip.left), key(slip.right)} != _sides(link) for slip in slips
    )


def _fact(assumption: Assumption, premise: Premise) -> KnownFact:
    return KnownFact(assumption, (Need(assumption, premise.text, premise.place),))


def _graph_facts(premises: Sequence[Premise], chain: Chain) -> list[KnownFact]:
    """The graph that some premises give, the latest first.

    A factorization doesn't rule out confounding, and nor do arrows in the text that show no common cause.
    """
    if not premises:
        return []
    graph = joined_arrows(p.assumption for p in premises[::-1] if isinstance(p.assumption, Arrows))
    whole = Premise(graph, premises[0].place, claim_text(graph, chain.names))
    unstated = KnownFact(graph, (Need(graph, whole.text),))
    if any(premise.is_hedged for premise in premises):
        return [unstated]
    has_common_cause = graph.bidirected or len(dict(graph.directed)) < len(graph.directed)
    is_causal_graph = has_common_cause or any(premise.is_drawn for premise in premises)
    network = next((p for p in premises if p.is_factorization), None if is_causal_graph else whole)
    links = (link for link in chain.links if isinstance(link, Link))
    if not (network and any(is_causal(link.left, link.right) for link in links)):
        return [_fact(graph, whole)]
    claims = local_independencies(graph, graph_of_arrows(graph).names)
    stated = (_fact(claim, Premise(claim, network.place, claim_text(claim, chain.names))) for claim in claims)
    return [*stated, unstated]


def _without_its_conclusion(chain: Chain) -> Chain:
    """A chain that reaches an independence by way of other variables derives it, and so can't assume it."""
    links = [
        link for link in chain.links if isinstance(link, Link) and link.relation == "=" and link.affirmed
    ]
    if len(links) < max(2, len(chain.links)):
        return chain
    ends = Relation(links[0].left, "=", links[-1].right)
    variables = set(variables_about(ends))
    if variables.issuperset(variables_in(*(link.right for link in links))):
        return chain

    def is_derived(claim: Assumption | None) -> bool:
        is_alike = isinstance(claim, Independence) and set(variables_about(claim)) == variables
        return is_alike and _amounts_to(ends, claim)

    premises = tuple(replace(p, is_hedged=True) if is_derived(p.assumption) else p for p in chain.premises)
    return chain if premises == chain.premises else replace(chain, premises=premises)


def _amounts_to(equation: Assumption, claim: Assumption | None) -> bool:
    if not isinstance(claim, Independence) or claim.cut_into or claim.cut_out_of:
        return False
    return proves_independence(claim, assuming(Setting(), [equation]))


def _is_supposed(step: CheckedStep, link: Link) -> bool:
    """Whether a relation that is marked as a definition or a hypothesis is just that."""
    verdict, needs = step.decision.verdict, step.decision.needs
    holds = verdict == "proved" or (verdict == "conditional" and not any(n.is_special for n in needs))
    is_absurd = (
        not link.is_redefinition and any(map(_makes_a_constant, needs)) and _looks_like_a_slip(step, link)
    )
    return link.is_supposed and not (holds or is_absurd) and not (verdict == "refuted" and step.sides)


def _makes_a_constant(need: Need) -> bool:
    """Whether it is like `P(x) = 1`, which nobody supposes of every value."""
    match need.assumption:
        case Relation(Prob(outcomes, (), ()), "=", value):
            return need.is_special and value == ONE and bool(free_symbols(Prob(outcomes)))
    return False


def _is_against_a_law(step: CheckedStep, link: Link) -> bool:
    """Whether the sides are the other way round in every model, so that nobody would assume the relation."""
    if not link.affirmed or link.independence or link.relation == "propto" or _is_partial(link):
        return False
    if link.relation == "=" and step.decision.verdict != "refuted":  # it may say that something is impossible
        return False
    return all(map(has_terms, (link.left, link.right))) and any(
        proof_of(replace(link, relation=sign), Setting(), work_budget(limits.NEED_STATED_WORK))
        for sign in _OPPOSITES[link.relation]
    )


def _premise(step: CheckedStep, link: Link, chain: Chain) -> Premise:
    # A name's two meanings needn't be equal.
    is_exact = not (link.is_approximate or _is_partial(link) or link.is_redefinition)
    if link.affirmed and is_exact and link.relation != "propto":
        claim = _spelled_out(link.independence or Relation(link.left, link.relation, link.right), step)
        return Premise(claim, link.place, claim_text(claim, chain.names))
    sign = "!=" if not link.affirmed else "≈" if link.is_approximate else link.relation
    sides = (
        [side.text for side in link.shown]
        if link.shown
        else map(Printer(chain.names), (link.left, link.right))
    )
    return Premise(None, link.place, f" {sign} ".join(sides))


def _is_partial(link: Link) -> bool:
    """Whether the link's sides are only a part of what was written."""
    return link.is_inductive or bool(link.entries)


def _sides(link: Link) -> set[object]:
    return {key(link.left), key(link.right)}


def _follows(step: CheckedStep) -> bool:
    verdict, needs = step.decision.verdict, step.decision.needs
    return verdict == "proved" or (verdict == "conditional" and all(need.stated for need in needs))


def _spelled_out(equation: Assumption, step: CheckedStep) -> Assumption:
    """The independence that an equation amounts to, or else the equation."""
    claim = step.decision.needs[0].assumption if len(step.decision.needs) == 1 else None
    return claim if claim and _amounts_to(equation, claim) else equation


def _result(checked: CheckedChain) -> KnownFact | None:
    """That a chain's ends are equal, given its steps' needs. If a step fails, the result is the need."""
    links = [step.link for step in checked.steps if isinstance(step.link, Link)]
    are_equations = all(
        link.relation == "=" and link.affirmed and not (link.independence or _is_partial(link))
        for link in links
    )
    if not links or len(links) < len(checked.steps) or not are_equations:
        return None
    result = Relation(links[0].left, "=", links[-1].right)
    verdicts = {step.decision.verdict for step in checked.steps}
    if verdicts == {"proved"} or not (has_terms(result.left) and has_terms(result.right)):
        return None
    if verdicts <= {"proved", "conditional"}:
        return KnownFact(
            result, tuple(dict.fromkeys(n for step in checked.steps for n in step.decision.needs))
        )
    return KnownFact(result, (Need(result, claim_text(result, checked.chain.names)),))
