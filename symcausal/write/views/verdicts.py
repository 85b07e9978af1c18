"""A verdict with its evidence, as JSON."""

from symcausal.base.errors import Place
from symcausal.checker.chains import CheckedStep
from symcausal.checker.claims import Link
from symcausal.expr.names import Names
from symcausal.model.numbers import exact_text
from symcausal.write.document import formula
from symcausal.write.records import PlaceRecord, ProblemRecord, SidesRecord, VerdictRecord
from symcausal.write.views.models import at_record, counterexample_record
from symcausal.write.views.proofs import condition_record
from symcausal.write.views.steps import diagnose, sign_of


def place_record(place: Place) -> PlaceRecord:
    return {"path": place.path, "cell": place.cell, "line": place.line}


def _problem(step: CheckedStep) -> ProblemRecord | None:
    found, obstacle = diagnose(step), step.obstacle
    if obstacle:
        return {
            "code": found.code if found else obstacle.code,
            "message": obstacle.headline or (found.message if found else None),
            "needs": condition_record(obstacle.condition),
            "open_path": obstacle.path and str(obstacle.path),
            "help": obstacle.advice,
        }
    if found is None:
        return None
    return {
        "code": found.code,
        "message": found.message,
        "needs": None,
        "open_path": None,
        "help": found.advice,
    }


def verdict_record(step: CheckedStep, names: Names) -> VerdictRecord:
    link, decision, sides = step.link, step.decision, step.sides
    found = decision.counterexample
    left = relation = right = None
    if isinstance(link, Link):
        left, right = (formula(side, names).plain() for side in link.shown or (link.left, link.right))
        relation = sign_of(link)
    record: VerdictRecord = {
        "verdict": decision.verdict,
        "left": left,
        "relation": relation,
        "right": right,
        "counterexample": counterexample_record(found, names) if found else None,
        "limit": decision.limit,
        "needs": [
            {
                "claim": need.claim,
                "stated": need.stated and place_record(need.stated),
                "likely_slip": need.is_likely_slip,
            }
            for need in decision.needs
        ],
        "assumptions": list(step.assumptions),
        "problem": _problem(step),
    }
    if sides:
        at = at_record(sides.at, names)
        values: SidesRecord = {"at": at, "left": exact_text(sides.left), "right": exact_text(sides.right)}
        record["values"] = values
        if sides.differs and decision.verdict == "refuted" and not found:
            record["counterexample"] = {
                "model": None,
                "at": at,
                "left": values["left"],
                "right": values["right"],
            }
    return record
