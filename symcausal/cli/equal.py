"""`symcausal equal`."""

from typing import Any

import click

from symcausal.api.equality import equal
from symcausal.cli.common import finish, format_options, model_option, setting_options


@click.command("equal")
@click.argument("left")
@click.argument("right")
@setting_options
@model_option
@click.option("--steps", is_flag=True, help="Write the proof.")
@format_options
def command(left: str, right: str, steps: bool, style: str | None, is_document: bool, **setting: Any) -> None:
    """Prove or refute that two expressions are equal."""
    finish(equal(left, right, **setting), style, is_document, steps=steps)
