"""What `model=` and `--model` accept."""

import os
import re
from collections.abc import Mapping
from os import PathLike
from pathlib import Path

from symcausal.base.errors import InputError
from symcausal.base.source import Source
from symcausal.formats.models.detect import ModelFile, read_models, recorded_models
from symcausal.formats.models.frame import Frame, is_frame

_FILE_NAME = re.compile(r"[^\n=,;{]+\.(causal|bif|csv|tsv|json|txt)", re.IGNORECASE)


def model_file(model: object, which: int = 1) -> ModelFile:
    if isinstance(model, ModelFile):
        return model
    if is_frame(model):
        found = [ModelFile(frame=Frame(model))]
    elif isinstance(model, Mapping):
        found = recorded_models(model)
    elif isinstance(model, PathLike) or (isinstance(model, str) and _FILE_NAME.fullmatch(model)):
        found = read_models(Source.read(model))
    elif isinstance(model, str):
        found = read_models(Source(model, "<model>"))
    else:
        raise InputError(f"a model is text, a path, a dict or a data frame, not {type(model).__name__}")
    if not 1 <= which <= len(found):
        raise InputError(f"there is no model number {which}: only {len(found)} here")
    return found[which - 1]


def model_from_argument(path: str) -> ModelFile:
    """What `--model` accepts: a file, or `FILE:2` for the second model in it."""
    numbered = None if os.path.exists(path) else re.fullmatch(r"(.+):([0-9]{1,6})", path)
    return model_file(Path(numbered[1]), int(numbered[2])) if numbered else model_file(Path(path))
