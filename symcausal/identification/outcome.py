"""What is known about one query. To start sooner, what a plain answer doesn't need is imported on use."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from symcausal.base import limits
from symcausal.base.errors import LimitReached
from symcausal.expr.binding import free_symbols, without_means
from symcausal.expr.nodes import Expr, Prob, Symbol, terms_of
from symcausal.expr.sources import provides
from symcausal.identification.answers import Candidate, Identification
from symcausal.identification.lemmas import outlined_proof
from symcausal.identification.query import alternatives
from symcausal.kernel.setting import Setting
from symcausal.prover.prove import doubtful_denominators
from symcausal.rules.steps import Step

if TYPE_CHECKING:
    from symcausal.identification.advice import Advice
    from symcausal.model.witness import Witness


@dataclass
class QueryOutcome:
    """The proof, the two models, the alternatives and the advice are each computed when first used."""

    query: Expr
    setting: Setting
    sources: Sequence[Prob] | None
    found: Identification

    def lines(self, with_proof: bool = False) -> list[Expr]:
        """The query, the lines of the proof if that is wanted, and the formula."""
        steps = (with_proof and self.proof) or ()
        return [self.query, *(step.expr for step in steps), *filter(None, [self.found.formula])]

    def arbitrary(self, formula: Expr) -> list[Symbol]:
        """A formula's free symbols that the query lacks. Any value of them will do."""
        asked = free_symbols(self.query)
        return [symbol for symbol in free_symbols(formula) if symbol not in asked]

    @property
    def sources_used(self) -> list[Prob]:
        formula, sources = self.found.formula, self.sources or ()
        used: list[Prob] = []
        for term in terms_of(without_means(formula)) if formula and sources else ():
            used += islice((source for source in (*used, *sources) if provides(source, term)), 1)
        return [source for source in dict.fromkeys(sources) if source in used]

    @cached_property
    def proof(self) -> Sequence[Step] | None:
        from symcausal.rules.proofs import find_proof

        if (found := self.found.estimand) is None:
            return None
        is_long = found.outline and len(terms_of(without_means(found.formula))) > limits.DIRECT_PROOF_TERMS
        steps = None if is_long else find_proof(self.query, found.formula, self.setting)
        if steps is None and found.outline:
            with suppress(LimitReached):
                return outlined_proof(self.query, found.formula, found.outline(), self.setting)
        return steps

    @cached_property
    def witness(self) -> "Witness | str | None":
        """The two models, or why there are none to show."""
        if self.found.verdict != "not_identifiable" or self.found.witness:
            return self.found.witness
        from symcausal.identification.two_models import find_witness

        try:
            witness = find_witness(self.query, self.setting, self.sources, self.found.hedge)
        except LimitReached as error:
            return str(error)
        return witness or "the search found no two models that are small enough"

    @cached_property
    def advice(self) -> "list[Advice]":
        is_large = len(terms_of(self.query)) > limits.ADVISED_TERMS
        if self.found.formula or is_large or len(self.sources or ()) > limits.ADVISED_SOURCES:
            return []
        from symcausal.identification.advice import Adviser

        return Adviser(self.query, self.setting, self.sources, self.found.hedge).advice()

    @property
    def suggestion(self) -> Prob | None:
        return next((advice.source for advice in self.advice if advice.source), None)

    @property
    def provisos(self) -> list[Expr]:
        """The divisors of a formula from assumed equations that positivity doesn't keep from zero."""
        formula = self.found.formula if self.setting.relations else None
        return doubtful_denominators([formula], replace(self.setting, relations=())) if formula else []

    @cached_property
    def alternatives(self) -> list[Candidate]:
        if self.found.estimand is None or self.found.estimand.outline or self.sources is not None:
            return list(filter(None, [self.found.estimand]))
        return list(alternatives(self.query, self.setting))

    @property
    def is_cut_short(self) -> bool:
        names = [candidate.name for candidate in self.alternatives]
        return any(names.count(name) >= limits.ALTERNATIVES for name in names)
