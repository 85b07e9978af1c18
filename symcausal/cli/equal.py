"""`symcausal equal`."""

from typing import Any

import click

from symcausal.api.equality import RELATIONS, equal
from symcausal.base.source import excerpt
from symcausal.cli.common import finish, model_option, proof_format_options, setting_options
from symcausal.syntax.derivations import sides_of
from symcausal.syntax.lexer import lex_text


def _sides(claim: str) -> tuple[str, str, str]:
    """The left side, the relation and the right side of a claim that was given as one argument."""
    text = excerpt(claim, "<claim>")
    lexemes = lex_text(text)
    others = sides_of(lexemes, text.source)[1:] if lexemes else []
    if len(others) != 1 or others[0].sign not in RELATIONS:
        advice = "put a chain in a file for symcausal check" if others[1:] else 'write "A = B", or "A" "B"'
        raise click.UsageError(f"two sides are needed; {advice}")
    sign = next(lexeme for lexeme in lexemes if lexeme.start == others[0].at)
    return claim[: sign.start].strip(), sign.text, claim[sign.end :].strip()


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
