"""`symcausal identify`."""

import sys
from typing import Any

import click

from symcausal.api.identification import identify
from symcausal.base import limits
from symcausal.base.status import UNDECIDED
from symcausal.cli.common import finish, model_option, proof_format_options, setting_options

_PROGRESS_EVERY = 100


class _Progress:
    """One line on a terminal, rewritten as the search goes and erased at its end."""

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self.is_shown = False

    def __call__(self, terms: int) -> None:
        if terms % _PROGRESS_EVERY == 0 and sys.stderr.isatty():
            self.is_shown = True
            click.echo(f"\rsearching: {terms:,} of {self.budget:,} terms (Ctrl-C stops)", err=True, nl=False)

    def erase(self) -> None:
        if self.is_shown:
            click.echo("\r\x1b[K", err=True, nl=False)


@click.command("identify")
@click.argument("query")
@click.option(
    "--given",
    metavar="DIST",
    multiple=True,
    help="An available distribution. Without any, the observed joint.",
)
@setting_options
@model_option
@click.option(
    "--form",
    type=click.Choice(["sum", "expectation", "weighting"], case_sensitive=False),
    default="sum",
    help="Write the formula as a sum, as nested expectations, or by inverse weighting.",
)
@click.option("--steps", is_flag=True, help="Write the proof.")
@click.option("--witness", is_flag=True, help="Write two models that show a query to be unidentifiable.")
@click.option("--alternatives", is_flag=True, help="List the different estimands found.")
@click.option(
    "--budget",
    type=click.IntRange(min=0),
    default=limits.SOURCE_SEARCH_TERMS,
    show_default=True,
    help="How many terms a search over given distributions may break down.",
)
@proof_format_options
def command(
    query: str, given: tuple[str, ...], budget: int, style: str | None, is_document: bool, **options: Any
) -> None:
    """Derive a formula for a query from the available distributions. Of a model, only the graph is used."""
    if (model := options.pop("model")) is not None and options["graph"] is None:
        from symcausal.api.model import Model

        options["graph"] = Model(model).graph
    extras = {name: options.pop(name) for name in ("steps", "witness", "alternatives")}
    progress = _Progress(budget)
    try:
        result = identify(query, given=given or None, budget=budget, progress=progress, **options)
    except KeyboardInterrupt:
        progress.erase()
        click.echo("undecided: the search was interrupted", err=True)
        click.get_current_context().exit(UNDECIDED)
    progress.erase()
    finish(result, style, is_document, **extras)
