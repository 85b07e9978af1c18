"""What a step needs: a smallest natural set of assumptions under which the kernel proves it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, replace
from functools import cached_property
from itertools import chain

from symcausal.base import limits
from symcausal.base.errors import Budget
from symcausal.base.fewest import fewest
from symcausal.checker.candidates import Candidates, edges_of, in_context
from symcausal.checker.claims import Link
from symcausal.checker.decide import Decision, Need, as_comparison
from symcausal.checker.relevance import relevant
from symcausal.checker.residue import Residue
from symcausal.checker.scope import Fact, Scope, assuming, graph_of_arrows, is_given_number, variables_about
from symcausal.expr.assumptions import Arrows, Assumption, Relation, Values
from symcausal.expr.binding import without_means
from symcausal.expr.domains import Domains
from symcausal.expr.nodes import (
    ONE,
    ZERO,
    Addition,
    Expr,
    Independence,
    Quantity,
    Quotient,
    events_in,
    has_terms,
    is_counterfactual,
    terms_of,
    walk,
)
from symcausal.expr.printer import describe
from symcausal.expr.worlds import with_subscripts
from symcausal.graph.mixed import Edge, MixedGraph
from symcausal.graph.separation import holds
from symcausal.kernel.normal import work_budget
from symcausal.kernel.setting import Setting
from symcausal.kernel.theorem import Theorem
from symcausal.prover.prove import (
    proves,
    proves_independence,
    proves_without_consistency,
    try_prove,
    try_prove_independence,
)
from symcausal.rules.steps import Step
from symcausal.rules.worlds import covers

Facts = list[Fact]


def needs_of(facts: Sequence[Fact]) -> tuple[Need, ...]:
    return tuple({need.claim: need for fact in facts for need in fact.needs}.values())


def proof_of(link: Link, setting: Setting, budget: Budget | None = None) -> Theorem | None:
    if claim := link.independence:
        return try_prove_independence(claim, with_cuts(claim, setting), budget)
    comparison = as_comparison(link.left, link.relation, link.right, link.varying)
    return comparison and try_prove(comparison[0], comparison[2], setting, comparison[1], budget)


def with_cuts(claim: Independence, setting: Setting) -> Setting:
    """The setting in which a statement about a cut graph is a plain one."""
    if not (claim.cut_into or claim.cut_out_of):
        return setting
    graph = setting.graph
    alike = tuple(
        each._replace(cut_into=(), cut_out_of=())
        for each in setting.assumptions
        if _cuts(each) == _cuts(claim)
    )
    return Setting(
        graph and graph.cut(graph.mask(claim.cut_into), graph.mask(claim.cut_out_of)), alike, setting.domains
    )


def _cuts(claim: Independence) -> tuple[set[str], set[str]]:
    return set(claim.cut_into), set(claim.cut_out_of)


class Search:
    """The search for the needs of one step that its declarations don't prove."""

    def __init__(self, link: Link, scope: Scope) -> None:
        self.link, self.scope = link, scope
        self.sides = link.left, link.right
        self.candidates = Candidates(*self.sides)
        self.work_left = self._allowance = 0
        self.is_cut_short = False  # whether some likely slips went untried
        graph = scope.setting.graph
        self._size = len(events_in(*self.sides)) + (len(graph.names) if graph else 0)
        self._proofs: dict[frozenset[Assumption], Theorem | None] = {frozenset(): None}
        self.known = relevant(scope, link)
        self.stated = [fact for fact in self.known if fact.is_stated]

    def conditional(self, facts: Facts) -> Decision:
        self._begin_stage()
        return Decision("conditional", needs=needs_of(facts), theorem=self._proof(facts))

    def run(self) -> Facts | None:
        """What the document states comes first, then what other steps need, then anything ordinary."""
        found = self.among_known()
        trivial = None
        for facts in filter(None, self._guesses() if not found else ()):
            if not self._is_trivial(facts):
                found = facts
                break
            trivial = trivial or facts
        return list(map(self._placed, found or trivial or ())) or None

    def among_stated(self) -> Facts | None:
        self._begin_stage(limits.NEED_STATED_WORK)
        found = self._among(_simple(self.stated, Arrows))
        self._begin_stage()
        return found or self._among(_nearest(self.stated))

    def among_known(self) -> Facts | None:
        return self.among_stated() or self.among_others() or self._among(_nearest(self.known))

    def among_others(self) -> Facts | None:
        """From what is stated and what other steps need, equations aside."""
        self._begin_stage()
        return self._among(_simple(self.known, Arrows))

    def _begin_stage(self, least: int = 0) -> None:
        """Each stage of the search has its own allowance, so that none starves the next."""
        self.work_left = self._allowance = max(self.scope.work, least)

    def _among(self, facts: Facts) -> Facts | None:
        # The kernel can use more assumptions with no graph, since they may name other variables.
        found = self._enough(facts) or self._enough(_without_graphs(facts))
        return found and self._with_separations(found)

    @cached_property
    def residue(self) -> Residue:
        return Residue(*self.sides)

    @cached_property
    def values(self) -> Facts:
        """The values that the step's variables would have, where nothing states them."""
        setting = self.setting_with(_without_graphs(self.stated))
        written = [side for relation in setting.relations for side in (relation.left, relation.right)]
        return list(map(self.scope.fact, self.candidates.values(setting.domains, written)))

    @cached_property
    def numbers(self) -> Facts:
        """The stated numbers of the step's variables."""
        facts = (fact for fact in self.scope.facts if is_given_number(fact.assumption) and fact.is_stated)
        variables = set(self.candidates.variables)
        return [
            f for f in facts if not f.is_tentative and variables.issuperset(variables_about(f.assumption))
        ]

    def setting_with(self, facts: Sequence[Fact]) -> Setting:
        return assuming(self.scope.setting, [fact.assumption for fact in facts])

    def independent(self, facts: Sequence[Fact]) -> Setting:
        """The models of some facts in which all variables are independent. These fit every graph."""
        setting = self.setting_with(_without_graphs(facts))
        related = (name for relation in setting.relations for name in variables_about(relation))
        named = [name for claim in setting.assumptions for name in variables_about(claim)]
        graph = MixedGraph([*self.candidates.variables, *related, *named], self.candidates.auxiliary_edges)
        return replace(setting, graph=graph, assumptions=())

    def _suffice(self, facts: Sequence[Fact]) -> bool:
        return self._proof(facts) is not None

    def _proof(self, facts: Sequence[Fact]) -> Theorem | None:
        assumptions = frozenset(fact.assumption for fact in facts)
        if assumptions not in self._proofs and self.work_left > 0:
            self._proofs[assumptions] = self._tried(self.link, self.setting_with(facts))
        return self._proofs.get(assumptions)

    def _tried(self, link: Link, setting: Setting) -> Theorem | None:
        if self.work_left <= 0:
            return None
        budget = work_budget(max(self._allowance // 4, limits.NEED_PROOF_WORK))
        theorem = proof_of(link, setting, budget)
        self.work_left -= budget.amount - max(budget.left, 0) + limits.NEED_TRY_WORK + 4 * self._size
        return theorem

    def _equals(self, value: Expr, facts: Facts) -> bool:
        """Whether the facts give the left side this value."""
        budget = work_budget(limits.NEED_PROOF_WORK // 2)
        return proves(self.link.left, value, self.setting_with(facts), "=", budget)

    def _enough(self, facts: Facts) -> Facts | None:
        """The fewest of some facts that prove the step. The earlier ones are kept by preference."""
        if not (theorem := self._proof(facts)):
            return None
        self.work_left += self._allowance // 2
        used = [f for f in facts if f.assumption in theorem.hypotheses or isinstance(f.assumption, Arrows)]
        kept = used if self._suffice(used) else facts
        for fact in reversed(kept):
            if self._suffice(rest := [other for other in kept if other is not fact]):
                kept = rest
        # A document's relations can contradict each other, and then they prove anything.
        has_relations = any(fact in self.known for fact in kept if fact not in _simple(kept, Arrows))
        return None if has_relations and self._equals(Addition((self.link.left, ONE)), kept) else kept

    def _guesses(self) -> Iterator[Facts | None]:
        """The outcome of each attempt, the most natural first."""
        simple = _simple(self.stated)
        self._begin_stage()
        yield (by_values := self._enough(simple + self.values))
        hopeful: list[Facts] = []
        for stated in (simple, _without_graphs(_nearest(self.stated))):
            # A step that fails where all is independent can't be saved by an independence or a graph.
            general = [fact for fact in stated if not isinstance(fact.assumption, Values)]
            with_values = stated + ([] if by_values else self.values)
            bases = [general, with_values] if with_values != general else [general]
            self._begin_stage()
            hopeful = [base for base in bases if self._may_hold_if_independent(base)]
            yield from self._with_independencies(hopeful) if hopeful else ()
            if hopeful or len(simple) == len(self.stated):
                break
        yield from self._with_equations()
        is_left = self.candidates.effects or self.scope.setting.graph
        self._begin_stage()
        yield from (self._with_a_graph(base, ()) for base in hopeful if is_left)

    def _with_equations(self) -> Iterator[Facts | None]:
        """With the last kinds of need: what a name means, and that one term equals another."""
        residue, guess = self.residue, self.scope.fact
        simple, is_open = _simple(self.stated), self.scope.is_open
        self._begin_stage()
        for monotonicity in map(guess, self.candidates.monotonicities()):
            yield self._enough([*simple, *self.values, monotonicity])
        self._begin_stage()
        may_be_meant = False
        for meaning, sides in residue.meanings() if is_open else ():
            if self._holds_as(sides, self.independent(self.values)):
                may_be_meant = True
                yield self._enough([*simple, *self.values, guess(meaning)])
                break
        may_be_meant |= self.work_left <= 0
        is_defining = is_open and (may_be_meant or residue.has_own_function)
        is_equation = self.link.relation in ("=", "propto")
        is_simple = residue.is_term_for_term if is_equation else not self._is_opposite_a_law()
        is_excused = is_defining or (is_open and (is_simple or residue.has_own_variable))
        self._begin_stage(0 if is_excused else limits.NEED_SLIP_WORK)
        setting = self.setting_with(simple)
        for equations, sides in residue.equations() if is_equation and not is_defining else ():
            if self._holds_as(sides, setting) and not self._vanishes(sides[0], setting):
                slips = [guess(equation, is_likely_slip=True) for equation in equations]
                yield self._enough(simple + slips) or self.restated(True)
        self.is_cut_short = self.work_left <= 0
        for uniform in residue.uniform_priors() if is_equation and not is_excused else ():
            yield self._enough([*simple, guess(uniform, is_likely_slip=True)])
        if is_excused:
            yield self.restated(not is_defining and self.link.relation not in ("<", ">"))

    def _is_opposite_a_law(self) -> bool:
        """If not, the numbers that the prose gives could make an inequality true."""
        opposite = replace(self.link, relation=">=" if self.link.relation in ("<", "<=") else "<=")
        return bool(proof_of(opposite, self.scope.setting, work_budget(limits.NEED_STATED_WORK)))

    def _holds_as(self, sides: tuple[Expr, Expr], setting: Setting) -> bool:
        return bool(self._tried(replace(self.link, left=sides[0], right=sides[1]), setting))

    def _vanishes(self, side: Expr, setting: Setting) -> bool:
        budget = work_budget(limits.NEED_PROOF_WORK)
        return all(map(has_terms, self.sides)) and proves(side, ZERO, setting, "=", budget)

    def restated(self, is_likely_slip: bool) -> Facts | None:
        """The step as its own need, without what its sides share if the kernel can put that back."""
        comparison = as_comparison(self.link.left, self.link.relation, self.link.right, self.link.varying)
        relations = [self.residue.cancelled] if self.link.relation == "=" else []
        self._begin_stage(limits.NEED_STATED_WORK)
        for relation in [*relations, *([Relation(*comparison)] if comparison else [])]:
            if self._suffice(facts := [self.scope.fact(relation, is_likely_slip=is_likely_slip)]):
                return facts
        return None

    def _with_independencies(self, bases: Sequence[Facts]) -> Iterator[Facts | None]:
        candidates, guess = self.candidates, self.scope.fact
        for base in bases:
            yield from self._each(candidates.exchanges, base)
        if not candidates.is_causal:
            yield from map(self._by_factorization, bases)
        elif not candidates.has_worlds:
            yield from self._each([candidates.actions()], bases[-1])
        # A graph with just the effects has every exchangeability, and shows cheaply what else is needed.
        monotone = [[*bases[-1], guess(monotonicity)] for monotonicity in candidates.monotonicities()]
        fitting = next((base for base in (*bases, *monotone) if self._holds_with_no_confounding(base)), None)
        if fitting is not None and candidates.has_worlds:
            yield from self._each(candidates.exchangeabilities(), fitting)
            yield from self._each(candidates.exchangeable[: fitting != bases[-1]], fitting + self.values)
        if exclusions := candidates.exclusions():
            groups = [(), *candidates.exchangeable[:1]]
            is_slip = not all(
                isinstance(r.right, Quantity) and is_counterfactual(r.right) for r in exclusions
            )
            yield from self._each(groups, bases[0], [guess(each, None, is_slip) for each in exclusions])
        if candidates.is_causal and not self.scope.setting.graph:
            self._begin_stage()
            # Where one treatment acts on another, monotonicity is likelier than no confounding.
            treatments = {treatment for treatment, _ in candidates.effects}
            first = [base for base in monotone if variables_about(base[-1].assumption)[0] in treatments]
            yield from (self._with_a_graph(base, candidates.effects) for base in (*first, *bases, *monotone))
        yield from self._each(candidates.unusual(), bases[-1])

    def _each(
        self, groups: Iterable[Sequence[Independence]], base: Facts, more: Sequence[Fact] = ()
    ) -> Iterator[Facts | None]:
        for group in groups:
            if self.work_left > 0:
                yield self._weakest([*base, *self._facts(group), *more])

    def _holds_with_no_confounding(self, facts: Facts) -> bool:
        if not self.candidates.has_worlds or len(self.candidates.variables) > limits.NEED_GRAPH_VARIABLES:
            return True
        complete = self.candidates.complete_graph()
        effects = tuple(edge for edge in complete.directed if edge in self.candidates.effects)
        return self._suffice([Fact(Arrows(effects, (), complete.variables), ()), *facts])

    def _facts(self, claims: Sequence[Independence]) -> Facts:
        usable = (claim for claim in claims if self.candidates.auxiliaries.isdisjoint(claim.x + claim.y))
        facts = (self._placed(self.scope.fact(claim)) for claim in dict.fromkeys(usable))
        return sorted(facts, key=lambda fact: not fact.is_stated)

    def _may_hold_if_independent(self, facts: Facts) -> bool:
        nodes = (node for side in self.sides for node in walk(side))
        may_divide_by_zero = any(
            isinstance(n, Quotient) and isinstance(n.denominator, Addition) for n in nodes
        )
        return may_divide_by_zero or bool(self._tried(self.link, self.independent(facts)))

    def _is_trivial(self, facts: Facts) -> bool:
        """Whether the facts prove the step only by making both sides 0 or 1."""
        if not all(map(has_terms, self.sides)) or any(
            isinstance(f.assumption, Independence | Relation) for f in facts
        ):
            return False
        return self._equals(ZERO, facts) or self._equals(ONE, facts)

    def _with_a_graph(self, base: Facts, effects: Sequence[Edge]) -> Facts | None:
        graph = self.scope.setting.graph
        whole = Arrows(graph.directed, graph.bidirected, graph.declared) if graph else None
        arrows = self._fullest(base, whole, effects)
        return self._enough([*base, self.scope.fact(arrows)]) if arrows else None

    def _fullest(self, base: Facts, whole: Arrows | None, effects: Sequence[Edge] = ()) -> Arrows | None:
        """The effects, and as many more edges of a graph as the step allows. By default any edge will do."""
        if len(whole.variables if whole else self.candidates.variables) > limits.NEED_GRAPH_VARIABLES:
            return None
        directed, bidirected, variables = astuple(whole or self.candidates.complete_graph())

        def without(absent: list[tuple[Edge, bool]]) -> Arrows:
            kept = tuple(edge for edge in directed if (edge, False) not in absent)
            return Arrows(kept, tuple(edge for edge in bidirected if (edge, True) not in absent), variables)

        def suffices(absent: list[tuple[Edge, bool]], domains: Domains | None = None) -> bool:
            setting = self.setting_with([*base, Fact(without(absent), ())])
            return bool(
                self._tried(self.link, setting if domains is None else replace(setting, domains=domains))
            )

        required = {*effects, *self.candidates.auxiliary_edges}
        others = [(edge, False) for edge in directed if edge not in required]
        others += [(edge, True) for edge in bidirected]
        self._begin_stage()
        # Values make a proof that fails many times dearer, so do without the declared ones if possible.
        has_values = any(isinstance(fact.assumption, Values) for fact in base)
        domains = None if has_values or not suffices(others, Domains()) else Domains()
        if domains is None and not suffices(others):
            return None
        factors = set(edges_of(self.candidates.terms[0]))
        unwritten = [(edge, is_hidden) for edge, is_hidden in others if is_hidden or edge not in factors]
        others = unwritten if suffices(unwritten, domains) else others
        arrows = without(fewest(others, lambda absent: suffices(absent, domains)))
        self._begin_stage()
        return arrows

    def _by_factorization(self, base: Facts) -> Facts | None:
        """The independencies that a graph's missing edges stand for. A proof on a graph is much quicker."""
        plain = [fact for fact in base if not isinstance(fact.assumption, Independence)]
        if not (arrows := self._fullest(plain, None)):
            return None
        claims = []
        order = MixedGraph(arrows.variables, self.candidates.complete_graph().directed).names
        for position, name in enumerate(order):
            parents = tuple(other for other in order if (other, name) in arrows.directed)
            if others := tuple(other for other in order[:position] if other not in parents):
                claims.append(Independence((name,), others, parents))
        facts = self._facts(claims)
        if len(claims) <= limits.NEED_FEW:
            return self._weakest(base + facts)
        kept = fewest(plain, lambda rest: self._suffice([*rest, Fact(arrows, ())]))
        is_listed = len(claims) <= limits.NEED_MANY and self._suffice(kept + facts)
        if is_listed:
            return kept + facts
        return None if self.scope.setting.graph else [*kept, self.scope.fact(arrows)]

    def _with_separations(self, facts: Facts) -> Facts:
        """In place of a stated graph, the few of its separations that the step uses."""
        rest = _without_graphs(facts)
        if len(rest) < len(facts) and all(fact.is_stated for fact in facts):
            candidates = self.candidates
            for group in map(
                self._facts,
                chain(
                    candidates.exchanges,
                    [candidates.actions()],
                    candidates.exchangeabilities(),
                    candidates.unusual(),
                ),
            ):
                separations = [fact for fact in group if fact.is_stated]
                if len(separations) <= limits.NEED_FEW and (found := self._enough(rest + separations)):
                    return found
        return facts

    def _weakest(self, tried_facts: Facts) -> Facts | None:
        """`_enough`, with each guessed independence about as few variables and values as will do."""
        facts = list(self._enough(tried_facts) or ())
        for position, fact in enumerate(facts):
            claim = fact.assumption
            if not isinstance(claim, Independence) or fact in self.known:
                continue

            def tried(old: Independence, new: Independence, at: int = position) -> Independence:
                trial = [*facts[:at], self.scope.fact(new), *facts[at + 1 :]]
                if new.x and new.y and new != old and self._suffice(trial):
                    facts[at] = trial[at]
                    return new
                return old

            for member in reversed(claim.x + claim.y):
                x, y = (tuple(other for other in side if other != member) for side in claim[:2])
                claim = tried(claim, claim._replace(x=x, y=y))
            if not self._placed(facts[position]).is_stated:
                tried(claim, in_context(claim, events_in(*self.sides)))
        return facts

    def _placed(self, fact: Fact) -> Fact:
        """A guessed independence is stated where a graph that has it is."""
        claim = fact.assumption
        if fact.is_stated or not isinstance(claim, Independence) or not self._stated_graph:
            return fact
        graph, source = self._stated_graph
        if not all(name in graph.index for name in variables_about(claim)):
            return fact
        follows = holds(graph, claim) if claim.is_plain else proves_independence(claim, Setting(graph))
        return self.scope.fact(claim, source.needs[0].stated) if follows else fact

    @property
    def graph(self) -> MixedGraph | None:
        """The declared graph, or else the one that the text states."""
        return self._stated_graph[0] if self._stated_graph else self.scope.setting.graph

    @cached_property
    def _stated_graph(self) -> tuple[MixedGraph, Fact] | None:
        facts = (fact for fact in self.scope.facts if fact.is_stated and not self.scope.setting.graph)
        return next(
            ((graph_of_arrows(f.assumption), f) for f in facts if isinstance(f.assumption, Arrows)), None
        )


def _without_graphs(facts: Sequence[Fact]) -> Facts:
    return [fact for fact in facts if not isinstance(fact.assumption, Arrows)]


def _simple(facts: Sequence[Fact], also: type = Values) -> Facts:
    """The independencies and values, which cost the kernel little."""
    return [fact for fact in facts if isinstance(fact.assumption, (Independence, Values, also))]


def _nearest(facts: Sequence[Fact]) -> Facts:
    """With only the first few relations."""
    simple = _simple(facts, Arrows)
    far = [fact for fact in facts if fact not in simple][limits.NEED_RELATIONS :]
    return [fact for fact in facts if fact not in far]


def assumptions_used(left: Expr, right: Expr, setting: Setting) -> list[str]:
    """For a proved equation: stated assumptions that suffice, none to spare, then the understood ones."""

    def suffice(kept: list[Independence]) -> bool:
        return proves(
            left, right, replace(setting, assumptions=tuple(kept)) if kept or setting.graph else setting.bare
        )

    stated = fewest(setting.assumptions, suffice)
    if (setting.graph or not is_counterfactual(left, right)) and all(claim.is_plain for claim in stated):
        return list(map(describe, stated))
    if not stated:
        return listed([], not proves_without_consistency(left, right, setting))
    # With each outcome in the same worlds on both sides, none was turned into an observation.
    worlds = [
        {
            (e.variable, frozenset(e.world))
            for t in terms_of(without_means(side))
            for e in with_subscripts(t).events
        }
        for side in (left, right)
    ]
    outcomes = {name for name, world in worlds[0] | worlds[1] if world}
    return listed(stated, not outcomes or any(name in outcomes for name, _ in worlds[0] ^ worlds[1]))


def listed(stated: Sequence[Independence], has_consistency: bool) -> list[str]:
    return [*map(describe, stated), *(["consistency"] if has_consistency else []), "positivity"]


def assumptions_behind(moves: Sequence[Step], setting: Setting) -> list[str] | None:
    """Those of a chain with no graph, if each independence in it is an instance of a stated one."""
    needs = [move.condition for move in moves if move.condition]
    found = [next((claim for claim in setting.assumptions if covers(claim, need)), None) for need in needs]
    if setting.graph or not needs or None in found:
        return None
    stated = [claim for claim in dict.fromkeys(setting.assumptions) if claim in found]
    return listed(stated, any(move.rule == "consistency" for move in moves))
