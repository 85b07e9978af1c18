"""Everything that is d-connected to one variable, once John has called."""

from pathlib import Path

from symcausal import Graph

alarm = Graph(Path(__file__).with_name("alarm.graph"))
print(alarm.connected("S", given="J"))
print(alarm.connected("C", given="J"))
