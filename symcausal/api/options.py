"""The keyword arguments that set the scene for every function."""

from collections.abc import Iterable

from symcausal.api.graph import GraphLike, as_graph
from symcausal.read.problem import Options

Texts = str | Iterable[str] | None


def options_of(graph: GraphLike | None, assume: Texts, let: Texts, binary: bool) -> Options:
    return Options(None if graph is None else as_graph(graph).diagram, _texts(assume), _texts(let), binary)


def _texts(texts: Texts) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(map(str, texts or ()))
