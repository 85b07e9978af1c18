"""Options and output that the graph commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from symcausal.api.graph import Graph, graph_from_argument
from symcausal.api.graph_answers import Answer, fenced
from symcausal.base import limits
from symcausal.base.errors import InputError, printable
from symcausal.cli.common import OK, WRONG, all_of, show, show_json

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
format_option = click.option("--format", "form", type=click.Choice(ANSWER_FORMATS), default="text")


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
    if form == "json":
        show_json(answer.to_dict())
    elif form == "html":
        show(_page(answer.html()))
    else:
        show(str(answer) if form == "text" else getattr(answer, form)())
    click.get_current_context().exit(OK if (answer if is_good is None else is_good) else WRONG)


def _page(body: str) -> str:
    from symcausal.write.html import document  # most runs write text

    return document(body)


def rendered(graph: Graph, form: str, **marks: Any) -> str:
    if form == "json":
        import json

        return json.dumps(graph.to_dict(), indent=2)
    if form == "markdown":
        return fenced(graph.to_mermaid(), "mermaid")
    if form == "html":
        return _page(graph.to_svg(**marks))
    if form in ("svg", "tikz", "latex"):
        return graph.to_svg(**marks) if form == "svg" else graph.to_tikz(**marks)
    return str(graph) if form == "text" else str(getattr(graph, f"to_{form}")())


def deliver(text: str, output: Path | None, force: bool) -> None:
    if output is None:
        show(text)
        return
    try:
        with output.open("w" if force else "x", encoding="utf-8") as file:
            file.write(printable(text) + "\n")
    except FileExistsError:
        raise InputError(f"{output} already exists", advice="add --force to replace it") from None
    except OSError as error:
        raise InputError(f"can't write {output}: {error.strerror}") from None
