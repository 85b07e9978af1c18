"""The claims in a file of any kind that `check` reads."""

from symcausal.checker.claims import Reading
from symcausal.read.problem import Options
from symcausal.read.source import Source
from symcausal.read.worksheet import read_worksheet

SUFFIXES = (".causal",)


def read_claims(source: Source, options: Options) -> Reading:
    return Reading(read_worksheet(source, options))
