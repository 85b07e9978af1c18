"""`symcausal equal`."""

from typing import Any

import click

from symcausal.api.equality import RELATIONS, equal
from symcausal.cli.common import finish, model_option, proof_format_options, setting_options


@click.command("equal")
@click.argument("left")
@click.argument("right")
@click.option("--relation", type=click.Choice(RELATIONS), default="=", help="What to ask. Default: =.")
@setting_options
@model_option
@click.option("--steps", is_flag=True, help="Write the proof.")
@proof_format_options
def command(left: str, right: str, steps: bool, style: str | None, is_document: bool, **setting: Any) -> None:
    """Prove or refute that two expressions are equal, or stand in another relation.

    Give each side as its own argument, in quotes: symcausal equal "P(x,y)" "P(y|x) P(x)"
    """
    finish(equal(left, right, **setting), style, is_document, steps=steps)
