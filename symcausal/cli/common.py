"""What the subcommands share: options, output and exit statuses."""

import json
from collections.abc import Callable
from typing import Any, NoReturn

import click

from symcausal.api.graph import Graph, graph_from_argument
from symcausal.api.result import BAD_INPUT, OK, UNDECIDED, WRONG, Result
from symcausal.errors import printable
from symcausal.write.page import standalone

__all__ = [
    "BAD_INPUT",
    "OK",
    "UNDECIDED",
    "WRONG",
    "finish",
    "format_options",
    "model_option",
    "proof_format_options",
    "setting_options",
    "show",
    "show_json",
]

Command = Callable[..., Any]


def _graph(context: click.Context, parameter: click.Parameter, value: str | None) -> Graph | None:
    return None if value is None else graph_from_argument(value)


def _model(context: click.Context, parameter: click.Parameter, value: str | None) -> object:
    if value is None:
        return None
    from symcausal.api.model import model_from_argument  # most commands have no model

    return model_from_argument(value)


def _all_of(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


setting_options = _all_of(
    click.option(
        "-g", "--graph", metavar="TEXT_OR_FILE", callback=_graph, help='Such as "Z -> X -> Y; X <-> Y".'
    ),
    click.option("--assume", metavar="CLAIM", multiple=True, help='An independence, such as "X _||_ Y | Z".'),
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


def _format_options(*further: str) -> Callable[[Command], Command]:
    styles = click.Choice(["text", "json", "latex", "markdown", *further], case_sensitive=False)
    return _all_of(
        click.option("--format", "style", type=styles, help="How to write the result."),
        click.option("--standalone", "is_document", is_flag=True, help="Write a whole LaTeX document."),
    )


format_options = _format_options()
proof_format_options = _format_options("worksheet")


def show(text: str) -> None:
    click.echo(printable(text))


def show_json(record: Any) -> None:
    click.echo(json.dumps(record, indent=2))


def finish(result: Result, style: str | None, is_document: bool, **extras: bool) -> NoReturn:
    """Print the result, and exit with its status."""
    if is_document and style not in (None, "latex"):
        raise click.UsageError("--standalone goes with --format latex")
    if style == "json":
        show_json(result.to_dict(**extras))
    elif style == "worksheet":
        show(result.worksheet().rstrip())
    elif is_document:
        show(standalone(result.latex(**extras)))
    else:
        show({"latex": result.latex, "markdown": result.markdown}.get(style or "", result.text)(**extras))
    click.get_current_context().exit(result.exit_status)
