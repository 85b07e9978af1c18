"""`symcausal eval`."""

from typing import Any

import click

from symcausal.base.status import BAD_INPUT
from symcausal.cli.common import finish, format_options, model_option, setting_options
from symcausal.read.independence import is_independence


@click.command("eval")
@click.argument("expression")
@model_option
@setting_options
@click.option("--steps", is_flag=True, help="Write the worked solution.")
@format_options
def command(
    expression: str,
    model: Any,
    steps: bool,
    style: str | None,
    is_document: bool,
    **setting: Any,
) -> None:
    """Give the exact value of an expression, or test an independence, in a model or under --let facts."""
    from symcausal.api.model import Model  # slow to import, and `--help` loads this module

    known = Model(model, **setting)
    if is_independence(expression):
        finish(known.test(expression), style, is_document)
    result = known.query(expression)
    if result.exit_status == BAD_INPUT and style in (None, "text") and not is_document:
        raise result.problem or click.Abort()
    finish(result, style, is_document, steps=steps)
