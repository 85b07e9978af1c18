"""Checking an answer's chains. A class writes the same steps many times, and each is judged once."""

from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.allowance import charge, current_allowance
from symcausal.base.errors import Place
from symcausal.checker.chains import CheckedChain, CheckedStep, check_chain
from symcausal.checker.claims import Chain, Link
from symcausal.checker.misreading import prime_as_complement
from symcausal.expr.nodes import has_terms

_NOWHERE = Place("", 1, 1, 0, "")


class _Remembered(NamedTuple):
    step: CheckedStep
    work: float


class StepMemory:
    """The steps of one question. What is remembered changes no mark: each step is judged alone and afresh."""

    def __init__(self) -> None:
        self._steps: dict[Hashable, _Remembered] = {}

    def checked(self, chain: Chain) -> CheckedChain:
        links = [link for link in chain.links if isinstance(link, Link)]
        is_symbolic = not chain.knowledge and all(has_terms(k.left) and has_terms(k.right) for k in links)
        # Rounding, the meaning of a prime, and whether there are enough values depend on the whole chain.
        is_joint = not is_symbolic or chain.setting.domains or prime_as_complement(chain.written)
        if is_joint or len(links) < len(chain.links):
            return check_chain(chain)
        return CheckedChain(chain, [self._step(link, chain) for link in links], None)

    def _step(self, link: Link, chain: Chain) -> CheckedStep:
        identity = replace(link, place=_NOWHERE), chain.setting.assumptions, chain.setting.relations
        allowance = current_allowance()
        if (known := self._steps.get(identity)) and known.work < allowance.share:
            charge(known.work)
            return replace(known.step, link=replace(known.step.link, place=link.place))
        left, stops = allowance.left, allowance.stops
        (step,) = check_chain(replace(chain, links=(link,), setting=replace(chain.setting, shared={}))).steps
        if (
            stops == allowance.stops
            and isinstance(step.link, Link)
            and len(self._steps) < limits.STEPS_REMEMBERED
        ):
            self._steps[identity] = _Remembered(step, left - allowance.left)
        return step
