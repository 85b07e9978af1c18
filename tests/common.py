"""Graphs and helpers that several test files use."""

from pathlib import Path

from click.testing import CliRunner

from symcausal.cli import main

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "docs" / "examples"

BACK_DOOR = "Z -> X -> Y; Z -> Y"
FRONT_DOOR = "X -> Z -> Y; X <-> Y"
NAPKIN = "W -> Z -> X -> Y; W <-> X; W <-> Y"
BOW = "X -> Y; X <-> Y"


def run(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
