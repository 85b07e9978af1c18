"""What an equation is claimed under."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from symcausal.base import limits
from symcausal.expr.assumptions import Assumption, Relation, UnitRelation
from symcausal.expr.domains import Domains
from symcausal.expr.nodes import Events, Independence
from symcausal.expr.worlds import parts, variables_named
from symcausal.graph.mixed import MixedGraph
from symcausal.kernel.graphoid import Graphoid
from symcausal.kernel.hypotheses import independencies_in
from symcausal.kernel.normal import Normalizer
from symcausal.kernel.positivity import Positivity, positivity_under
from symcausal.kernel.potential import fixed_conditions, observed_consequence, over_all_values
from symcausal.kernel.theorem import Grounds, Theorem, Unsound, certify, joined
from symcausal.kernel.units import renamed_in


@dataclass(frozen=True, eq=False)
class Setting:
    """Every causal model with this graph, these independencies, domains and relations.

    The models are positive, apart from the zeros that the relations state, unless `positive` is false.
    """

    graph: MixedGraph | None = None
    assumptions: tuple[Independence, ...] = ()
    domains: Domains = field(default_factory=Domains)
    relations: tuple[Relation | UnitRelation, ...] = ()
    positive: bool = True
    # Some assumption holds at more indices than are written here, so a model of these may not be one of it.
    is_partial: bool = False
    # Work that depends on no assumption. `replace` passes it on, to the many settings tried on one step.
    shared: dict[object, Any] = field(default_factory=dict, repr=False, compare=False)

    @cached_property
    def normalizer(self) -> Normalizer:
        """Shared by the proofs made in this setting, since neighbouring lines share most of their terms."""
        return self.reused(Normalizer(self.graph))

    def reused(self, new: Normalizer) -> Normalizer:
        """An earlier normalizer for the same graph, if there is one: it knows many forms already."""
        if len(self.shared) > limits.SHARED_RESULTS:
            self.shared.clear()
        found: Normalizer = self.shared.setdefault(new.key, new)
        return found

    @cached_property
    def memo(self) -> dict[object, Any]:
        """What the search for proofs keeps from one equation to the next."""
        return {}

    @cached_property
    def positivity(self) -> Positivity:
        return positivity_under(self.relations, self.positive, self.domains)

    def independencies(self) -> Graphoid:
        """What is assumed of the observed distribution."""
        sources: dict[Independence, Assumption] = {}
        for claim in self._uncut:
            if observed := claim if claim.is_plain else observed_consequence(claim):
                sources.setdefault(observed, claim)
        for relation in self.relations:
            for claim in independencies_in(relation) if isinstance(relation, Relation) else ():
                sources.setdefault(claim, relation)
        return Graphoid(sources, self.graph, self.positivity.is_full)

    @cached_property
    def potential(self) -> tuple[Independence, ...]:
        """The assumptions about potential outcomes, or at fixed values. No graph routine can read them."""
        return tuple(self._potential)

    @cached_property
    def _potential(self) -> dict[Independence, Grounds]:
        stated = {claim: Grounds((claim,)) for claim in self._uncut if not claim.is_plain}
        known = dict(stated)
        for relation in (relation for relation in self.relations if isinstance(relation, UnitRelation)):
            for claim, grounds in list(known.items()):
                if renamed := renamed_in(claim, relation):
                    known.setdefault(renamed, joined(grounds, Grounds((relation,))))
        return known | over_all_values(stated, self.domains) | stated

    @property
    def _uncut(self) -> list[Independence]:
        return [claim for claim in self.assumptions if not (claim.cut_into or claim.cut_out_of)]

    @cached_property
    def fixed_conditions(self) -> Events:
        return fixed_conditions(self.potential)

    @property
    def assumed_variables(self) -> list[str]:
        return [name for claim in self.assumptions for name in variables_named(claim)]

    @property
    def bare(self) -> "Setting":
        """The laws of probability alone: no graph and no assumptions."""
        return self._emptied if self.graph or self.assumptions or self.relations else self

    @cached_property
    def _emptied(self) -> "Setting":
        return replace(self, graph=None, assumptions=(), relations=())

    def discharged(self, theorem: Theorem) -> Theorem:
        """The theorem with each independence that follows from this setting's replaced by those."""

        def sources(hypothesis: Assumption) -> Grounds:
            if not isinstance(hypothesis, Independence) or hypothesis in self.assumptions:
                return Grounds((hypothesis,))
            for claim, grounds in self._potential.items():
                if _is_case_of(hypothesis, claim):
                    return grounds
            raise Unsound("a proof uses an independence that was not assumed")

        if not self._potential:
            return theorem
        grounds = joined(theorem.grounds._replace(hypotheses=()), *map(sources, theorem.hypotheses))
        return certify(theorem.left, theorem.sign, theorem.right, grounds)

    def __reduce__(self) -> tuple[Any, ...]:
        stated = self.graph, self.assumptions, self.domains, self.relations
        return Setting, (*stated, self.positive, self.is_partial)


def _is_case_of(narrow: Independence, wide: Independence) -> bool:
    """Whether the first statement is the second, perhaps with some of its conditions at fixed values."""
    if narrow._replace(given=()) != wide._replace(given=()) or len(narrow.given) != len(wide.given):
        return False
    pairs = zip(narrow.given, wide.given, strict=True)
    return all(fixed == free or parts(fixed)[:2] == (free, ()) for fixed, free in pairs)
