"""`symcausal latex`."""

import os
from typing import Any

import click

from symcausal.api.options import options_of
from symcausal.api.typeset import Typeset
from symcausal.base.errors import InputError
from symcausal.base.source import Source
from symcausal.cli.common import finish, format_options, line_width, notation, setting_options, show
from symcausal.grading.problem_files import explaining_problem_files
from symcausal.read.files import SUFFIXES, kind_of


@click.command("latex")
@click.argument("text", metavar="EXPR_OR_FILE")
@setting_options
@format_options
def command(text: str, style: str | None, is_document: bool, **setting: Any) -> None:
    """Typeset an expression, a chain or a worksheet, without checking it."""
    is_file = text.endswith(SUFFIXES) or os.path.isfile(text)
    source = Source.read(text) if is_file else Source(text, "<expression>")
    options = options_of(**setting)
    try:
        with explaining_problem_files(source, options):
            typeset = Typeset(source, options, is_file)
    except InputError:
        if not is_file or kind_of(source) == "worksheet":
            raise
        advice = "symcausal check --format latex typesets a document's steps, with their verdicts"
        raise InputError(f"latex takes a worksheet, and {text} is a document", advice=advice) from None
    style = "latex" if style in (None, "text") else style
    if typeset.expression and style == "latex" and not is_document:
        show(typeset.styled(notation()).bare(line_width()))
    else:
        finish(typeset, style, is_document)
