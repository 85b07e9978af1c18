"""networkx graphs, through their methods alone, so that networkx isn't imported."""

from typing import Any

from symcausal.base.errors import InputError
from symcausal.formats.graphs.builder import NOWHERE, GraphBuilder
from symcausal.formats.graphs.dot import drawn_arrow, note_roles
from symcausal.formats.graphs.edge_list import ARROW_WORDS
from symcausal.graph.mixed import MixedGraph


def read_networkx(graph: Any) -> MixedGraph:
    builder = GraphBuilder(None)
    names = {}
    for node, attributes in graph.nodes(data=True):
        if attributes.get("bidirected") and graph.is_directed():
            ends = list(graph.successors(node))
            if len(ends) != 2 or graph.in_degree(node):
                raise InputError(
                    f"{node} stands for a bidirected edge, so it needs two children and no parent"
                )
            builder.edges([str(ends[0])], "<->", [str(ends[1])], NOWHERE)
            continue
        if str(node) in builder.variables:
            raise InputError(f"two nodes are both named {node}")
        name = names[node] = builder.variable(str(node), NOWHERE)
        keys = (*builder.roles, "observed", "hidden", "style", "missing_by")
        roles = {key: _bare(attributes[key]) for key in keys if key in attributes}
        if isinstance(attributes.get("roles"), set | list):  # pgmpy's
            roles |= {role: True for role in map(str, attributes["roles"]) if len(role) > 1}
        note_roles(builder, name, roles | ({"latent": True} if node in getattr(graph, "latents", ()) else {}))
        builder.label(name, str(_bare(attributes.get("label", ""))))
        try:
            x, y = map(float, attributes["pos"])
        except (KeyError, TypeError, ValueError):
            continue
        builder.position(name, x, -y)
    for first, second, attributes in graph.edges(data=True):
        if first in names and "invis" not in str(attributes.get("style")):
            builder.edge(names[first], _arrow(attributes, graph.is_directed()), names[second], NOWHERE)
    return builder.graph()


def _bare(value: object) -> object:
    """Graphs that came through pydot keep the quotes around their attributes."""
    return value.strip('"') if isinstance(value, str) else value


def _arrow(attributes: dict[str, Any], is_directed: bool) -> str:
    if attributes.get("bidirected"):
        return "<->"
    for key in ("type", "kind", "edge_type"):
        if (arrow := ARROW_WORDS.get(str(attributes.get(key)).lower())) in ("<->", "--") and attributes.get(
            key
        ):
            return arrow
    return drawn_arrow({key: _bare(value) for key, value in attributes.items()}) if is_directed else "--"
