"""The claims in a file of any kind that `check` reads."""

from symcausal.checker.claims import Reading
from symcausal.read.problem import Options
from symcausal.read.scene import Scene
from symcausal.read.source import Source
from symcausal.read.worksheet import worksheet_chains

SUFFIXES = (".causal",)


def read_claims(source: Source, options: Options) -> Reading:
    scene = Scene(options)
    return Reading(worksheet_chains(source, scene), notes=scene.notes)
