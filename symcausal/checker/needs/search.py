"""What a step needs: a smallest natural set of assumptions under which the kernel proves it."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import chain, combinations, islice, permutations, zip_longest

from symcausal.base import limits
from symcausal.checker.decide import as_comparison
from symcausal.checker.needs.candidates import Candidates
from symcausal.checker.needs.modelling import (
    Model,
    constant_effects,
    monotonicities,
    parallel_trends,
    special_cases,
)
from symcausal.checker.needs.parts import (
    differences,
    is_smaller,
    replaces_entries,
    small_edits,
    with_one_numeral_changed,
    with_one_sign_changed,
)
from symcausal.checker.needs.residue import Residue
from symcausal.checker.needs.structure import StructureSearch
from symcausal.checker.needs.thresholds import Thresholds
from symcausal.checker.needs.trials import Facts, proof_of, simple_facts, without_graphs
from symcausal.checker.scope import KnownFact, graph_of_arrows, variables_about
from symcausal.expr.assumptions import Arrows, Relation, UnitRelation, Values
from symcausal.expr.domains import BINARY
from symcausal.expr.nodes import (
    ONE,
    ZERO,
    Addition,
    Call,
    Expr,
    Independence,
    Negation,
    Number,
    Prob,
    Quotient,
    has_terms,
    signed_terms,
    variables_in,
    variables_of,
    walk,
)
from symcausal.kernel.hypotheses import assume
from symcausal.kernel.normal import work_budget
from symcausal.kernel.setting import Setting
from symcausal.prover.prove import proves

_MARGIN = Number(Fraction(1, 100))


class NeedSearch(StructureSearch):
    """The search for the needs of one step that its declarations don't prove."""

    def run(self) -> Facts | None:
        """What the document states comes first, then what other steps need, then anything ordinary."""
        found = self.among_known() or self._with_a_meaning() or self._in_a_model(parallel_trends)
        trivial = None
        for facts in filter(None, self._guesses() if not found else ()):
            if not self._is_trivial(facts):
                found = facts
                break
            trivial = trivial or facts
        facts = list(map(self._placed, found or trivial or ()))
        if self.scope.is_open and not self.scope.setting.graph and self._are_vacuous(facts):
            return self.restated(False) or facts
        return facts or None

    def among_stated(self) -> Facts | None:
        self._begin_stage(limits.NEED_STATED_WORK)
        found = self._among(simple_facts(self.stated, Arrows))
        self._begin_stage()
        return found or self._among(_nearest(self.stated))

    def among_known(self) -> Facts | None:
        return self.among_stated() or self.among_others() or self._among(_nearest(self.known))

    def among_others(self) -> Facts | None:
        """From what is stated and what other steps need, equations aside."""
        self._begin_stage()
        return self._among(simple_facts(self.known, Arrows))

    def _among(self, facts: Facts) -> Facts | None:
        # The kernel can use more assumptions with no graph, since they may name other variables.
        found = self._enough(facts) or self._enough(without_graphs(facts))
        return found and self._with_separations(found)

    @cached_property
    def residue(self) -> Residue:
        return Residue(*self.sides)

    @cached_property
    def thresholds(self) -> Thresholds:
        return Thresholds(*self.sides)

    def _guesses(self) -> Iterator[Facts | None]:
        """The outcome of each attempt, the most natural first."""
        hopeful = yield from self._ordinary_guesses()
        yield self._with_exogenous_errors()
        if (yield from self._with_equations()):
            return
        is_left = self.candidates.effects or self.scope.setting.graph
        self._begin_stage()
        yield from (self._with_a_graph(base, ()) for base in hopeful if is_left)
        yield self.with_a_constant_effect()
        yield self._in_a_model(special_cases, is_special=True)

    def _ordinary_guesses(self) -> Generator[Facts | None, None, list[Facts]]:
        """With values and independencies. It returns the sets of facts that a graph might complete."""
        simple = simple_facts(self.stated)
        self._begin_stage()
        yield (by_values := self._enough(simple + self.values))
        hopeful: list[Facts] = []
        for stated in (simple, without_graphs(_nearest(self.stated))):
            # A step that fails where all is independent can't be saved by an independence or a graph.
            general = [fact for fact in stated if not isinstance(fact.assumption, Values)]
            with_values = stated + ([] if by_values else self.values)
            bases = [general, with_values] if with_values != general else [general]
            self._begin_stage()
            hopeful = [base for base in bases if self._may_hold_if_independent(base)]
            yield from self._with_independencies(hopeful) if hopeful else ()
            if hopeful or len(simple) == len(self.stated):
                break
        return hopeful

    def _ordinary(self, sides: tuple[Expr, Expr]) -> Facts | None:
        """What a part or a rewriting of the step needs, if that is stated or ordinary. It may be nothing."""
        link = replace(self.link, left=sides[0], right=sides[1])
        search = NeedSearch(link, self.scope)
        search._begin_stage()
        if search._tried(link, self.scope.setting):
            return []
        guesses = (facts for facts in search._ordinary_guesses() if facts and not search._is_trivial(facts))
        found = search.among_known() or next(guesses, None)
        if not found or any(isinstance(fact.assumption, Arrows) and not fact.is_stated for fact in found):
            return None
        return None if search._are_vacuous(found) else list(map(search._placed, found))

    def _with_a_meaning(self) -> Facts | None:
        """With what one side's undefined name usually stands for: a mean, a share or a propensity."""
        if not (self.scope.is_open and self.link.relation == "=" and self.residue.has_own_function):
            return None
        self._begin_stage()
        for meaning, sides in self.residue.meanings():
            shared = variables_of(meaning.right.outcomes) if isinstance(meaning.right, Prob) else ()
            facts = [*simple_facts(self.stated), *(self.scope.fact(Values(name, BINARY)) for name in shared)]
            is_meant = self._holds_as(sides, self.setting_with(facts))
            if is_meant and (found := self._enough([*facts, self.scope.fact(meaning)])):
                return found
        treatments = list(dict.fromkeys(treatment for treatment, _ in self.candidates.effects))
        for meaning, sides in self.residue.propensities(treatments[:1]):
            if (rest := self._ordinary(sides)) is not None:
                return self._if_enough([self.scope.fact(meaning), *rest])
        return None

    def _by_parts(self, is_special: bool) -> Facts | None:
        """With an equation for each part that changes, or else what that part needs."""
        pairs = list(dict.fromkeys(differences(*self.sides))) if self.link.relation == "=" else []
        nodes = (node for pair in pairs for part in pair for node in walk(part))
        is_lowered = any(isinstance(node, Call) and node.is_fixed for node in nodes)  # nobody wrote it so
        if not 0 < len(pairs) <= limits.NEED_MANY or not is_smaller(pairs, self.sides) or is_lowered:
            return None
        facts: Facts = []
        for left, right in pairs:
            is_named = any(isinstance(part, Call) for part in (left, right))
            found = None if is_named or len(pairs) == 1 else self._ordinary((left, right))
            equation = (
                Relation(right, "=", left)
                if left == ZERO or isinstance(right, Call)
                else Relation(left, "=", right)
            )
            facts += (
                [self.scope.fact(equation, None, is_special and not is_named)] if found is None else found
            )
        return self._if_enough(list(dict.fromkeys(facts)))

    def near_miss(self) -> str | None:
        """The slip of the pen without which the step would hold, if there is one."""
        self._begin_stage(limits.NEED_STATED_WORK)
        left, right = self.sides
        edits = (
            (((left, edited), change) for edited, change in small_edits(right)),
            (((edited, right), change) for edited, change in small_edits(left)),
        )
        setting = self.setting_with(simple_facts(self.stated))
        in_turn = filter(None, chain(*islice(zip_longest(*edits), limits.NEED_CANDIDATES)))
        return next((change for sides, change in in_turn if self._holds_as(sides, setting)), None)

    def hides_a_wrong_sign(self, facts: Facts) -> bool:
        """Whether the facts make a part zero, and the step would do with fewer if that had the other sign."""
        left, right = self.sides
        nodes = (node for side in self.sides for node in walk(side))
        if (
            self.link.relation != "="
            or self.link.independence
            or not any(isinstance(n, Negation) for n in nodes)
        ):
            return False
        changes = [
            *(
                (part, (left, changed))
                for part, changed in [(right, Negation(right)), *with_one_sign_changed(right)]
            ),
            *((part, (changed, right)) for part, changed in with_one_sign_changed(left)),
        ]
        self._begin_stage()
        setting, stated = self.setting_with(facts), [fact for fact in facts if fact.is_stated]
        fewer = [tuple(stated)] if stated != facts else list(combinations(facts, len(facts) - 1))
        return any(
            self._holds_as(sides, self.setting_with(some))
            for part, sides in changes
            if _may_vanish(part, setting) and self._holds_as((part, ZERO), setting)
            for some in fewer
        )

    def _if_enough(self, facts: Facts) -> Facts | None:
        self._begin_stage(limits.NEED_SLIP_WORK)
        return facts if self._suffice(facts) else None

    def _in_a_model(
        self, models: Callable[[Candidates], Iterable[Model]], is_special: bool = False
    ) -> Facts | None:
        """With the first of some modelling assumptions that will do."""
        if not (self.scope.is_open and self.link.relation == "="):
            return None
        self._begin_stage(limits.NEED_SLIP_WORK)
        stated, exhausted = simple_facts(self.stated), self._exhausted
        for model in islice(filter(None, models(self.candidates)), limits.NEED_CANDIDATES):
            guesses = [self.scope.fact(each, None, is_special) for each in model]
            found = self._enough([*stated, *guesses])
            if stated and not found and models is monotonicities:  # what is stated may be in other terms
                found = self._enough(guesses)
            if found and not (is_special and self._vanishes(self.link.left, self.setting_with(found))):
                return found
        self.is_cut_short |= (
            not is_special and self._exhausted > exhausted
        )  # a longer try might have proved it
        return None

    def with_a_constant_effect(self) -> Facts | None:
        return self._in_a_model(constant_effects)

    def _with_exogenous_errors(self) -> Facts | None:
        """With the `U` of a stated `Y = b X + U` independent of the step's variables, `Y` aside."""
        stated, variables = without_graphs(_nearest(self.stated)), self.candidates.variables
        equations = [fact.assumption for fact in stated if isinstance(fact.assumption, UnitRelation)]
        outcomes = variables_in(*(equation.left for equation in equations))
        inputs = variables_in(*(equation.right for equation in equations))
        errors = tuple(name for name in inputs if name not in variables and name not in outcomes)
        others = tuple(name for name in variables if name not in outcomes)
        if not (errors and others):
            return None
        self._begin_stage()
        return self._weakest([*stated, *(self.scope.fact(Independence(errors, (name,))) for name in others)])

    def _with_equations(self) -> Generator[Facts | None, None, bool]:
        """With the last kinds of need: what a name means, and that one term equals another.

        It returns whether only the prose can settle the step.
        """
        if self._is_impossible():
            return True
        residue, guess = self.residue, self.scope.fact
        simple, is_open = simple_facts(self.stated), self.scope.is_open
        self._begin_stage()
        for monotonicity in map(guess, self.candidates.monotonicities()):
            yield self._enough([*simple, *self.values, monotonicity])
        yield self._in_a_model(monotonicities)
        self._begin_stage()
        may_be_meant = False
        for meaning, sides in residue.meanings() if is_open and not residue.has_own_function else ():
            if self._holds_as(sides, self.independent(self.values)):
                may_be_meant = True
                yield self._enough([*simple, *self.values, guess(meaning)])
                break
        may_be_meant |= self.work_left <= 0
        is_defining = is_open and (may_be_meant or residue.has_own_function)
        is_equation = self.link.relation in ("=", "propto")
        is_simple = residue.is_term_for_term if is_equation else not self._is_opposite_a_law()
        is_shaped = is_open and is_equation and self._rests_on_the_distribution()
        is_told = is_open and (is_simple or self._has_own_part() or replaces_entries(*self.sides))
        is_excused = is_defining or is_shaped or is_told
        self._begin_stage(0 if is_excused else limits.NEED_SLIP_WORK)
        setting = self.setting_with(simple)
        if is_shaped and (ties := self.thresholds.without_ties()):
            yield self._enough(simple + [guess(tie, is_special=True) for tie in ties])
        for equations, sides in residue.equations() if is_equation and not is_defining else ():
            if is_open and any(map(residue.is_absurd, equations)):
                continue
            if self._holds_as(sides, setting) and not self._vanishes(sides[0], setting):
                slips = [guess(equation, is_special=True) for equation in equations]
                self.is_cut_short = True
                yield self._enough(simple + slips) or self.restated(True)
        self.is_cut_short |= is_excused or self.work_left <= 0
        for uniform in residue.uniform_priors() if is_equation and not is_excused else ():
            yield self._enough([*simple, guess(uniform, is_special=True)])
        if is_excused:
            is_special = not is_defining and self.link.relation not in ("<", ">")
            yield self._by_parts(is_special) or self.restated(is_special)
        return is_excused

    def _has_own_part(self) -> bool:
        """A numeral that one side lacks may come from the prose, but not if it just spoils a law."""
        if self.residue.has_own_part or not self.residue.has_own_numeral:
            return self.residue.has_own_part
        left, right = self.sides
        edits = chain(
            ((left, edited) for edited in with_one_numeral_changed(right)),
            ((edited, right) for edited in with_one_numeral_changed(left)),
        )
        self._begin_stage()
        return not any(self._holds_as(sides, Setting()) for sides in islice(edits, limits.NEED_CANDIDATES))

    def _is_impossible(self) -> bool:
        """Whether the sides of an equation stay apart in every model, so that no prose can join them."""
        if self.link.relation != "=" or self.link.abstraction or self.residue.has_own_function:
            return False
        summands = (term for side in self.sides for _, term in signed_terms(side))
        if not (all(map(has_terms, self.sides)) and any(isinstance(term, Number) for term in summands)):
            return False
        return any(
            proves(Addition((low, _MARGIN)), high, Setting(), "<=", work_budget(limits.NEED_PROOF_WORK))
            for low, high in permutations(self.sides)
        )

    def _rests_on_the_distribution(self) -> bool:
        """Whether "continuous", "symmetric" or "identically distributed" in the prose could make it true."""
        domains = self.setting_with(simple_facts(self.stated)).domains
        discrete = {name for name in self.candidates.variables if domains.of(name)}
        discrete.update(name for fact in self.numbers for name in variables_about(fact.assumption))
        return self.thresholds.rest_on_prose(discrete) or self.residue.has_own_copy

    def _is_opposite_a_law(self) -> bool:
        """If not, the numbers that the prose gives could make an inequality true."""
        opposite = replace(self.link, relation=">=" if self.link.relation in ("<", "<=") else "<=")
        return bool(proof_of(opposite, self.scope.setting, work_budget(limits.NEED_STATED_WORK)))

    def _vanishes(self, side: Expr, setting: Setting) -> bool:
        budget = work_budget(limits.NEED_PROOF_WORK)
        return all(map(has_terms, self.sides)) and proves(side, ZERO, setting, "=", budget)

    def restated(self, is_special: bool) -> Facts | None:
        """The step as its own need, without what its sides share if the kernel can put that back."""
        comparison = as_comparison(self.link.left, self.link.relation, self.link.right, self.link.varying)
        if comparison is None:
            return None
        whole, rest = Relation(*comparison), self.residue.cancelled
        if self.link.relation == "=" and not self.link.shown and (rest.left, rest.right) != self.sides:
            self._begin_stage(limits.NEED_STATED_WORK)
            if self._suffice(facts := [self.scope.fact(rest, is_special=is_special)]):
                return facts
        self._proofs[frozenset([whole])] = assume(whole)
        (need,) = self.scope.fact(whole, is_special=is_special).needs
        if self.link.shown and not self.link.is_inductive and not self.link.entries:
            need = replace(need, claim=f" {self.link.relation} ".join(side.text for side in self.link.shown))
        return [KnownFact(whole, (need,))]

    def _may_hold_if_independent(self, facts: Facts) -> bool:
        return self._divides_by_a_sum() or bool(self._tried(self.link, self.independent(facts)))

    def _divides_by_a_sum(self) -> bool:
        nodes = (node for side in self.sides for node in walk(side))
        return any(isinstance(n, Quotient) and isinstance(n.denominator, Addition) for n in nodes)

    def is_ratio_of_no_effect(self, facts: Facts) -> bool:
        """Whether the facts save a ratio like Wald's only by making it 0. Linearity may be what is meant."""
        return self._divides_by_a_sum() and self._equals(ZERO, facts)

    def _is_trivial(self, facts: Facts) -> bool:
        """Whether the facts prove the step only by making both sides 0 or 1."""
        if not all(map(has_terms, self.sides)) or any(
            isinstance(f.assumption, Independence | Relation) for f in facts
        ):
            return False
        return self._equals(ZERO, facts) or self._equals(ONE, facts)

    def _are_vacuous(self, facts: Facts) -> bool:
        """Whether guesses prove the step by leaving a treatment no effect, or by making both sides 0.

        They would prove it just as well with a wrong factor or sign, so they aren't what it rests on.
        """
        guesses = [fact.assumption for fact in facts if not fact.is_stated]
        for graph in (graph_of_arrows(each) for each in guesses if isinstance(each, Arrows)):
            for name, world in self.candidates.outcomes:
                if set(variables_of(world)).isdisjoint(graph.names_in(graph.ancestors(graph.mask([name])))):
                    return True
        are_differences = all(any(isinstance(node, Addition) for node in walk(side)) for side in self.sides)
        if not (are_differences and any(isinstance(each, Independence | Arrows) for each in guesses)):
            return False
        granted = self.setting_with([f for f in facts if f.is_stated or isinstance(f.assumption, Values)])
        return self._vanishes(self.link.left, self.setting_with(facts)) and not any(
            self._vanishes(side, granted) for side in self.sides
        )


def _may_vanish(part: Expr, setting: Setting) -> bool:
    """With no equation to say so, only a difference or a logarithm is zero."""
    body = part.body if isinstance(part, Negation) else part
    return has_terms(body) and bool(
        setting.relations or any(isinstance(n, Negation | Call) for n in walk(body))
    )


def _nearest(facts: Sequence[KnownFact]) -> Facts:
    """With only the first few relations."""
    simple = simple_facts(facts, Arrows)
    far = [fact for fact in facts if fact not in simple][limits.NEED_RELATIONS :]
    return [fact for fact in facts if fact not in far]
