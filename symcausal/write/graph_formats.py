"""A graph in our text, dagitty, DOT, mermaid or networkx. Each reads back as the same graph."""

import re
from collections.abc import Callable
from itertools import count
from typing import TYPE_CHECKING, Any

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.expr.names import quoted
from symcausal.graph.mixed import MixedGraph

if TYPE_CHECKING:
    import networkx as nx


_DOT_KEYWORDS = {"node", "edge", "graph", "digraph", "subgraph", "strict"}
_MERMAID_KEYWORDS = """end graph flowchart subgraph style default linkStyle interpolate classDef class click
    call href direction accTitle accDescr x o""".split()
_MERMAID_STYLES = {
    "latent": "stroke-dasharray:4 3",
    "exposure": "stroke-width:2px",
    "outcome": "stroke-width:2px",
    "adjusted": "fill:#d0d0d0",
    "selected": "fill:#eeeeee",
}


def graph_text(graph: MixedGraph) -> str:
    joined = {name for edge in graph.directed + graph.bidirected for name in edge}
    return "; ".join(
        _edge_statements(graph, {name: quoted(name) for name in graph.names}, "{} -> {}", "{} <-> {}")
        + [quoted(name) for name in graph.declared if name not in joined]
        + [f"latent {quoted(name)}" for name in graph.names_in(graph.latent)]
        + [f"selected {quoted(name)}" for name in graph.notes.selected]
        + [f"missing {quoted(name)} by {quoted(by)}" for name, by in graph.notes.missing.items()]
    )


def graph_record(graph: MixedGraph) -> dict[str, Any]:
    notes = graph.notes
    return {
        "graph": graph_text(graph),
        "variables": list(graph.names),
        "directed": list(map(list, graph.directed)),
        "bidirected": list(map(list, graph.bidirected)),
        **{role: list(names) for role, names in _roles(graph).items()},
        "positions": {name: list(point) for name, point in notes.positions.items()},
        "labels": dict(notes.labels),
        **({"missing": dict(notes.missing)} if notes.missing else {}),
    }


def graph_dagitty(graph: MixedGraph) -> str:
    def string(text: str) -> str:
        if '\\"' in text or text.endswith("\\"):
            raise InputError(f"dagitty has no way to write {text}", advice="remove the backslash")
        return _string(text)

    for name in ("graph", "node"):
        if name in graph.index:
            raise InputError(f"dagitty allows no variable named {name}", advice="rename it")
    ids = {
        name: name if re.fullmatch(r"(?ai)(?!subgraph\b)[\w.]+", name) else string(name)
        for name in graph.declared
    }
    attributes = _roles_by_variable(graph)
    for name, (x, y) in graph.notes.positions.items():
        attributes[name].append(f'pos="{_number(x)},{_number(y)}"')
    for name, label in graph.notes.labels.items():
        attributes[name].append(f"label={string(label)}")
    for name, indicator in graph.notes.missing.items():
        attributes[name].append(f"missing_by={string(indicator)}")
    nodes = [ids[name] + (f" [{','.join(listed)}]" if listed else "") for name, listed in attributes.items()]
    return "\n".join(["dag {", *nodes, *_edge_statements(graph, ids, "{} -> {}", "{} <-> {}"), "}"])


def graph_dot(graph: MixedGraph) -> str:
    # Graphviz shows a name through its rules for labels, in which \ and & are special.
    ids, labels = _ids_and_labels(graph, lambda name: not name.isdecimal() and not set("\\&") & set(name))
    for name, node in ids.items():
        if (
            not (node.isascii() and (node.isidentifier() or node.isdecimal()))
            or node.lower() in _DOT_KEYWORDS
        ):
            ids[name] = _string(node)
    attributes = {
        name: [f"{role}=true" for role in roles] + ["style=dashed"] * ("latent" in roles)
        for name, roles in _roles_by_variable(graph).items()
    }
    for name, (x, y) in graph.notes.positions.items():
        attributes[name].append(f'pos="{_number(x)},{_number(-y)}"')
    for name, indicator in graph.notes.missing.items():
        attributes[name].append(f"missing_by={ids[indicator]}")
    for name, label in labels.items():
        attributes[name].append("label=" + _string(label.replace("\\", "\\\\").replace("&", "&amp;")))
    nodes = [ids[name] + (f" [{', '.join(listed)}]" if listed else "") for name, listed in attributes.items()]
    edges = _edge_statements(graph, ids, "{} -> {}", "{} -> {} [dir=both, style=dashed, constraint=false]")
    return "\n".join(["digraph {", *(f"  {statement};" for statement in nodes + edges), "}"])


def graph_mermaid(graph: MixedGraph) -> str:
    def is_safe(name: str) -> bool:
        return name.isascii() and name.isidentifier() and name[0] != "_" and name not in _MERMAID_KEYWORDS

    ids, labels = _ids_and_labels(graph, is_safe)
    lines = []
    for name, node in ids.items():
        label = re.sub(r"[^\w ]|_|^ | $", lambda sign: f"#{ord(sign[0])};", labels.get(name, ""))
        lines.append(f'{node}["{label}"]' if label else node)
    lines += _edge_statements(graph, ids, "{} --> {}", "{} <-.-> {}")
    for role, names in _roles(graph).items():
        if names:
            lines += [
                f"classDef {role} {_MERMAID_STYLES[role]}",
                f"class {','.join(map(ids.__getitem__, names))} {role}",
            ]
    return "\n  ".join(["flowchart LR", *lines])


def graph_networkx(graph: MixedGraph) -> "nx.DiGraph[Any]":
    """A bidirected edge becomes a latent parent `(A, B)`, so that networkx's own algorithms are right."""
    import networkx as nx

    dag: nx.DiGraph[Any] = nx.DiGraph()
    dag.add_nodes_from(
        (name, dict.fromkeys(roles, True)) for name, roles in _roles_by_variable(graph).items()
    )
    dag.add_nodes_from((name, {"pos": (x, -y)}) for name, (x, y) in graph.notes.positions.items())
    dag.add_nodes_from((name, {"label": label}) for name, label in graph.notes.labels.items())
    dag.add_nodes_from((name, {"missing_by": by}) for name, by in graph.notes.missing.items())
    dag.add_edges_from(graph.directed)
    dag.add_nodes_from((edge, {"latent": True, "bidirected": True}) for edge in graph.bidirected)
    dag.add_edges_from((edge, end) for edge in graph.bidirected for end in edge)
    return dag


def _roles(graph: MixedGraph) -> dict[str, tuple[str, ...]]:
    notes = graph.notes
    latent = graph.names_in(graph.latent)
    return {
        "latent": latent,
        "exposure": notes.exposure,
        "outcome": notes.outcome,
        "adjusted": notes.adjusted,
        "selected": notes.selected,
    }


def _roles_by_variable(graph: MixedGraph) -> dict[str, list[str]]:
    roles: dict[str, list[str]] = {name: [] for name in graph.declared}
    for role, names in _roles(graph).items():
        for name in names:
            roles[name].append(role)
    return roles


def _edge_statements(graph: MixedGraph, ids: dict[str, str], directed: str, bidirected: str) -> list[str]:
    kinds = (directed, graph.directed), (bidirected, graph.bidirected)
    if sum(len(ids[a]) + len(ids[b]) for _, edges in kinds for a, b in edges) > limits.EDGE_CHARACTERS:
        message = (
            f"written edge by edge, the graph would have more than {limits.EDGE_CHARACTERS:,} characters"
        )
        raise InputError(message, code="limit")
    return [form.format(ids[first], ids[second]) for form, edges in kinds for first, second in edges]


def _ids_and_labels(
    graph: MixedGraph, is_safe: Callable[[str], bool]
) -> tuple[dict[str, str], dict[str, str]]:
    """A name that can't be a node's id becomes the label of a numbered node."""
    numbers = count(1)
    ids = {name: name if is_safe(name) else str(next(numbers)) for name in graph.declared}
    return ids, {**graph.notes.labels, **{name: name for name in ids if not is_safe(name)}}


def _string(text: str) -> str:
    return '"' + text.replace('"', '\\"') + '"'


def _number(value: float) -> str:
    return f"{value:z.6f}".rstrip("0").rstrip(".")
