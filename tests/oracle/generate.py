"""Random graphs, and random rewrites that ignore side conditions, so that some are true and some false."""

from dataclasses import dataclass, replace
from itertools import combinations

LETTERS = "ABCDFGHJKLMN"


def random_graph(random, size, directed=0.45, bidirected=0.2, latent=0.0):
    names = random.sample(LETTERS[:size], size)
    parts = [f"{a} -> {b}" for a, b in combinations(names, 2) if random.random() < directed]
    parts += [f"{a} <-> {b}" for a, b in combinations(names, 2) if random.random() < bidirected]
    parts += [f"latent {name}" for name in names[:-2] if random.random() < latent]
    return "; ".join([*sorted(names), *parts])


def letters(size):
    return list(LETTERS[:size].lower())


@dataclass(frozen=True)
class Term:
    outcomes: tuple
    given: tuple = ()
    do: tuple = ()

    def __str__(self):
        conditions = [f"do({','.join(self.do)})"] * bool(self.do) + list(self.given)
        return f"P({','.join(self.outcomes)}{'|' * bool(conditions)}{','.join(conditions)})"


def random_term(random, names, interventions=True):
    first, *others = random.sample(names, len(names))
    roles = {name: random.choice("oggdd---" if interventions else "ogg---") for name in others}
    outcomes, given, do = (tuple(name for name in others if roles[name] == role) for role in "ogd")
    return Term((first, *outcomes), given, do)


def show(tree):
    """A tree is a term, or a format string and the trees that fill it."""
    return str(tree) if isinstance(tree, Term) else tree[0].format(*map(show, tree[1:]))


def _minus(items, removed):
    return tuple(item for item in items if item not in removed)


def _some(random, items):
    return tuple(random.sample(items, random.choice([1, 1, random.randint(1, len(items))])))


def _law(random, term, names):
    """A law of probability, which is always true."""
    absent = [name for name in names if name not in {e[0] for e in term.outcomes + term.given + term.do}]
    choice = random.choice(["total", "total", "marginal", "chain", "conditional", "bayes"])
    if choice in ("total", "marginal") and absent:
        new = tuple(name + random.choice(["", "", "'"]) for name in _some(random, absent)[:2])
        sign = f"sum_<{','.join(new)}>"
        if choice == "marginal":
            return (f"({sign} {{}})", replace(term, outcomes=term.outcomes + new))
        return (f"({sign} {{}} {{}})", replace(term, given=term.given + new), replace(term, outcomes=new))
    if choice == "chain" and len(term.outcomes) > 1:
        first = _some(random, term.outcomes[1:])
        return (
            "({} {})",
            Term(_minus(term.outcomes, first), term.given + first, term.do),
            replace(term, outcomes=first),
        )
    if choice in ("conditional", "bayes") and term.given:
        moved = _some(random, term.given)
        kept = _minus(term.given, moved)
        below = Term(moved, kept, term.do)
        if choice == "conditional":
            return ("({} / {})", Term(term.outcomes + moved, kept, term.do), below)
        return ("({} {} / {})", Term(moved, kept + term.outcomes, term.do), replace(term, given=kept), below)
    return None


def _guess(random, term, names, interventions):
    """A change that looks like a rule of the do-calculus, which the graph may or may not allow."""
    absent = [name for name in names if name not in {e[0] for e in term.outcomes + term.given + term.do}]
    pools = {"given": term.given, "do": term.do, None: absent}
    roles = list(pools) if interventions else ["given", None]
    source, target = random.sample(roles, 2)
    if not pools[source]:
        return None
    moved = _some(random, pools[source])
    pools = {role: _minus(pool, moved) + (moved if role == target else ()) for role, pool in pools.items()}
    return Term(term.outcomes, pools["given"], pools["do"])


def rewritten(random, tree, names, guess, interventions=True):
    """The tree with one term rewritten, by a guess or by a law."""
    if not isinstance(tree, Term):
        place = random.randrange(1, len(tree))
        return (
            *tree[:place],
            rewritten(random, tree[place], names, guess, interventions),
            *tree[place + 1 :],
        )
    for _ in range(20):
        if new := _guess(random, tree, names, interventions) if guess else _law(random, tree, names):
            return new
    return tree


def random_equation(random, names, accept, interventions=True):
    """Two rewritings of one term. A guess is kept if `accept` finds it true, and sometimes anyway."""
    start = random_term(random, names, interventions)
    sides = []
    for _ in range(2):
        tree = start
        for _ in range(random.randint(0, 7)):
            guess = random.random() < 0.6
            new = rewritten(random, tree, names, guess, interventions)
            if not guess or random.random() < 0.15 or accept(show(tree), show(new)):
                tree = new
        sides.append(show(tree))
    return sides


def random_independence(random, names):
    x, y, *others = random.sample(names, len(names))
    roles = {name: random.choice("xyzzz----") for name in others}
    x, y, given = (
        ",".join([*own, *(n for n in others if roles[n] == role)])
        for own, role in (([x], "x"), ([y], "y"), ([], "z"))
    )
    return f"{x} _||_ {y}{' | ' + given if given else ''}".upper()
