"""From independencies to every DAG that has just those."""

from fractions import Fraction
from itertools import product

from symcausal import Graph

print(Graph.discover("A _||_ C | B"))
print(Graph.discover("A _||_ C", variables="A, B, C"))
print(Graph.discover("A _||_ C; A _||_ C | B"))

# An exact table serves as an oracle. Here B is a noisy "A or C" of two fair coins.
TABLE = [
    ({"A": a, "B": b, "C": c}, Fraction(9 if b == (a or c) else 1, 40))
    for a, b, c in product((0, 1), repeat=3)
]


def independent(x, y, given):
    def chance(row, names):
        return sum(p for other, p in TABLE if all(other[name] == row[name] for name in names))

    return all(
        chance(row, given | {x, y}) * chance(row, given)
        == chance(row, given | {x}) * chance(row, given | {y})
        for row, _ in TABLE
    )


print(Graph.discover(independent, variables="A, B, C"))
