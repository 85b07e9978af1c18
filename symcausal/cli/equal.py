"""`symcausal equal`."""

import re
from typing import Any

import click

from symcausal.api.equality import RELATIONS, equal
from symcausal.cli.common import finish, model_option, proof_format_options, setting_options

# The brackets of sum_<z> are no relation, and neither is the sign of != or :=.
_PIECE = re.compile(r"_<[^<>]*>|[!:]=|<=|>=|\bpropto\b|.", re.DOTALL)


def _sides(claim: str) -> tuple[str, str, str]:
    """The left side, the relation and the right side of a claim that was given as one argument."""
    depth, signs = 0, []
    for piece in _PIECE.finditer(claim):
        depth += (piece[0] in "([{") - (piece[0] in ")]}")
        signs += [piece] * (not depth and piece[0] in RELATIONS)
    if len(signs) != 1:
        advice = "put a chain in a file for symcausal check" if signs else 'write "A = B", or "A" "B"'
        raise click.UsageError(f"two sides are needed; {advice}")
    return claim[: signs[0].start()].strip(), signs[0][0], claim[signs[0].end() :].strip()


@click.command("equal")
@click.argument("left")
@click.argument("right", required=False)
@click.option("--relation", type=click.Choice(RELATIONS), help="What to ask. Default: =.")
@setting_options
@model_option
@click.option("--steps", is_flag=True, help="Write the proof.")
@proof_format_options
def command(
    left: str,
    right: str | None,
    relation: str | None,
    steps: bool,
    style: str | None,
    is_document: bool,
    **setting: Any,
) -> None:
    """Prove or refute that two expressions are equal, or stand in another relation.

    Give the whole claim in quotes, or each side as its own argument: symcausal equal "P(x,y) = P(y|x) P(x)"
    """
    if right is None and relation:
        raise click.UsageError("--relation goes with two arguments, one for each side")
    if right is None:
        left, relation, right = _sides(left)
    finish(equal(left, right, relation=relation or "=", **setting), style, is_document, steps=steps)
