"""`symcausal simplify`."""

from typing import Any

import click

from symcausal.api.equality import prove
from symcausal.api.simplification import simplify
from symcausal.api.typeset import Typeset
from symcausal.cli.common import finish, line_width, notation, proof_format_options, setting_options, show


@click.command("simplify")
@click.argument("expression")
@setting_options
@click.option("--steps", is_flag=True, help="Write the proof.")
@proof_format_options
def command(expression: str, steps: bool, style: str | None, is_document: bool, **setting: Any) -> None:
    """Write the shortest equal expression found."""
    short = simplify(expression, **setting)
    if steps or style == "worksheet":
        finish(prove(expression, short, **setting), style, is_document)
    if is_document or style in ("json", "markdown", "html"):
        finish(Typeset.of(short), style, is_document)
    show(
        Typeset.of(short).styled(notation()).bare(line_width())
        if style == "latex"
        else short.text(notation())
    )
