"""Questions to a numeric model: the value of an expression, and whether an independence holds."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from symcausal.base.errors import InputError, LimitReached, Place
from symcausal.base.status import BAD_INPUT, OK, UNDECIDED, WRONG
from symcausal.checker.claims import Link
from symcausal.checker.numeric import explained, judge_independence
from symcausal.expr.binding import free_symbols
from symcausal.expr.names import Names
from symcausal.expr.nodes import Expr, Independence, Prob, is_causal, is_counterfactual, variables_of
from symcausal.expr.printer import Printer
from symcausal.model.facts import OTHER, is_entry
from symcausal.model.numbers import Cell, Undefined, too_large
from symcausal.numeric.knowledge import Knowledge

VERDICTS = {
    "zero": ("undefined", BAD_INPUT),
    "division": ("undefined", BAD_INPUT),
    "missing": ("undetermined", BAD_INPUT),
    "not_identifiable": ("not_identifiable", WRONG),
    "undecided": ("undecided", UNDECIDED),
}


class Evaluated:
    """A query with its value at each setting of its free symbols. `gap` is why it has none at all."""

    def __init__(self, query: Expr, place: Place, knowledge: Knowledge, notes: Sequence[str]) -> None:
        self.query, self.place, self.knowledge, self.notes = query, place, knowledge, list(notes)
        self.symbols = free_symbols(query)
        try:
            rows = [(at, cell) for at, (cell,) in knowledge.rows(query)]
        except LimitReached as error:
            raise too_large(error).at(place) from None
        if not rows:
            raise InputError("a variable has more free symbols than values, so they can't all differ", place)
        gaps = [cell for _, cell in rows if isinstance(cell, Undefined)]
        self.gap = gaps[0] if len(gaps) == len(rows) else None
        self.verdict, self.status = VERDICTS[self.gap.cause] if self.gap else ("evaluated", OK)
        if not self.gap:
            names = dict.fromkeys(s.variable for s in self.symbols if knowledge.is_open(s.variable))
            self.notes += [f"{name} may have values that no fact mentions" for name in names]
        self.rows = [(at, cell) for at, cell in rows if self.gap or OTHER not in at.values()]
        self.single: Cell | None = None if self.symbols or self.gap else self.rows[0][1]

    @property
    def level(self) -> str:
        if is_counterfactual(self.query):
            return "counterfactual"
        return "intervention" if is_causal(self.query) else "association"

    def problem(self, names: Names) -> InputError | None:
        gap, graph = self.gap, self.knowledge.setting.graph
        if gap is None:
            return None
        term = gap.term
        if gap.cause == "missing" and graph and isinstance(term, Prob) and is_entry(term, graph):
            for fact in self.knowledge.facts[::-1]:
                stated = fact.left
                if isinstance(stated, Prob) and variables_of(stated.outcomes) == variables_of(term.outcomes):
                    advice = f"this row is missing: add let {Printer(names)(term)} = ..."
                    return InputError(
                        explained(gap), fact.place, None if gap.detail else advice, "missing-row"
                    )
        is_open = graph and gap.cause in ("not_identifiable", "undecided") and is_causal(self.query)
        hint = "bounds gives the range of values that these numbers allow" if is_open else None
        return InputError(explained(gap), self.place, hint, self.verdict.replace("_", "-"))

    @cached_property
    def solution(self) -> Sequence[tuple[Expr, str]]:
        """Each line after the query, with its reason."""
        from symcausal.numeric.worked import worked_lines

        return [] if self.gap else worked_lines(self.query, self.single, self.knowledge)


def satisfies(knowledge: Knowledge, claim: Independence) -> bool:
    if claim.cut_into or claim.cut_out_of:
        raise InputError("a claim about a cut graph is not about a distribution")
    link = Link(*claim.equation(), Place("<claim>", 1, 1, 0, ""))
    with suppress(LimitReached):  # a plain no needs no counterexample, and discovery asks often
        if any(row.differs for row in knowledge.compare(link.left, link.right)):
            return False
    decision = judge_independence(link, claim, knowledge).decision
    if decision.verdict == "undecided":
        raise InputError(f"the independence is undecided: {decision.limit}")
    return decision.verdict == "proved"
