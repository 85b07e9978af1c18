"""The keyword arguments that set the scene for every function."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias

from symcausal.api.graph import GraphLike, as_graph
from symcausal.read.problem import ModelFile, Options

if TYPE_CHECKING:
    from symcausal.api.model import Model

Texts = str | Iterable[str] | None
ModelLike: TypeAlias = "Model | ModelFile | str | PathLike[str] | Mapping[str, Any]"


def options_of(
    graph: GraphLike | None, assume: Texts, let: Texts, binary: bool, model: "ModelLike | None" = None
) -> Options:
    options = Options(None if graph is None else as_graph(graph).diagram, _texts(assume), _texts(let), binary)
    if model is None:
        return options
    from symcausal.api.model import with_model  # most calls have no model

    return with_model(options, model)


def _texts(texts: Texts) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(map(str, texts or ()))
