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
from symcausal.checker.goal import Reached, flaw_in, lines_from, shortfall, unavailable
from symcausal.expr.binding import substitute, unshadow
from symcausal.expr.nodes import Expectation, Expr, Prob, Sum, walk
from symcausal.grading.arms import (
    UNCOUNTED,
    are_alike,
    arms_of,
    outer_terms,
    rules_in,
    stands_for,
    valuations,
)
from symcausal.grading.marks import MarkedAnswer, charge_steps
from symcausal.grading.questions import asked_formula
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
    derivation: "_Derivation"
    flaw: str | None = None

    @property
    def is_true(self) -> bool:
        return all(step.decision.verdict == "proved" for step in self.steps)


def mark_derivation(answer: MarkedAnswer, outcome: QueryOutcome) -> bool:
    """False, with nothing marked, if no chain leads anywhere from the query or from an arm of it."""
    whole = _best_way(answer, replace(outcome, query=_as_written(outcome, answer.chains)))
    credit, ways = (whole.credit, [whole]) if whole else (Fraction(0), [])
    scheme, arms = answer.question.written.scheme, arms_of(outcome.query)
    if credit < 1 and any(parts := [_way_of_arm(answer, arm, outcome) for arm in arms]):
        is_joined = len(arms) == 1 or bool(whole and whole.is_finished)
        share = _share_of_arms(parts, arms, is_joined) * (1 if is_joined else 1 - scheme.false_step)
        if share > credit or not whole:
            credit, ways = share, list({key(way.end): way for way in parts if way}.values())
            for arm in (arm for arm, way in zip(arms, parts, strict=True) if not way and credit < 1):
                answer.remark("unfinished", "no chain of equations leads on from ", arm)
            if not is_joined:
                words = "the arms are worked apart, and no line was found that puts them together as "
                answer.remark("unfinished", words, outcome.query, needs_person=True)
    if not ways:
        return False
    answer.credit = credit
    charge_steps(answer, [step for way in [*ways, whole] if way for step in way.steps])
    for way in ways:
        _remark_on(answer, way)
    codes = {remark.code for remark in answer.remarks}
    if credit < 1 and "false-step" in codes and codes.isdisjoint(("leap", "unfinished", "unreadable")):
        # The cost of the false step alone would not account for the points.
        answer.remark("unfinished", f"the steps show {int(100 * credit)}% of the way to a right formula")
    return True


def _best_way(answer: MarkedAnswer, outcome: QueryOutcome) -> _Way | None:
    if not (lines := lines_from(outcome.query, answer.chains)[1:]):
        return None
    derivation, ways = _Derivation(answer, outcome), list[_Way]()
    for line in derivation.ends(lines):
        ways.append(way := derivation.way_to(line))
        if way.credit == 1 and way.is_true:
            return way
    return max(ways, key=lambda way: way.credit, default=None)


def _way_of_arm(answer: MarkedAnswer, arm: Expr, outcome: QueryOutcome) -> _Way | None:
    """The best chain for this arm, or for all its values at once."""
    links = (step.link for step in answer.steps if isinstance(step.link, Link))
    terms = {
        key(s): s for link in links for s in (link.left, link.right) if isinstance(s, Prob | Expectation)
    }
    terms.pop(key(outcome.query), None)
    starts = [term for term in terms.values() if stands_for(term, arm, outcome.setting)]
    outcomes = (
        asked_formula(term, answer.question.problem).outcome for term in starts[: limits.LEAPS_EXAMINED]
    )
    ways = (_best_way(answer, each) for each in outcomes if each.found.formula)
    return max(filter(None, ways), key=lambda way: way.credit, default=None)


def _share_of_arms(ways: Sequence[_Way | None], arms: Sequence[Expr], is_joined: bool) -> Fraction:
    """Once the result is stated, the work on one arm does for a like one."""
    credits = (
        max(
            way.credit if way and (other is arm or (is_joined and are_alike(arm, other))) else Fraction(0)
            for other, way in zip(arms, ways, strict=True)
        )
        for arm in arms
    )
    return sum(credits, Fraction(0)) / len(arms)


def _remark_on(answer: MarkedAnswer, way: _Way) -> None:
    cost = answer.question.written.scheme.missing_reason
    for step in (step for step in way.steps if step.decision.verdict == "proved"):
        if id(step) not in way.derivation.shown:
            if answer.credit < 1:
                way.derivation.remark_on_leap(step)
        elif cost and step.reason == "absent" and set(step.rules) - UNCOUNTED:
            answer.remark("missing-reason", "no reason is given", place=step.link.place, cost=cost)
    if way.flaw:
        answer.remark("undecided", way.flaw, needs_person=True)
    if not way.is_finished and not any(remark.code == "unreadable" for remark in answer.remarks):
        words = ", which is not yet a formula in the available distributions"
        answer.remark("unfinished", "the derivation stops at ", way.end, words)


def _skipped(step: CheckedStep) -> int | None:
    return step.skipped and max(0, rules_in(step.moves) - 1)


def _as_written(outcome: QueryOutcome, chains: Sequence[CheckedChain]) -> Expr:
    """The query in the student's notation, which may have a subscript in place of do, or a mean split."""
    starts = [link.left for checked in chains if isinstance(link := checked.steps[0].link, Link)]
    if any(key(start) == key(outcome.query) for start in starts):
        return outcome.query
    most = len(arms_of(outcome.query))
    terms = (
        start for start in starts if len(outer_terms(start)) <= max(most, len(outer_terms(outcome.query)))
    )
    return next((term for term in terms if proves(term, outcome.query, outcome.setting.bare)), outcome.query)


class _Derivation:
    def __init__(self, answer: MarkedAnswer, outcome: QueryOutcome) -> None:
        self.answer, self.query, self.formula = answer, outcome.query, outcome.found.formula
        self.scheme, self.problem = answer.question.written.scheme, answer.chains[0].chain
        self._finished: dict[Hashable, bool] = {}
        self._distances: dict[Hashable, int | None] = {}
        self._arms = arms_of(self.query)
        proved = [step for step in answer.steps if step.decision.verdict == "proved"]
        stated = [self._arms_stated(step.link) for step in proved if isinstance(step.link, Link)]
        worked = [arm for at, arm in enumerate(self._arms) if {at} not in stated]
        # These may go "likewise", in one step.
        self._excused = {
            at
            for at, arm in enumerate(self._arms)
            if any(other is not arm and are_alike(arm, other) for other in worked)
        }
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

    def _arms_stated(self, link: Link) -> set[int]:
        """The arms that one step takes all the way to the available distributions."""
        found = set()
        for start, end in ((link.left, link.right), (link.right, link.left)):
            gone = (term for term in outer_terms(start) if not shapes(term) <= shapes(end))
            setting = self.problem.setting
            arms = {n for term in gone for n, arm in enumerate(self._arms) if stands_for(term, arm, setting)}
            if arms and all(shapes(term) <= shapes(start) for term in unavailable(end, self.problem)):
                found |= arms
        return found

    def _states_result(self, link: Link) -> bool:
        """Whether one step goes all the way from the query to a formula."""
        sides = ((link.left, link.right), (link.right, link.left))
        if any(shapes(self.query) <= shapes(start) and self.is_finished(end) for start, end in sides):
            return True
        arms = self._arms_stated(link)
        return len(arms) == len(self._arms) or not arms <= self._excused

    def _is_shown(self, step: CheckedStep) -> bool:
        link, skipped = step.link, _skipped(step)
        if not isinstance(link, Link):
            return False
        if not self._states_result(link):
            before, after = shapes(link.left), shapes(link.right)
            is_small = ((before - after) + (after - before)).total() <= _SMALL_CHANGE
            return is_small if skipped is None else skipped <= self.scheme.skipped_rules
        names_formula = not _FORMULAS.isdisjoint([*(link.reason.cited if link.reason else ()), *step.rules])
        if names_formula and any(
            isinstance(node, Sum) for side in (link.left, link.right) for node in walk(side)
        ):
            return False
        return skipped == 0 or (
            skipped == 1 <= self.scheme.skipped_rules and step.reason == "ok" and not names_formula
        )

    def _lemmas(self, chains: Sequence[CheckedChain]) -> Iterator[tuple[Hashable, list[Expr]]]:
        """Each term that stands alone on a line, and after it the lines that shown steps lead to."""
        for direction in (-1, 1):  # so that forward wins
            for checked in reversed(chains):
                for is_shown, run in groupby(checked.steps, lambda step: id(step) in self.shown):
                    links = [step.link for step in run if isinstance(step.link, Link) and is_shown]
                    links = [link for link in links if link.affirmed and link.relation == "="]
                    lines = [*(link.left for link in links[:1]), *(link.right for link in links)][::direction]
                    for at, line in enumerate(lines[:-1]):
                        if isinstance(line, Prob | Expectation):
                            yield key(line), lines[at:]

    def _is_shown_by(self, lemmas: dict[Hashable, list[Expr]], step: CheckedStep) -> bool:
        """Whether little is left of a step once the results of other chains are written in."""
        link = step.link
        if not isinstance(link, Link) or link.relation != "=" or not link.affirmed:
            return False
        left, wanted, setting = link.left, shapes(link.right), self.problem.setting
        used: set[Hashable] = set()
        for _ in range(limits.LEAPS_EXAMINED):
            terms = (n for n in walk(left) if isinstance(n, Prob | Expectation) and key(n) not in used)
            instances = (_instance(lemmas, term) for term in terms if not shapes(term) <= wanted)
            if not (lines := next(filter(None, instances), None)):
                break
            used.add(key(lines[0]))
            result = next((line for line in reversed(lines[1:]) if shapes(line) <= wanted), lines[-1])
            left = unshadow(replaced(left, lines[0], result))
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
            self._distances[key(line)] = rules_in(moves) if moves else None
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
                is_progress = shapes(start) - shapes(end) and not (
                    isinstance(end, Prob | Expectation) and stands_for(end, start, self.problem.setting)
                )
                rules = (rules_in(step.moves) if step.moves else 1) if is_progress else 0
                shown, after_fault = shown + rules, after_fault + rules * bool(false or gaps)
            elif step.decision.verdict == "proved":
                leaps.append(_skipped(step))
        is_sound = is_finished and not (false or gaps)
        flaw = flaw_in(way, self.problem) if is_sound else None
        if flaw or (is_sound and not leaps):
            return _Way(Fraction(not flaw), line.expr, steps, is_finished, self, flaw)
        total = self._distance(self.query) or shown + 1
        missing = sum(total if skipped is None else skipped + 1 for skipped in leaps)
        if not is_sound:  # a false step has its own cost, and so stands for one rule here
            left = self._distance(last_true)
            missing += max(gaps + (not is_finished), (total if left is None else left) - after_fault - false)
        credit = 1 - Fraction(missing, max(total, missing + 1)) if shown else Fraction(0)
        if is_finished and (is_sound or proves(self.query, line.expr, self.problem.setting)):
            credit += (1 - credit) * self.scheme.bare_answer
        return _Way(credit, line.expr, steps, is_finished, self)

    def remark_on_leap(self, step: CheckedStep) -> None:
        words = "this step is true, but too long for its rules to be named"
        states_result = isinstance(step.link, Link) and self._states_result(step.link)
        if states_result:
            words = "this states the result without deriving it"
        elif step.skipped is not None:
            words = f"this step skips {_skipped(step)} rules, and the limit is {self.scheme.skipped_rules}"
        needs_person = step.skipped is None and not states_result
        self.answer.remark("leap", words, place=step.link.place, needs_person=needs_person)


def _instance(lemmas: dict[Hashable, list[Expr]], term: Expr) -> list[Expr] | None:
    """The lines of a lemma for this very term, or else of a general one at the term's values."""
    instances = (
        [substitute(line, values) for line in lines]
        for lines in lemmas.values()
        for values in valuations(lines[0], term)
        if key(substitute(lines[0], values)) == key(term)
    )
    return lemmas.get(key(term)) or next(instances, None)
