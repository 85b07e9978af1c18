"""One minimal separator, all of them, the empty set, and none at all."""

from symcausal import Graph

graph = Graph("X <- A -> B -> Y; X -> M -> Y; X -> C <- D")
print(graph.minimal_separators("X", "Y").first())
print(graph.minimal_separators("X", "Y"))
print(graph.minimal_separators("X", "D"))
print(graph.minimal_separators("X", "Y", exclude="M"))
