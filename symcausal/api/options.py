"""The keyword arguments that every function takes."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING, Any, Protocol, Union, runtime_checkable

from symcausal.api.graph.graph import GraphLike, as_graph
from symcausal.base.errors import InputError
from symcausal.base.source import Source
from symcausal.read.problem import Options

if TYPE_CHECKING:
    from symcausal.formats.models.detect import ModelFile


@runtime_checkable
class HasOptions(Protocol):
    """A `Model`, which brings along the options that it was made with."""

    _options: Options


Texts = str | Iterable[str] | None
File = str | PathLike[str]
Files = File | Iterable[File] | None
ModelLike = Union[HasOptions, "ModelFile", str, PathLike[str], Mapping[str, Any]]

_NOT_A_PATH = re.compile(r"\n|[{|]|\w\w: ")


def options_of(
    graph: GraphLike | None, assume: Texts, let: Texts, binary: bool, model: ModelLike | None = None
) -> Options:
    if isinstance(binary, Iterable):
        raise InputError("binary is true or false", advice='for one variable, write let="values A: 0, 1"')
    options = Options(None if graph is None else as_graph(graph).diagram, _texts(assume), _texts(let), binary)
    return options if model is None else with_model(options, model)


def with_model(options: Options, model: ModelLike, which: int = 1) -> Options:
    from symcausal.api.model_files import model_file  # most calls have no model

    if not isinstance(model, HasOptions):
        return replace(options, model=model_file(model, which))
    made = model._options
    assume, let = made.assume + options.assume, made.let + options.let
    return Options(options.graph or made.graph, assume, let, made.binary or options.binary, made.model)


def with_files(options: Options, macros: Files, problem: File | None) -> Options:
    """The options with `--macros` and `--problem`. Each is a path, or a string of text that can't be one."""
    sources = tuple(_source(file, "<macros>") for file in listed(macros))
    return replace(
        options, macros=sources, problem=None if problem is None else _source(problem, "<problem>")
    )


def listed(files: Files) -> list[File]:
    return [files] if isinstance(files, str | PathLike) else list(files or ())


def _source(file: File, label: str) -> Source:
    if isinstance(file, str) and _NOT_A_PATH.search(file) and not os.path.exists(file):
        return Source(file, label)
    return Source.read(file)


def _texts(texts: Texts) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(map(str, texts or ()))
