"""Hide variables, and keep the independencies of the rest with as few edges as possible."""

from pathlib import Path

from symcausal import Graph

alarm = Graph(Path(__file__).with_name("alarm.graph"))
print(alarm.fewest_edges(hide="A"))

# The projection keeps the causal meaning too, which here takes one more edge.
graph = Graph("X -> Y -> Z; Y <- U -> Z")
print(graph.project("Y, Z"))
print(graph.fewest_edges("Y, Z"))
