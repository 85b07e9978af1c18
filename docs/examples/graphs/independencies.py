"""The independencies that hold once John has called: the minimal ones, all of them, and three by name."""

from pathlib import Path

from symcausal import Graph

alarm = Graph(Path(__file__).with_name("alarm.graph"))
print(alarm.independencies(given="J"))
print(alarm.independencies(given="J", every=True, limit=None))
print(alarm.separated("S", "B, E", given="J, A"))
print(alarm.separated("C", "B, E, A, S", given="J"))
print(alarm.separated("M", "B, E, S", given="J, A, C"))
