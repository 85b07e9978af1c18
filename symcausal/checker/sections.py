"""A document's section, in which each chain may use the premises and the results before it."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from symcausal.base import limits
from symcausal.base.errors import Place
from symcausal.checker.chains import CheckedChain, CheckedStep, check_chain, guessed
from symcausal.checker.claims import Chain, Link, Premise
from symcausal.checker.decide import Need
from symcausal.checker.scope import Fact, Scope, assuming, claim_text, joined_arrows
from symcausal.expr.assumptions import Arrows, Assumption, Relation
from symcausal.expr.nodes import Independence, has_terms
from symcausal.kernel.setting import Setting
from symcausal.prover.prove import proves_independence
from symcausal.rules.blocks import key

if TYPE_CHECKING:
    from symcausal.checker.open_numbers import SectionNumbers


class Section:
    """Checks chains in order. A lone equation that a later step uses turns out to have been a premise."""

    def __init__(self, hint: bool = False) -> None:
        self._hint = hint
        self._checked: list[CheckedChain] = []
        self._results: list[Fact] = []  # with the needs of earlier steps, the latest first
        self._lone: dict[Place, tuple[Link, Fact]] = {}  # lone equations that don't follow
        self._used: set[Place] = set()

    @property
    def chains(self) -> list[CheckedChain]:
        return [
            each for each in self._checked if not each.steps or each.steps[0].link.place not in self._used
        ]

    @property
    def premises(self) -> list[Premise]:
        facts = ((place, fact) for place, (_, fact) in self._lone.items() if place in self._used)
        return [Premise(fact.assumption, place, fact.needs[0].claim) for place, fact in facts]

    def check(self, chain: Chain) -> None:
        scope = self._scope(chain) if chain.is_open else None
        if self._hint:
            from symcausal.checker.hints import check_with_hints  # loads all of identification

            checked = check_with_hints(chain, scope)
        else:
            checked = check_chain(chain, scope)
        self._checked.append(checked)
        if chain.is_open:
            self._learn(checked)

    @cached_property
    def _numbers(self) -> "SectionNumbers":
        from symcausal.checker.open_numbers import SectionNumbers  # a worksheet needs none of it

        return SectionNumbers()

    def _scope(self, chain: Chain) -> Scope:
        scope = Scope(chain.setting, chain.names, chain.knowledge, True, tuple(self._facts(chain)))
        return replace(scope, premises=chain.premises, numbers=self._numbers)

    def _facts(self, chain: Chain) -> list[Fact]:
        premises = [premise for premise in reversed(chain.premises) if premise.assumption]
        arrows = [(p.assumption, p.place) for p in premises if isinstance(p.assumption, Arrows)]
        facts = [
            Fact(premise.assumption, (Need(premise.assumption, premise.text, premise.place),))
            for premise in premises
            if premise.assumption and not isinstance(premise.assumption, Arrows)
        ]
        if arrows:
            facts.append(_stated(joined_arrows(part for part, _ in arrows[::-1]), arrows[0][1], chain))
        # To write an equation twice is not to use it.
        written = (
            _sides(chain.links[0]) if len(chain.links) == 1 and isinstance(chain.links[0], Link) else None
        )
        lone = list(self._lone.values())[: -limits.NEED_RESULTS : -1]
        lone_facts = [
            fact._replace(is_tentative=link.place not in self._used)
            for link, fact in lone
            if _sides(link) != written or link.place in self._used
        ]
        return [*facts, *lone_facts, *self._results]

    def _learn(self, checked: CheckedChain) -> None:
        steps = checked.steps
        holding = [step for step in steps if step.decision.verdict == "conditional"]
        self._used |= {n.stated for step in holding for n in step.decision.needs if n.stated in self._lone}
        link = steps[0].link if len(steps) == 1 else None
        if isinstance(link, Link) and (claim := _claim(link)) and not _follows(steps[0]):
            self._lone[link.place] = link, _stated(_spelled_out(claim, steps[0]), link.place, checked.chain)
            return
        found = [Fact(need.assumption, (need,)) for step in holding for need in guessed(step.decision)]
        if result := _result(checked):
            found.append(result)
        self._results = list(dict.fromkeys([*found, *self._results]))[: limits.NEED_RESULTS]


def _stated(assumption: Assumption, place: Place, chain: Chain) -> Fact:
    return Fact(assumption, (Need(assumption, claim_text(assumption, chain.names), place),))


def _sides(link: Link) -> set[object]:
    return {key(link.left), key(link.right)}


def _follows(step: CheckedStep) -> bool:
    verdict, needs = step.decision.verdict, step.decision.needs
    return verdict == "proved" or (verdict == "conditional" and all(need.stated for need in needs))


def _claim(link: Link) -> Assumption | None:
    if not link.affirmed or link.is_approximate or link.relation == "propto":
        return None
    return link.independence or Relation(link.left, link.relation, link.right)


def _spelled_out(equation: Assumption, step: CheckedStep) -> Assumption:
    """The independence that an equation amounts to, or else the equation."""
    claim = step.decision.needs[0].assumption if len(step.decision.needs) == 1 else None
    if not isinstance(claim, Independence) or claim.cut_into or claim.cut_out_of:
        return equation
    return claim if proves_independence(claim, assuming(Setting(), [equation])) else equation


def _result(checked: CheckedChain) -> Fact | None:
    """That a chain's ends are equal, given its steps' needs. If a step fails, the result is the need."""
    links = [step.link for step in checked.steps if isinstance(step.link, Link)]
    are_equations = all(link.relation == "=" and link.affirmed and not link.independence for link in links)
    if not links or len(links) < len(checked.steps) or not are_equations:
        return None
    result = Relation(links[0].left, "=", links[-1].right)
    verdicts = {step.decision.verdict for step in checked.steps}
    if verdicts == {"proved"} or not (has_terms(result.left) and has_terms(result.right)):
        return None
    if verdicts <= {"proved", "conditional"}:
        return Fact(result, tuple(dict.fromkeys(n for step in checked.steps for n in step.decision.needs)))
    return Fact(result, (Need(result, claim_text(result, checked.chain.names)),))
