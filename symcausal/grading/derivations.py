"""Marks for a derivation: how much of the way from the query to a formula is shown, rule by rule."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

from symcausal.base import limits
from symcausal.checker.chains import CheckedChain, CheckedStep
from symcausal.checker.claims import Link
from symcausal.checker.explain import explain
from symcausal.checker.goal import Reached, flaw_in, lines_from, shortfall
from symcausal.expr.binding import unshadow
from symcausal.expr.nodes import Addition, Expectation, Expr, Prob, Sum, children, walk
from symcausal.grading.marks import MarkedAnswer, charge_steps
from symcausal.identification.outcome import QueryOutcome
from symcausal.prover.prove import proves
from symcausal.rules.algebra import shapes
from symcausal.rules.blocks import key, replaced

_FORMULAS = {"back-door adjustment", "front-door adjustment", "g-formula", "truncated_factorization"}
_SMALL_CHANGE = 3  # terms, up to which a step whose rules can't be named counts as one rule


class _Way(NamedTuple):
    """The steps from the query to one line."""

    credit: Fraction
    end: Expr
    steps: Sequence[CheckedStep]
    is_finished: bool
    flaw: str | None = None


def mark_derivation(answer: MarkedAnswer, outcome: QueryOutcome) -> bool:
    """False, with nothing marked, if no chain leads anywhere from the query."""
    outcome = replace(outcome, query=_as_written(outcome, answer.chains))
    if not (lines := lines_from(outcome.query, answer.chains)[1:]):
        return False
    derivation = _Derivation(answer, outcome)
    best = None
    for line in derivation.ends(lines):
        way = derivation.way_to(line)
        best = way if best is None or way.credit > best.credit else best
        if way.credit == 1 and all(step.decision.verdict == "proved" for step in way.steps):
            best = way
            break
    if best is None:
        return False
    answer.credit, scheme = best.credit, answer.question.written.scheme
    charge_steps(answer, best.steps)
    for step in (step for step in best.steps if step.decision.verdict == "proved"):
        if id(step) not in derivation.shown:
            derivation.remark_on_leap(step)
        elif (
            scheme.missing_reason
            and step.reason == "absent"
            and set(step.rules) - {"algebra", "substitution"}
        ):
            answer.remark(
                "missing-reason", "no reason is given", place=step.link.place, cost=scheme.missing_reason
            )
    if best.flaw:
        answer.remark("undecided", best.flaw, needs_person=True)
    if not best.is_finished and not any(remark.code == "unreadable" for remark in answer.remarks):
        words = ", which is not yet a formula in the available distributions"
        answer.remark("unfinished", "the derivation stops at ", best.end, words)
    return True


def _as_written(outcome: QueryOutcome, chains: Sequence[CheckedChain]) -> Expr:
    """The query in the student's notation, which may have a subscript in place of do."""
    starts = [link.left for checked in chains if isinstance(link := checked.steps[0].link, Link)]
    if any(key(start) == key(outcome.query) for start in starts):
        return outcome.query
    terms = (start for start in starts if isinstance(start, Prob | Expectation))
    return next((term for term in terms if proves(term, outcome.query, outcome.setting.bare)), outcome.query)


class _Derivation:
    def __init__(self, answer: MarkedAnswer, outcome: QueryOutcome) -> None:
        self.answer, self.query, self.formula = answer, outcome.query, outcome.found.formula
        self.scheme, self.problem = answer.question.written.scheme, answer.chains[0].chain
        self._finished: dict[Hashable, bool] = {}
        self._distances: dict[Hashable, int | None] = {}
        proved = [step for step in answer.steps if step.decision.verdict == "proved"]
        self.shown = {id(step) for step in proved if self._is_shown(step)}  # the true steps that are no leaps
        leaps = [step for step in proved if id(step) not in self.shown][: limits.LEAPS_EXAMINED]
        while leaps:
            lemmas = dict(self._lemmas(answer.chains))
            covered = {id(step) for step in leaps if self._is_shown_by(lemmas, step)}
            self.shown |= covered
            leaps = [step for step in leaps if covered and id(step) not in covered]

    def is_finished(self, line: Expr) -> bool:
        if key(line) not in self._finished:
            self._finished[key(line)] = not shortfall(self.query, line, self.problem, False)
        return self._finished[key(line)]

    def ends(self, lines: Sequence[Reached]) -> list[Reached]:
        """Each line at which a chain first arrives at a formula, or else stops."""
        finished = [line for line in lines if self.is_finished(line.expr)]
        first = [line for line in finished if not (line.before and self.is_finished(line.before.expr))]
        stops = [
            line for line in lines if line.is_end and not line.is_backward and not self.is_finished(line.expr)
        ]
        return [*first, *stops][: limits.LEAPS_EXAMINED]

    def _states_result(self, link: Link) -> bool:
        """Whether one step goes all the way from the query to a formula."""
        sides = ((link.left, link.right), (link.right, link.left))
        return any(shapes(self.query) <= shapes(start) and self.is_finished(end) for start, end in sides)

    def _is_shown(self, step: CheckedStep) -> bool:
        link, skipped = step.link, step.skipped
        if not isinstance(link, Link):
            return False
        if not self._states_result(link):
            before, after = shapes(link.left), shapes(link.right)
            is_small = ((before - after) + (after - before)).total() <= _SMALL_CHANGE
            arms = len(children(self.query)) if isinstance(self.query, Addition) else 1  # worked side by side
            return is_small if skipped is None else skipped // arms <= self.scheme.skipped_rules
        names_formula = not _FORMULAS.isdisjoint([*(link.reason.cited if link.reason else ()), *step.rules])
        if names_formula and any(
            isinstance(node, Sum) for side in (link.left, link.right) for node in walk(side)
        ):
            return False
        return skipped == 0 or (
            skipped == 1 <= self.scheme.skipped_rules and step.reason == "ok" and not names_formula
        )

    def _lemmas(self, chains: Sequence[CheckedChain]) -> Iterator[tuple[Hashable, list[Expr]]]:
        """Each term that stands alone on a line, with the lines that shown steps lead to from it."""
        for direction in (-1, 1):  # so that forward wins
            for checked in reversed(chains):
                for is_shown, run in groupby(checked.steps, lambda step: id(step) in self.shown):
                    links = [step.link for step in run if isinstance(step.link, Link) and is_shown]
                    links = [link for link in links if link.affirmed and link.relation == "="]
                    lines = [*(link.left for link in links[:1]), *(link.right for link in links)][::direction]
                    for at, line in enumerate(lines[:-1]):
                        if isinstance(line, Prob | Expectation):
                            yield key(line), lines[at + 1 :]

    def _is_shown_by(self, lemmas: dict[Hashable, list[Expr]], step: CheckedStep) -> bool:
        """Whether little is left of a step once the results of other chains are written in."""
        link, unused = step.link, dict(lemmas)
        if not isinstance(link, Link) or link.relation != "=" or not link.affirmed:
            return False
        left, wanted, setting = link.left, shapes(link.right), self.problem.setting
        while term := next((n for n in walk(left) if key(n) in unused and not shapes(n) <= wanted), None):
            lines = unused.pop(key(term))
            result = next((line for line in reversed(lines) if shapes(line) <= wanted), lines[-1])
            left = unshadow(replaced(left, term, result))
        if left is link.left or not proves(left, link.right, setting):
            return False
        found = explain(left, link.right, setting, frozenset())
        return self._is_shown(
            replace(step, link=replace(link, left=left), moves=found.moves, rules=found.rules)
        )

    def _distance(self, line: Expr) -> int | None:
        """How many rules lead from a true line to the formula that we would give."""
        if key(line) not in self._distances:
            moves = (
                explain(line, self.formula, self.problem.setting, frozenset()).moves if self.formula else ()
            )
            rules = sum(move.rule not in ("algebra", "substitution") for move in moves)
            self._distances[key(line)] = rules if moves else None
        return self._distances[key(line)]

    def way_to(self, line: Reached) -> _Way:
        way = line.way()
        steps, is_finished = [step for step, _ in way], self.is_finished(line.expr)
        last_true, reached = self.query, self.query
        shown = after_fault = false = gaps = 0
        leaps: list[int | None] = []
        for step, is_backward in way:
            if not isinstance(link := step.link, Link):
                continue
            start, end = (link.right, link.left) if is_backward else (link.left, link.right)
            false += step.decision.verdict == "refuted"
            gaps += (key(start) != key(reached)) + (step.decision.verdict in ("undecided", "conditional"))
            reached, last_true = end, last_true if false or gaps else end
            if id(step) in self.shown:
                rules = 1 + (step.skipped or 0) if shapes(start) - shapes(end) else 0
                shown, after_fault = shown + rules, after_fault + rules * bool(false or gaps)
            elif step.decision.verdict == "proved":
                leaps.append(step.skipped)
        is_sound = is_finished and not (false or gaps)
        flaw = flaw_in(way, self.problem) if is_sound else None
        if flaw or (is_sound and not leaps):
            return _Way(Fraction(not flaw), line.expr, steps, is_finished, flaw)
        total = self._distance(self.query) or shown + 1
        missing = sum(total if skipped is None else skipped + 1 for skipped in leaps)
        if not is_sound:  # a false step has its own cost, and so stands for one rule here
            left = self._distance(last_true)
            missing += max(gaps + (not is_finished), (total if left is None else left) - after_fault - false)
        credit = 1 - Fraction(missing, max(total, missing + 1)) if shown else Fraction(0)
        if is_finished and (is_sound or proves(self.query, line.expr, self.problem.setting)):
            credit += (1 - credit) * self.scheme.bare_answer
        return _Way(credit, line.expr, steps, is_finished)

    def remark_on_leap(self, step: CheckedStep) -> None:
        words = "this step is true, but too long for its rules to be named"
        states_result = isinstance(step.link, Link) and self._states_result(step.link)
        if states_result:
            words = "this states the result without deriving it"
        elif step.skipped is not None:
            words = f"this step skips {step.skipped} rules, and the limit is {self.scheme.skipped_rules}"
        needs_person = step.skipped is None and not states_result
        self.answer.remark("leap", words, place=step.link.place, needs_person=needs_person)
