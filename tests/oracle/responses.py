"""Models given as a distribution over response functions, with no hidden variables and no graph needed."""

from itertools import product
from math import prod

from tests.oracle.brute import Model


class Population(Model):
    """Each unit has one response for every variable and every setting of that variable's parents.

    Responses are independent, but for a few sets that depend on each other only all together. So an
    independence can hold in one world and fail in the next, or hold in each and fail across them.
    """

    def __init__(self, random, parents, sizes, ties):
        self.parents, self.order = parents, list(parents)
        self.values = {name: [str(value) for value in range(sizes[name])] for name in parents}
        cells = [
            (name, setting)
            for name, own in parents.items()
            for setting in product(*(self.values[parent] for parent in own))
        ]
        chances = [{value: random.randint(3, 30) for value in self.values[name]} for name, _ in cells]
        tied = [
            random.sample(range(len(cells)), min(len(cells), random.choice([2, 2, 3]))) for _ in range(ties)
        ]
        signs = [
            dict(zip(own, random.sample([2, -2, 0][: len(own)], len(own)), strict=True)) for own in chances
        ]
        self.units = []
        for responses in product(*chances):
            weight = prod(own[value] for own, value in zip(chances, responses, strict=True))
            # A tie sums to nothing over any one of its responses, so it leaves smaller sets independent.
            extra = sum(
                prod((signs if cell in tie else chances)[cell][value] for cell, value in enumerate(responses))
                for tie in tied
            )
            self.units.append((dict(zip(cells, responses, strict=True)), max(ties, 1) * weight + extra))
        self._columns, self._marginals, self.functions, self._sums = {}, {}, {}, {}

    def _units(self):
        return self.units

    def _respond(self, unit, name, state):
        return unit[name, tuple(state[parent] for parent in self.parents[name])]

    def _marginal(self, names, do):
        return self._across_worlds(tuple((name, ()) for name in names), do)


def random_population(random, names, choices=(2, 2, 3), most_units=1500):
    """The variables are caused in the order given."""
    while True:
        sizes = {name: random.choice(choices) for name in names}
        parents = {name: [p for p in names[:at] if random.random() < 0.75] for at, name in enumerate(names)}
        units = prod(sizes[name] ** prod(sizes[parent] for parent in own) for name, own in parents.items())
        if units <= most_units:
            return Population(random, parents, sizes, random.choice([0, 1, 1, 2, 3]))
