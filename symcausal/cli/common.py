"""What the subcommands share: options, output and exit statuses."""

import sys
from collections.abc import Callable, Iterator
from typing import Any, NoReturn, TypeVar

import click

from symcausal.api.graph.graph import Graph, graph_from_argument
from symcausal.api.result import Result
from symcausal.base.errors import printable
from symcausal.expr.names import STYLES

Command = Callable[..., Any]
Item = TypeVar("Item")

_NOTATION, _WIDTH = "symcausal.notation", "symcausal.width"


def _graph(context: click.Context, parameter: click.Parameter, value: str | None) -> Graph | None:
    return None if value is None else graph_from_argument(value)


def _model(context: click.Context, parameter: click.Parameter, value: str | None) -> object:
    if value is None:
        return None
    from symcausal.api.model_files import model_from_argument  # most commands have no model

    return model_from_argument(value)


def all_of(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


setting_options = all_of(
    click.option(
        "-g", "--graph", metavar="TEXT_OR_FILE", callback=_graph, help='Such as "Z -> X -> Y; X <-> Y".'
    ),
    click.option(
        "--assume",
        metavar="CLAIM",
        multiple=True,
        help='An independence, equation or inequality, such as "X _||_ Y | Z".',
    ),
    click.option("--let", metavar="FACT", multiple=True, help='Such as "Q = P(y|do(x))" or "P(E=1) = 0.7".'),
    click.option("--binary", is_flag=True, help="Every undeclared variable takes the values 0 and 1."),
)
model_option = click.option(
    "-m",
    "--model",
    metavar="FILE",
    callback=_model,
    help="A .causal, .bif or .csv file, or a counterexample.",
)
macros_option = click.option(
    "--macros", metavar="FILE", multiple=True, help="LaTeX macros that the documents use."
)
jobs_option = click.option(
    "-j", "--jobs", type=click.IntRange(min=1), metavar="N", help="How many processes. Default: one a core."
)

width_option = click.option(
    "--width",
    type=float,
    metavar="POINTS",
    expose_value=False,
    callback=lambda context, _option, value: context.meta.update({_WIDTH: value}),
    help="The line width that LaTeX displays and pictures must fit. Default: a one-column article.",
)


def format_options_with(*further: str) -> Callable[[Command], Command]:
    styles = click.Choice(["text", "json", "latex", "markdown", "html", *further], case_sensitive=False)
    return all_of(
        click.option("--format", "style", type=styles, help="How to write the result."),
        click.option("--standalone", "is_document", is_flag=True, help="Write a whole LaTeX document."),
        width_option,
        click.option(
            "--notation",
            type=click.Choice(STYLES, case_sensitive=False),
            expose_value=False,
            callback=lambda context, _option, value: context.meta.update({_NOTATION: value}),
            help="Write counterfactuals as Y_{a}, Y(a) or Y^{a}.",
        ),
    )


format_options = format_options_with()
proof_format_options = format_options_with("worksheet")


def with_progress(items: Iterator[Item], count: int) -> Iterator[Item]:
    is_hidden = count < 2 or not sys.stderr.isatty()
    with click.progressbar(items, count, "checking", hidden=is_hidden, show_pos=True, file=sys.stderr) as bar:
        yield from bar


def show(text: str) -> None:
    click.echo(printable(text))


def show_json(record: Any) -> None:
    import json  # most runs write text

    click.echo(json.dumps(record, indent=2))


def notation() -> str | None:
    """What `--notation` says."""
    return click.get_current_context().meta.get(_NOTATION)


def line_width() -> float | None:
    """What `--width` says."""
    return click.get_current_context().meta.get(_WIDTH)


def finish(result: Result, style: str | None, is_document: bool, **extras: bool) -> NoReturn:
    """Print the result, and exit with its status."""
    show_result(result, style, is_document, **extras)
    click.get_current_context().exit(result.exit_status)


def show_result(result: Result, style: str | None, is_document: bool, **extras: bool) -> None:
    result = result.styled(notation()) if notation() else result
    if is_document and style not in (None, "latex"):
        raise click.UsageError("--standalone goes with --format latex")
    if style == "json":
        show_json(result.to_dict(**extras))
    elif style == "worksheet":
        show(result.worksheet().rstrip())
    elif is_document:
        from symcausal.write.tex import standalone

        show(standalone(result.latex(width=line_width(), **extras), line_width()))
    elif style == "latex":
        show(result.latex(width=line_width(), **extras))
    else:
        show(getattr(result, style or "text")(**extras))
