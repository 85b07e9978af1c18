"""Chains as their author wrote them, with their assumptions and no verdict."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from symcausal.checker.claims import Link, Reason
from symcausal.expr.assumptions import Values
from symcausal.expr.names import Names
from symcausal.graph.mixed import MixedGraph
from symcausal.kernel.setting import Setting
from symcausal.rules.catalog import title
from symcausal.write.document import Block, Display, Equations, Line, Math, Remarks, joined, statement
from symcausal.write.graph_formats import graph_text
from symcausal.write.latex import LatexPrinter
from symcausal.write.typeset import remarked
from symcausal.write.views.declared import assumed
from symcausal.write.views.steps import link_claim


class Declared(NamedTuple):
    """A setting, the one that was listed before it, and the declarations that no setting holds."""

    setting: Setting
    earlier: Setting
    others: Sequence[Line]


def assumptions(declared: Declared, names: Names) -> Block:
    """A sentence for each kind of declaration that is new."""
    setting, earlier, others = declared
    lines = list(_graph(setting.graph, names)) if setting.graph and setting.graph != earlier.graph else []
    known = (*earlier.assumptions, *earlier.relations)
    claims = [each for each in (*setting.assumptions, *setting.relations) if each not in known]
    lines += [["assume ", *joined("; ", [[assumed(each, "", names)] for each in claims])]] if claims else []
    declared_values = setting.domains.declared.items()
    ranges = [
        [assumed(Values(name, tuple(values)), "", names)]
        for name, values in declared_values
        if not earlier.domains.of(name)
    ]
    lines += [["let ", *joined(", ", ranges)]] if ranges else []
    lines += ["every other variable is 0 or 1"] * (setting.domains.binary > earlier.domains.binary)
    return Remarks([*lines, *others])


def _graph(graph: MixedGraph, names: Names) -> Iterator[Line]:
    def edge(first: str, arrow: str, second: str) -> Line:
        printer = LatexPrinter(names)
        return [Math(str, lambda: f"{printer.name(first)} {arrow} {printer.name(second)}")]

    edges = [edge(first, r"\to", second) for first, second in graph.directed]
    edges += [edge(first, r"\leftrightarrow", second) for first, second in graph.bidirected]
    others = [part for part in graph_text(graph).split("; ") if "->" not in part]  # as `latent U`
    yield ["the graph is ", *joined(", ", [*edges, *others])]


def unjudged(links: Sequence[Link], names: Names) -> Block:
    """A chain with its author's own reasons."""
    claims = [link_claim(link, names, _reason(link.reason, names)) for link in links]
    if isinstance(first := claims[0], Math):
        return Display(remarked(first, _reason(links[0].reason, names)))
    return first._replace(rows=[claim.rows[0] for claim in claims if isinstance(claim, Equations)])


def _reason(reason: Reason | None, names: Names) -> Line:
    if reason is None or not reason.independencies:
        return reason.text if reason else ""
    rules = ", ".join(map(title, reason.cited)) + ": " * bool(reason.cited)
    return [rules, *joined("; ", [[statement(claim, names)] for claim in reason.independencies])]
