"""`symcausal identify`."""

from typing import Any

import click

from symcausal.api.identification import identify
from symcausal.cli.common import finish, format_options, setting_options


@click.command("identify")
@click.argument("query")
@setting_options
@format_options
def command(query: str, style: str | None, is_document: bool, **setting: Any) -> None:
    """Derive a formula for a query from the observed distribution."""
    finish(identify(query, **setting), style, is_document)
