"""`symcausal graph`: questions about a graph, other formats of it, and pictures."""

from pathlib import Path
from typing import Any

import click

from symcausal.api.graph.graph import Graph, graph_from_argument, names_a_file
from symcausal.base.source import excerpt
from symcausal.cli.common import all_of, model_option, show_result
from symcausal.cli.graph_output import (
    GRAPH_FORMATS,
    chosen_format,
    deliver,
    finish,
    format_option,
    graph_option,
    limit_option,
    output_options,
    rendered,
    variables_option,
)
from symcausal.read.independence import read_claim

_PICTURE_FORMATS = ("svg", "tikz", "html", "latex")

given_option = variables_option("--given", help="The conditioning set.")
keep_option = variables_option("--keep", help="The variables to keep. Default: all that are observed.")
hide_option = variables_option("--hide", help="Variables to hide.")


@click.group(name="graph")
def command() -> None:
    """Separation, adjustment, projection, discovery, drawing.

    Write several variables with commas between. The exit status is 1 for a no, or if nothing exists.
    """


@command.command()
@click.argument("x")
@click.argument("y", required=False)
@graph_option
@given_option
@click.option("--paths", is_flag=True, help="Show every path, and why each triple on it is open or blocked.")
@limit_option
@format_option
def separated(
    x: str, y: str | None, graph: Graph, given: str | None, paths: bool, limit: int | None, form: str
) -> None:
    """Are X and Y d-separated?

    Give two sets, or one statement like "X _||_ Y | Z".
    """
    is_affirmed = True
    if y is not None:
        answer = graph.separated(x, y, given)
    elif given is not None:
        raise click.UsageError("--given goes with two sets, X and Y; a statement has its own after the bar")
    else:
        claim, is_affirmed = read_claim(excerpt(x, "<statement>"), graph.diagram.vocabulary)
        answer = graph.cut(claim.cut_into, claim.cut_out_of).separated(*claim[:3])
    finish(answer.paths(limit) if paths else answer, form, bool(answer) == is_affirmed)


@command.command()
@click.argument("x")
@graph_option
@given_option
@format_option
def connected(x: str, graph: Graph, given: str | None, form: str) -> None:
    """List every variable that is d-connected to X."""
    finish(graph.connected(x, given), form, is_good=True)


@command.command()
@graph_option
@variables_option("--given", "--observed", help="Variables that are in every conditioning set.")
@click.option("--all", "every", is_flag=True, help="Try every conditioning set, not only the minimal ones.")
@limit_option
@format_option
def independencies(graph: Graph, given: str | None, every: bool, limit: int | None, form: str) -> None:
    """List the independencies that the graph implies."""
    finish(graph.independencies(given, every=every, limit=limit), form, is_good=True)


def _add_set_command(name: str, what: str, search: str, test: str, *further: Any) -> None:
    @command.command(
        name,
        help=f"List, find or test {what}.\n\nX and Y default to the graph's exposure and outcome.",
        short_help=f"List, find or test {what}.",
    )
    @click.argument("x", required=False)
    @click.argument("y", required=False)
    @graph_option
    @variables_option("--include", help="Variables that each set must hold.")
    @variables_option("--exclude", help="Variables that no set may hold.")
    @click.option("--one", is_flag=True, help="Find one minimal set.")
    @click.option("--smallest", is_flag=True, help="Find a set with the fewest variables.")
    @click.option(
        "--optimal", is_flag=True, hidden=name != "adjust", help="Find the set with least variance."
    )
    @all_of(*further)
    @variables_option("--test", "tested", help="Test this set; {} is the empty one.")
    @limit_option
    @format_option
    def run(
        x: str | None,
        y: str | None,
        graph: Graph,
        include: str | None,
        exclude: str | None,
        one: bool,
        smallest: bool,
        optimal: bool,
        tested: str | None,
        limit: int | None,
        form: str,
        **kind: str | None,
    ) -> None:
        if tested is not None:
            if include or exclude or one or smallest or optimal:
                raise click.UsageError("--test goes with no option of a search, such as --include or --one")
            finish(getattr(graph, test)(x, y, tested, **kind), form)
            return
        sets = getattr(graph, search)(x, y, include, exclude, limit=limit, **kind)
        if optimal:
            from symcausal.api.graph.sets import OptimalSet

            finish(OptimalSet(sets), form)
        finish(sets.smallest() if smallest else sets.first() if one else sets, form)


_add_set_command("separators", "the sets that d-separate X and Y", "minimal_separators", "is_separator")
_add_set_command(
    "adjust",
    "adjustment sets for the effect of X on Y",
    "adjustment_sets",
    "is_adjustment_set",
    click.option(
        "--effect",
        type=click.Choice(["total", "direct"]),
        default="total",
        help="Direct is for linear models.",
    ),
    click.option(
        "--selection",
        type=click.Choice(["sample", "population"]),
        help="Allow for the selected variables, with the set's own distribution known in this.",
    ),
)
_add_set_command(
    "front-door", "front-door sets for the effect of X on Y", "front_door_sets", "is_front_door_set"
)


@command.command()
@click.argument("x", required=False)
@click.argument("y", required=False)
@graph_option
@limit_option
@format_option
def instruments(x: str | None, y: str | None, graph: Graph, limit: int | None, form: str) -> None:
    """List the instruments for the effect of X on Y."""
    finish(graph.instruments(x, y, limit=limit), form)


@command.command()
@click.argument("x")
@graph_option
@format_option
def relatives(x: str, graph: Graph, form: str) -> None:
    """List the parents, children, ancestors and descendants of X."""
    from symcausal.api.graph.sets import Relatives

    finish(Relatives(graph.diagram, x), form)


@command.command()
@graph_option
@variables_option("--do", help="Intervene on these, which leaves their factors out.")
@format_option
def factorize(graph: Graph, do: str | None, form: str) -> None:
    """Write the observed joint as a product."""
    show_result(graph.factorization(do or ()), form, is_document=False)


@command.command()
@click.argument("treatments")
@graph_option
@output_options(*GRAPH_FORMATS)
def swig(treatments: str, graph: Graph, form: str | None, output: Path | None, force: bool) -> None:
    """Write or draw the single-world intervention graph.

    TREATMENTS are like A,M or A=1.
    """
    world, form = graph.swig(treatments), chosen_format(form, output, GRAPH_FORMATS)
    if form == "json":
        import json

        text = json.dumps(world.to_dict(), indent=2)
    else:
        text = str(world) if form == "text" else rendered(world.graph, form, split=world.split)
    deliver(text, output, force)


def _write(graph: Graph, form: str | None, output: Path | None, force: bool) -> None:
    deliver(rendered(graph, chosen_format(form, output, GRAPH_FORMATS)), output, force)


@command.command()
@graph_option
@variables_option("--into", help="Remove the arrowheads at these, as an intervention does.")
@variables_option("--out-of", help="Remove the arrows out of these.")
@output_options(*GRAPH_FORMATS)
def cut(
    graph: Graph, into: str | None, out_of: str | None, form: str | None, output: Path | None, force: bool
) -> None:
    """Remove the edges into or out of some variables."""
    _write(graph.cut(into or (), out_of or ()), form, output, force)


@command.command()
@graph_option
@keep_option
@hide_option
@output_options(*GRAPH_FORMATS)
def project(
    graph: Graph, keep: str | None, hide: str | None, form: str | None, output: Path | None, force: bool
) -> None:
    """Hide variables, keeping the causal meaning."""
    _write(graph.project(keep, hide=hide or ()), form, output, force)


@command.command("fewest-edges")
@graph_option
@keep_option
@hide_option
@click.option(
    "--ancestral", is_flag=True, help="Give the maximal ancestral graph: one edge for each inseparable pair."
)
@format_option
def fewest_edges(graph: Graph, keep: str | None, hide: str | None, ancestral: bool, form: str) -> None:
    """Hide variables, keeping only the independencies."""
    finish(graph.fewest_edges(keep, hide=hide or (), ancestral=ancestral), form)


@command.command()
@click.argument("other")
@graph_option
@format_option
def equivalent(other: str, graph: Graph, form: str) -> None:
    """Does the OTHER graph imply the same independencies?"""
    finish(graph.equivalent(graph_from_argument(other)), form)


@command.command()
@graph_option
@limit_option
@format_option
def cpdag(graph: Graph, limit: int | None, form: str) -> None:
    """Show the CPDAG, and list the equivalent DAGs."""
    finish(graph.cpdag(limit=limit), form)


@command.command()
@click.argument("statements", nargs=-1)
@variables_option("--variables", help="All the variables. Default: those in the statements.")
@limit_option
@format_option
@model_option
def discover(
    statements: tuple[str, ...], variables: str | None, limit: int | None, form: str, model: Any
) -> None:
    """List the DAGs that imply exactly some independencies.

    Each argument is a statement like "A _||_ C | B", or a file with one on each line. With --model, the
    independencies are those of its table.
    """
    if model is not None:
        from symcausal.api.model import Model

        if statements:
            raise click.UsageError("give statements or --model, not both")
        finish(Model(model).discover(variables, limit=limit), form)
    items = [Path(item) if names_a_file(item) else item for item in statements]
    finish(Graph.discover(items, variables, limit=limit), form)


@command.command()
@graph_option
@output_options(*GRAPH_FORMATS)
def convert(graph: Graph, form: str | None, output: Path | None, force: bool) -> None:
    """Write the graph in another format."""
    _write(graph, form, output, force)


@command.command()
@graph_option
@variables_option("--given", help="Shade these. Default: those that the graph marks as adjusted.")
@click.option("--path", "ends", nargs=2, metavar="X Y", help="Highlight an open path between two sets.")
@click.option(
    "--hedge", multiple=True, metavar="NAMES", help="Highlight a set; give it twice for a hedge's two."
)
@variables_option("--cut-into", help="Strike out the arrowheads at these.")
@variables_option("--cut-out-of", help="Strike out the arrows out of these.")
@output_options(*_PICTURE_FORMATS)
def draw(
    graph: Graph,
    given: str | None,
    ends: tuple[str, str] | None,
    hedge: tuple[str, ...],
    cut_into: str | None,
    cut_out_of: str | None,
    form: str | None,
    output: Path | None,
    force: bool,
) -> None:
    """Draw the graph as SVG or TikZ."""
    form = chosen_format(form, output, _PICTURE_FORMATS)
    shaded = graph.diagram.notes.adjusted if given is None else given
    path = ends and graph.cut(cut_into or (), cut_out_of or ()).separated(*ends, shaded).path
    if ends and not path:
        click.echo("note: no path between them is open", err=True)
    marks = {"given": shaded, "path": path, "hedge": hedge, "cut_into": cut_into, "cut_out_of": cut_out_of}
    deliver(rendered(graph, form, **marks), output, force)
