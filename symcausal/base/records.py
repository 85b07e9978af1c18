"""Records that are made too often to pay for a frozen dataclass."""

from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

Record = TypeVar("Record")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(kind: type[Record]) -> type[Record]:
    """A hashable dataclass. Only mypy holds it frozen: Python's own guard costs several times more."""
    return dataclass(unsafe_hash=True)(kind)
