"""`symcausal bounds`."""

from typing import Any

import click

from symcausal.cli.common import finish, format_options, model_option, setting_options


@click.command("bounds")
@click.argument("query")
@click.option(
    "--given",
    metavar="DIST",
    multiple=True,
    help="An available distribution. Without any, the observed joint.",
)
@setting_options
@model_option
@click.option("--witness", is_flag=True, help="Write the models that attain the bounds.")
@format_options
def command(query: str, witness: bool, style: str | None, is_document: bool, **options: Any) -> None:
    """Give sharp bounds on a query: numbers from --let facts or a --model, and otherwise formulas."""
    from symcausal.api.bounds import bounds  # slow to import, and `--help` loads this module

    finish(bounds(query, **options), style, is_document, witness=witness)
