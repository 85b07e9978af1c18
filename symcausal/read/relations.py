"""Assumed equations and inequalities, between probabilities and means or for every unit."""

from dataclasses import replace

from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt
from symcausal.elaborate.context import Context
from symcausal.elaborate.survey.atoms import is_capital
from symcausal.elaborate.survey.usage import Usage
from symcausal.expr.assumptions import Comparison
from symcausal.expr.nodes import INTERPRETED, Call, walk
from symcausal.read.declarations import row_of, written_of
from symcausal.read.instances import Assumed
from symcausal.syntax.derivations import Side
from symcausal.syntax.heads import has_term
from symcausal.syntax.spelling import compact

COMPARISONS: dict[str, Comparison] = {
    "=": "=",
    ":=": "=",
    "≈": "=",
    "<=": "<=",
    "<": "<",
    ">=": ">=",
    ">": ">",
}


def assumed_relations(text: Excerpt, context: Context, in_document: bool) -> tuple[Assumed, Context]:
    """The relations of `a = b <= c`, and the context with the constants and values that they bring in.

    In a document they are read as its formulas are, where constants and functions need no declaration.
    """
    sides = row_of(text)
    if len(sides) < 2 or sides[0].sign or any(side.sign not in COMPARISONS for side in sides[1:]):
        advice = "write it like X _||_ Y | Z, E[Y|A=1] = E[Y|A=0], or Y = b X + U"
        raise InputError(
            "an assumption is an independence, an equation or an inequality", text.place(), advice
        )
    is_unit = _is_about_variables(sides[0], context)
    reading = replace(context, has_parameters=is_unit, is_document=in_document)
    relations = Assumed(written_of(sides), reading, [COMPARISONS[side.sign] for side in sides[1:]], is_unit)
    read = relations.read
    calls = [node for expr in read.expressions for node in walk(expr) if isinstance(node, Call)]
    constants = {call.name for call in calls if not call.arguments}
    functions = {call.name for call in calls if call.arguments and not call.is_fixed} - set(INTERPRETED)
    return relations, replace(
        context,
        constants=context.constants | constants,
        functions=context.functions | functions,
        signatures=read.signatures,
        domains=read.domains,
    )


def _is_about_variables(side: Side, context: Context) -> bool:
    uses = Usage([side.tree]).uses if side.tree and not has_term(side.lexemes) else ()
    return any(
        is_capital(use.atom)
        and compact(use.atom) not in context.definitions
        and use.atom.text not in context.constants | context.functions
        for use in uses
    )
