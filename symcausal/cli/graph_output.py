"""Options and output that the graph commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from symcausal.api.graph.answers import Answer
from symcausal.api.graph.graph import Graph, graph_from_argument
from symcausal.base import limits
from symcausal.base.errors import InputError, printable
from symcausal.base.output import write_file
from symcausal.base.status import OK, WRONG
from symcausal.cli.common import all_of, line_width, show, show_result, width_option

Command = TypeVar("Command", bound=Callable[..., Any])

ANSWER_FORMATS = ("text", "json", "latex", "markdown", "html")
GRAPH_FORMATS = (*ANSWER_FORMATS, "dagitty", "dot", "mermaid", "svg", "tikz")
_SUFFIXES = {
    **{f".{name}": name for name in ("json", "html", "dagitty", "dot", "svg", "tikz")},
    **{".txt": "text", ".graph": "text", ".md": "markdown", ".tex": "tikz", ".gv": "dot", ".mmd": "mermaid"},
}

graph_option = click.option(
    "--graph",
    "-g",
    required=True,
    metavar="TEXT_OR_FILE",
    callback=lambda _context, _option, value: graph_from_argument(value),
    help="The graph: our text, dagitty, DOT, dagify, mermaid or a CSV edge list.",
)
limit_option = click.option(
    "--limit",
    type=click.IntRange(min=0),
    default=limits.LISTED,
    show_default=True,
    callback=lambda _context, _option, value: value or None,
    help="The most to list; 0 lists all.",
)
format_option = all_of(
    click.option("--format", "form", type=click.Choice(ANSWER_FORMATS), default="text"), width_option
)


def variables_option(*names: str, help: str) -> Callable[[Command], Command]:
    """An option that takes names with commas between, and may be repeated. None if it is absent."""
    return click.option(
        *names,
        multiple=True,
        metavar="NAMES",
        callback=lambda _context, _option, values: ",".join(values) if values else None,
        help=help,
    )


def output_options(*formats: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """`--format`, `--output` and `--force`, for writing a graph. The first format is the default."""
    return all_of(
        click.option(
            "--format", "form", type=click.Choice(formats), help=f"Default: by the file, or {formats[0]}."
        ),
        click.option(
            "--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="A file to write."
        ),
        click.option("--force", is_flag=True, help="Replace the file if it exists."),
        width_option,
    )


def chosen_format(form: str | None, output: Path | None, formats: tuple[str, ...]) -> str:
    if form or output is None:
        return form or formats[0]
    if (form := _SUFFIXES.get(output.suffix.lower())) not in formats:
        raise InputError(
            f"can't tell the format from {output.name}", advice=f"add --format {'|'.join(formats)}"
        )
    return str(form)


def finish(answer: Answer, form: str, is_good: bool | None = None) -> None:
    """Print the answer and exit. The status is 1 for a no, or if nothing exists."""
    show_result(answer, form, is_document=False)
    click.get_current_context().exit(OK if (answer if is_good is None else is_good) else WRONG)


def rendered(graph: Graph, form: str, **marks: Any) -> str:
    if form == "json":
        import json

        return json.dumps(graph.to_dict(), indent=2)
    if form == "markdown":
        from symcausal.write.markdown import fenced

        return fenced(graph.to_mermaid(), "mermaid")
    if form == "html":
        from symcausal.write.html import page

        return page(graph.to_svg(**marks))
    if form == "svg":  # as ASCII, since XML with no declaration can't be in the terminal's encoding
        return graph.to_svg(**marks).encode("ascii", "xmlcharrefreplace").decode()
    if form in ("tikz", "latex"):
        return graph.to_tikz(width=line_width(), **marks)
    return str(graph) if form == "text" else str(getattr(graph, f"to_{form}")())


def deliver(text: str, output: Path | None, force: bool) -> None:
    if output is None:
        show(text)
    else:
        write_file(output, printable(text) + "\n", force)
