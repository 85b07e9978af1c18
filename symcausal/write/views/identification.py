"""The answer to `identify`."""

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NotRequired, TypedDict

from symcausal.base import limits
from symcausal.base.errors import listing
from symcausal.checker.claims import Shown
from symcausal.expr.names import Names, quoted
from symcausal.expr.nodes import Quantity, variables_in
from symcausal.expr.printer import Printer
from symcausal.identification.answers import Candidate, NamedHedge
from symcausal.identification.outcome import QueryOutcome
from symcausal.write.document import (
    Block,
    ChainRow,
    Equations,
    Extras,
    Figure,
    Line,
    Math,
    Remarks,
    Ruling,
    formula,
    joined,
    math,
    variables,
)
from symcausal.write.latex import LatexPrinter
from symcausal.write.pictures.marks import Marks
from symcausal.write.records import ProofStepRecord, WitnessRecord
from symcausal.write.text import plain_line
from symcausal.write.views.models import witness_blocks, witness_record
from symcausal.write.views.proofs import proof_figures, proof_of, proof_records

if TYPE_CHECKING:
    from symcausal.identification.advice import Advice

_SETS = {"back-door": "adjusting for", "front-door": "through"}
_CUT_SHORT = f"the list stops at {limits.ALTERNATIVES} sets of a kind; there may be more"
_ADVICE = {
    "measure": "it would be enough to measure {}, for every unit",
    "rule_out": "it would be enough to rule out {}",
    "declare": "an inequality is used only with declared values; declare those of {}",
    "structural": "the equation for {} says nothing of interventions; Y(x) = b x + U would",
    "bounds": "symcausal bounds gives the range that the data allow",
}


class AdviceRecord(TypedDict):
    kind: str
    variables: list[str]
    edge: str | None
    source: str | None
    text: str


class FormulaRecord(TypedDict):
    formula: str | None
    latex: str | None
    name: NotRequired[str | None]
    set: NotRequired[list[str] | None]
    arbitrary: NotRequired[list[str]]


class EstimandRecord(FormulaRecord):
    verdict: str
    query: str
    hedge: dict[str, list[str]] | None
    limit: str | None
    cause: str | None
    sources: NotRequired[list[str]]
    suggestion: NotRequired[str | None]
    advice: NotRequired[list[AdviceRecord]]
    nonzero: NotRequired[list[str]]
    steps: NotRequired[list[ProofStepRecord] | None]
    witness: NotRequired[WitnessRecord | None]
    witness_limit: NotRequired[str | None]
    alternatives: NotRequired[list[FormulaRecord]]
    alternatives_cut_short: NotRequired[bool]


def hedge_record(hedge: NamedHedge | None) -> dict[str, list[str]] | None:
    parts = ("larger", "smaller", "treatments", "roots")
    return {part: list(getattr(hedge, part)) for part in parts} if hedge else None


def formula_record(outcome: QueryOutcome, candidate: Candidate | None, names: Names) -> FormulaRecord:
    if candidate is None:
        return {"formula": None, "latex": None}
    return {
        "formula": Printer(names)(candidate.formula),
        "latex": LatexPrinter(names)(candidate.formula),
        "name": candidate.name,
        "set": list(candidate.through) if candidate.name in _SETS else None,
        "arbitrary": list(map(Printer(names).symbol, outcome.arbitrary(candidate.formula))),
    }


def estimand_record(
    outcome: QueryOutcome, names: Names, extras: Extras, shown: Shown | None = None
) -> EstimandRecord:
    found, printer = outcome.found, Printer(names)
    record: EstimandRecord = {
        "verdict": found.verdict,
        "query": shown.text if shown else printer(outcome.query),
        **formula_record(outcome, found.estimand, names),  # type: ignore[typeddict-item]
        "hedge": hedge_record(found.hedge),
        "limit": found.limit,
        "cause": None if found.limit else found.cause,
    }
    if outcome.sources is not None:
        record["sources"] = list(map(printer, outcome.sources_used))
        record["suggestion"] = printer(outcome.suggestion) if outcome.suggestion else None
    if found.formula is None:
        record["advice"] = advice_records(outcome, names)
    if outcome.provisos:
        record["nonzero"] = list(map(printer, outcome.provisos))
    if extras.steps:
        record["steps"] = proof_records(outcome.proof, names)
    if extras.witness or found.witness:
        witness = outcome.witness
        record["witness"] = (
            witness_record(witness, names) if witness and not isinstance(witness, str) else None
        )
        record["witness_limit"] = witness if isinstance(witness, str) else None
    if extras.alternatives:
        record["alternatives"] = [formula_record(outcome, other, names) for other in outcome.alternatives]
        record["alternatives_cut_short"] = outcome.is_cut_short
    return record


def _description(outcome: QueryOutcome, candidate: Candidate, names: Names) -> list[Line]:
    remarks: list[Line] = [] if candidate.name is None else [f"the {candidate.name} formula"]
    if candidate.name in _SETS:
        through = variables(candidate.through) if candidate.through else "nothing"
        remarks = [[f"the {candidate.name} formula, {_SETS[candidate.name]} ", through]]
    if arbitrary := outcome.arbitrary(candidate.formula):
        symbols = math(names, lambda printer: ", ".join(map(printer.symbol, arbitrary)))
        remarks.append(["any value of ", symbols, " will do"])
    return remarks


def _advice(kind: str, options: "Sequence[Advice]", names: Names) -> list[str | Math]:
    """One line for the alternatives of a kind."""
    first = options[0]
    if first.instance:
        at, answer = first.instance
        values: list[Line] = [
            [formula(Quantity(symbol), names), f"={value.text}"] for symbol, value in sorted(at.items())
        ]
        return [
            "a letter stands for every value; at ",
            *joined(", ", values),
            " it is ",
            formula(answer, names),
        ]
    if first.source:
        enough: list[str | Math] = [formula(first.source, names), " would be enough, with what is available"]
        return [f"randomize {listing(first.variables)}: ", *enough] if kind == "randomize" else enough
    named = (f" {each.arrow or 'and'} ".join(each.variables) for each in options)
    return [_ADVICE[kind].format(", or ".join(named))]


def advice_records(outcome: QueryOutcome, names: Names) -> list[AdviceRecord]:
    return [
        {
            "kind": advice.kind,
            "variables": list(advice.variables),
            "edge": f" {advice.arrow} ".join(map(quoted, advice.variables)) if advice.arrow else None,
            "source": Printer(names)(advice.source) if advice.source else None,
            "text": plain_line(_advice(advice.kind, [advice], names)),
        }
        for advice in outcome.advice
    ]


def _remarks(outcome: QueryOutcome, names: Names, extras: Extras) -> list[Line]:
    found = outcome.found
    remarks: list[Line] = [*_description(outcome, found.estimand, names)] if found.estimand else []
    if used := outcome.sources_used:
        remarks.append(["uses: ", *joined("; ", [[formula(source, names)] for source in used])])
    remarks += [f"limit: {found.cause}" if found.limit else found.cause] if found.cause else []
    if hedge := found.hedge:
        remarks += [
            ["hedge: {", variables(hedge.larger), "} and {", variables(hedge.smaller), "}"],
            ["bidirected edges connect each set, and within each all lead to ", variables(hedge.roots)],
            ["only the larger holds ", variables(hedge.treatments), ", so confounding can mimic its effect"],
        ]
    if provisos := outcome.provisos:
        divisors = joined(" and ", [[formula(divisor, names)] for divisor in provisos])
        remarks.append(["provided that ", *divisors, " is not 0" if len(provisos) == 1 else " are not 0"])
    for kind, group in groupby(outcome.advice, key=lambda advice: advice.kind):
        remarks.append(["help: ", *_advice(kind, list(group), names)])
    if extras.steps and found.formula and outcome.proof is None:
        remarks.append("the kernel proved the formula, but no chain of named rules was found")
    if extras.witness and isinstance(outcome.witness, str):
        remarks.append(f"no witness: {outcome.witness}")
    return remarks


def estimand_document(
    outcome: QueryOutcome, names: Names, extras: Extras, shown: Shown | None = None
) -> list[Block]:
    query, found, graph = outcome.query, outcome.found, outcome.setting.graph
    witness, proof = extras.witness and outcome.witness, outcome.proof if extras.steps else None

    def claim(candidate: Candidate | None) -> Equations:
        return Equations(shown or query, [ChainRow("=", candidate.formula)] if candidate else [], names)

    chain, first = (None, 1) if proof is None else proof_of(claim(found.estimand), query, proof)
    answer = Ruling(
        found.verdict.replace("_", " "),
        claim(found.estimand),
        _remarks(outcome, names, extras),
        witness_blocks(witness, variables_in(query), names)
        if witness and not isinstance(witness, str)
        else [],
        chain,
    )
    others = outcome.alternatives[1:] if extras.alternatives else []
    also = [Ruling("also", claim(other), _description(outcome, other, names)) for other in others]
    cut_short = Remarks([_CUT_SHORT] * (extras.alternatives and outcome.is_cut_short))
    figures = [Figure(graph, "the graph")] if graph else []
    if graph and (hedge := found.hedge):
        caption = f"the hedge: {listing(hedge.larger)} outlined, and {listing(hedge.smaller)} filled"
        figures = [Figure(graph, caption, Marks(hedge=(hedge.larger, hedge.smaller)))]
    return [
        answer._replace(sequel=[*also, cut_short]),
        *figures,
        *proof_figures(graph, proof or (), names, first),
    ]
