"""What an equation is claimed under."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from symcausal.base.errors import Budget
from symcausal.expr.assumptions import Relation, UnitRelation
from symcausal.expr.domains import Domains
from symcausal.expr.nodes import Events, Independence
from symcausal.expr.worlds import variables_named
from symcausal.graph.mixed import MixedGraph
from symcausal.kernel.graphoid import Graphoid
from symcausal.kernel.normal import Normalizer, work_budget
from symcausal.kernel.potential import Rewriter, fixed_conditions, observed_consequence, over_all_values


@dataclass(frozen=True, eq=False)
class Setting:
    """Every positive causal model with this graph, these independencies, domains and relations."""

    graph: MixedGraph | None = None
    assumptions: tuple[Independence, ...] = ()
    domains: Domains = field(default_factory=Domains)
    relations: tuple[Relation | UnitRelation, ...] = ()

    @cached_property
    def normalizer(self) -> Normalizer:
        """Shared by the proofs made in this setting, since neighbouring lines share most of their terms."""
        return Normalizer(self.graph)

    @cached_property
    def graphoid(self) -> Graphoid:
        """What is known of the observed distribution."""
        claims = (claim if claim.is_plain else observed_consequence(claim) for claim in self.assumptions)
        return Graphoid([claim for claim in claims if claim], self.graph)

    @cached_property
    def potential(self) -> tuple[Independence, ...]:
        """The assumptions about potential outcomes, or at fixed values. No graph routine can read them."""
        stated = [claim for claim in self.assumptions if not claim.is_plain]
        return (*stated, *(own for own in over_all_values(stated, self.domains) if own not in stated))

    @cached_property
    def fixed_conditions(self) -> Events:
        return fixed_conditions(self.potential)

    @property
    def assumed_variables(self) -> list[str]:
        return [name for claim in self.assumptions for name in variables_named(claim)]

    def rewriters(self, budget: Budget) -> list[Rewriter]:
        """Two assumptions can give one probability two formulas, so each has a turn at going first."""
        for rewriter in self._rewriters:
            rewriter.budget = budget
        return self._rewriters

    @cached_property
    def _rewriters(self) -> list[Rewriter]:
        favourites = [None, *(self.potential if len(self.potential) > 1 else ())]
        return [Rewriter(self.potential, favourite, work_budget()) for favourite in favourites]

    @cached_property
    def bare(self) -> "Setting":
        """The laws of probability alone: no graph and no assumptions."""
        return Setting(domains=self.domains) if self.graph or self.assumptions or self.relations else self

    def __reduce__(self) -> tuple[Any, ...]:
        return Setting, (self.graph, self.assumptions, self.domains, self.relations)
