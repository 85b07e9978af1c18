"""Random nests of sums, quotients and additions, and algebra on them that may capture a symbol or worse.

A tree is a string, `("sum", symbol, body)`, or an operator and two trees.
"""

import re


def show(tree):
    if isinstance(tree, str):
        return tree
    kind, first, second = tree
    return f"(sum_<{first}> {show(second)})" if kind == "sum" else f"({show(first)} {kind} {show(second)})"


def _leaf(random, symbols):
    first, second = random.sample(symbols, 2)
    if first[0] == second[0]:
        return random.choice([f"P({first})", f"P({first})", f"(1 + P({first}|do({second})))"])
    usual = [f"P({first}|{second})", f"P({first}|{second})", f"P({first},{second})", f"P({first})"]
    return random.choice([*usual, *usual, f"P({first}|do({second}))", f"(1 + {first})", "2"])


def random_tree(random, symbols, size, leaf=_leaf):
    if size == 1:
        return leaf(random, symbols)
    split = random.randint(1, size - 1)
    parts = [random_tree(random, symbols, part, leaf) for part in (split, size - split)]
    tree = (random.choice("***//+"), parts[0], parts[random.random() < 0.9])
    for symbol in symbols:
        if random.random() < 0.25 and re.search(rf"\b{symbol}(?!')", show(tree)):
            tree = ("sum", symbol, tree)
    return tree


def _renamed(tree, old, new):
    if isinstance(tree, str):
        return re.sub(rf"\b{old}(?![\w'])", new, tree)
    return tree if tree[:2] == ("sum", old) else (tree[0], *(_renamed(own, old, new) for own in tree[1:]))


def _moves(random, tree, symbols):
    other = random_tree(random, symbols, random.randint(1, 2))
    yield random.choice([("/", ("*", tree, other), other), ("-", ("+", other, tree), other)])
    match tree:
        case ("sum", symbol, body):
            yield ("sum", new := symbol[0] + "'" * random.randrange(4), _renamed(body, symbol, new))
    match tree:
        case ("sum", outer, ("sum", inner, body)):
            yield from [("sum", inner, ("sum", outer, body))] * 3
        case ("sum", symbol, (sign, first, second)):
            yield (sign, ("sum", symbol, first), ("sum", symbol, second))
            yield (sign, ("sum", symbol, first), second)
        case (sign, ("sum", symbol, body), second):
            yield ("sum", symbol, (sign, body, second))
            yield ("sum", new := symbol[0] + "'''", (sign, _renamed(body, symbol, new), second))
        case ("*" | "/" as sign, ("+", first, second), third):
            yield from [("+", (sign, first, third), (sign, second, third))] * 2
        case ("+", ("/", first, second), third):
            yield from [("/", ("+", first, ("*", third, second)), second)] * 2
    match tree:
        case ("*" | "+" as sign, first, second):
            yield (sign, second, first)


def _rewritten(random, tree, symbols):
    if isinstance(tree, str) or random.random() < 0.3:
        return random.choice(list(_moves(random, tree, symbols)))
    place = 2 if tree[0] == "sum" else random.randint(1, 2)
    return (*tree[:place], _rewritten(random, tree[place], symbols), *tree[place + 1 :])


def random_equation(random, names, leaf=_leaf):
    symbols = [name + primes for name in names for primes in ("", "'")]
    tree = start = random_tree(random, symbols, random.randint(2, 5), leaf)
    for _ in range(random.randint(1, 4)):
        tree = _rewritten(random, tree, symbols)
    return show(start), show(tree)
