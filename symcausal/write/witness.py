"""Two models as JSON, as text and typeset."""

from collections.abc import Sequence
from typing import Any

from symcausal.expr.names import Names
from symcausal.expr.printer import Printer
from symcausal.model.witness import Witness
from symcausal.write.latex import LatexPrinter
from symcausal.write.models import at_record, model_lines, model_page, model_record, where
from symcausal.write.page import Math, Page, Paragraph

_CAPTIONS = ("model 1", "model 2")


def witness_record(witness: Witness, names: Names) -> dict[str, Any]:
    models, values = list(map(model_record, witness.models)), list(map(str, witness.values))
    return {"models": models, "at": at_record(witness.at, names), "values": values}


def _values(witness: Witness) -> str:
    return f"the query is {witness.values[0]} in model 1 and {witness.values[1]} in model 2"


def witness_lines(witness: Witness, mentioned: Sequence[str], names: Names) -> list[str]:
    at = f"at {where(witness.at, Printer(names))} " if witness.at else ""
    tables = (
        model_lines(model, mentioned, names, own)
        for model, own in zip(witness.models, _CAPTIONS, strict=True)
    )
    return [f"witness: {at}{_values(witness)}", *(line for lines in tables for line in lines)]


def witness_page(witness: Witness, mentioned: Sequence[str], names: Names) -> Page:
    at: list[str | Math] = ["at ", Math(where(witness.at, LatexPrinter(names))), " "] if witness.at else []
    tables = (
        model_page(model, mentioned, names, own.title())
        for model, own in zip(witness.models, _CAPTIONS, strict=True)
    )
    return [
        Paragraph(["Witness: ", *at, f"{_values(witness)}."]),
        *(block for page in tables for block in page),
    ]
