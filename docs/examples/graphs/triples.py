"""Is X independent of Y in a chain, a fork and a collider? Every path, and why it is open or blocked."""

from symcausal import Graph

for text, given in [
    ("X -> Z -> Y", "Z"),
    ("X <- Z -> Y", "Z"),
    ("X -> Z <- Y", ""),
    ("X -> Z <- Y", "Z"),
    ("X -> Z <- Y; Z -> W", "W"),
]:
    print(text, Graph(text).separated("X", "Y", given).paths(), "", sep="\n")
