"""`symcausal check`."""

from typing import Any

import click

from symcausal.api.options import options_of
from symcausal.api.report import check_paths
from symcausal.cli.common import finish, format_options, model_option, setting_options


@click.command("check")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@setting_options
@model_option
@click.option("--hint", is_flag=True, help="Suggest a next step, and the true line nearest to a false one.")
@format_options
def command(files: tuple[str, ...], hint: bool, style: str | None, is_document: bool, **setting: Any) -> None:
    """Judge every step and claim in worksheets.

    --graph takes the place of a worksheet's own graph. The other options add to what it declares.
    """
    report = check_paths(files, options_of(**setting), hint)
    if style not in (None, "text") or is_document:
        for error in dict.fromkeys(error for file in report.files for error in file.errors):
            click.echo(f"error: {error}", err=True)
    finish(report, style, is_document)
