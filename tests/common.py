"""Graphs and helpers that several test files use."""

from dataclasses import replace
from pathlib import Path

from click.testing import CliRunner

from symcausal.cli import main
from symcausal.prover.detours import proves_by_detour
from symcausal.prover.prove import proves

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "docs" / "examples"

BACK_DOOR = "Z -> X -> Y; Z -> Y"
FRONT_DOOR = "X -> Z -> Y; X <-> Y"
NAPKIN = "W -> Z -> X -> Y; W <-> X; W <-> Y"
BOW = "X -> Y; X <-> Y"


def run(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


def is_proved(left, right):
    """The kernel's word on two parsed expressions, with no search for a counterexample."""
    claim = (left.tree, right.tree, replace(left.setting))  # a copy remembers no forms
    return proves(*claim) or proves_by_detour(*claim)
