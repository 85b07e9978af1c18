"""`symcausal check`."""

import os
import shlex
from collections.abc import Sequence
from itertools import filterfalse
from typing import Any

import click

from symcausal.api.options import options_of, with_files
from symcausal.api.report import check_paths
from symcausal.base.errors import InputError
from symcausal.base.source import excerpt
from symcausal.base.status import OK
from symcausal.cli.common import (
    format_options_with,
    jobs_option,
    macros_option,
    model_option,
    setting_options,
    show,
    show_result,
    with_progress,
)
from symcausal.read.statement import Statement
from symcausal.syntax.heads import has_term


def _refuse_equations(files: Sequence[str]) -> None:
    for text in filterfalse(os.path.lexists, files):
        line = Statement("", excerpt(text))
        if line.has_relation and has_term(line.lexemes):
            advice = f"to check one equation, run: symcausal equal {shlex.quote(text.strip())}"
            raise InputError("check takes files and folders, and this is an equation", advice=advice)


@click.command("check")
@click.argument("files", metavar="FILE_OR_FOLDER...", nargs=-1, required=True)
@setting_options
@model_option
@macros_option
@click.option(
    "--problem", metavar="FILE", help="The graph, assumptions, query and given terms for all files."
)
@click.option("--hint", is_flag=True, help="Suggest a next step, and the true line nearest to a false one.")
@click.option("--steps", is_flag=True, help="Write every step of a document, not only the findings.")
@click.option("--summary", is_flag=True, help="Write only the table with a row for each file.")
@click.option("--lenient", is_flag=True, help="For a commit hook: exit with 0 unless there is a fault.")
@jobs_option
@format_options_with("csv")
def command(
    files: tuple[str, ...],
    macros: tuple[str, ...],
    problem: str | None,
    hint: bool,
    steps: bool,
    summary: bool,
    lenient: bool,
    jobs: int | None,
    style: str | None,
    is_document: bool,
    **setting: Any,
) -> None:
    """Judge every step and claim in worksheets, papers and notebooks.

    --graph takes the place of a file's own graph, and no file can override --problem. The other options add
    to what a file declares.
    """
    if (summary or style == "csv") and (is_document or style not in (None, "text", "csv")):
        raise click.UsageError("the summary alone is written as text or csv")
    _refuse_equations(files)
    options = with_files(options_of(**setting), macros, problem)
    report = check_paths(files, options, hint, jobs, with_progress)
    judged = report.excusing_empty_files() if lenient else report
    if style in (None, "text") and not summary:  # tables and records keep an entry for each file
        report = judged
    if style not in (None, "text") or is_document:
        for error in dict.fromkeys(error for file in report.files for error in file.errors):
            click.echo(f"error: {error}", err=True)
    if style == "csv":
        for note in report.notes:
            click.echo(note, err=True)
        click.echo(report.csv().encode(), nl=False)
    elif summary:
        show(report.summary())
    else:
        show_result(report, style, is_document, **{"steps": True} if steps else {})
    click.get_current_context().exit(OK if lenient and not judged.has_fault else judged.exit_status)
