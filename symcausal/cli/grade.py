"""`symcausal grade`."""

from typing import Any

import click

from symcausal.cli.common import (
    jobs_option,
    macros_option,
    model_option,
    setting_options,
    show_json,
    show_result,
    with_progress,
)


@click.command("grade")
@click.argument("submissions", nargs=-1, required=True)
@click.option("--problem", metavar="FILE", required=True, help="The questions, their points and the marking.")
@click.option(
    "-o", "--output", metavar="FOLDER", help="Write the gradebook and a feedback page for each student."
)
@click.option("--force", is_flag=True, help="Replace files in that folder.")
@click.option("--solutions", is_flag=True, help="Add a solution to each question of the feedback.")
@click.option("--one", is_flag=True, help="The folder is one student's, not a class's.")
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json", "csv", "html", "gradescope"], case_sensitive=False),
    help="How to print the gradebook. gradescope is results.json, and implies --one.",
)
@click.option(
    "--visibility",
    type=click.Choice(["visible", "after_due_date", "after_published", "hidden"], case_sensitive=False),
    help="When Gradescope shows a student the marks and remarks. Default: at once.",
)
@setting_options
@model_option
@macros_option
@jobs_option
def command(
    submissions: tuple[str, ...],
    problem: str,
    output: str | None,
    force: bool,
    solutions: bool,
    one: bool,
    style: str | None,
    visibility: str | None,
    macros: tuple[str, ...],
    jobs: int | None,
    **setting: Any,
) -> None:
    """Mark a class's answers to an assignment, with points and feedback.

    SUBMISSIONS is a folder with a file or a folder for each student, or a list of those. The exit status is 3
    if something is left for a person to look at, and otherwise 0, whatever the marks.
    """
    from symcausal.api.grading import grade_paths
    from symcausal.api.options import options_of, with_files

    book = grade_paths(
        submissions,
        with_files(options_of(**setting), macros, problem),
        feedback=output is not None,
        solutions=solutions,
        one=one or style == "gradescope",
        jobs=jobs,
        output=output,
        progress=with_progress,
    )
    if output is not None:
        book.write(output, force, visibility)
    if style == "gradescope":
        show_json(book.gradescope(visibility))
    elif style == "csv":
        click.echo(book.csv().encode(), nl=False)
    else:
        show_result(book, style, is_document=False)
    click.get_current_context().exit(book.exit_status)
