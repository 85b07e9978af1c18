"""Problems with known answers, one JSON object a line. Rows from papers and peers name their `source`."""

import json
from pathlib import Path

import pytest


def rows(name, keep=lambda row: True):
    lines = (Path(__file__).parent / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [row for row in map(json.loads, lines) if keep(row)]


def each(name, keep=lambda row: True):
    return pytest.mark.parametrize("row", rows(name, keep), ids=lambda row: row["id"])
