"""Random assumptions about potential outcomes, and random rewrites of counterfactual terms."""

from tests.oracle.generate import Term, show


def _event(name, world):
    return f"{name}_{{{','.join(world)}}}" if world else name


def _world(random, earlier, values=("", "", "'", "=0", "=1")):
    chosen = [(name, random.choice(values)) for name in earlier if random.random() < 0.6]
    return [name.upper() + value if "=" in value else name + value for name, value in chosen]


def random_assumption(random, names):
    """`names` are small letters, in causal order."""
    outcome = random.choice(names[1:] + names[-1:])
    earlier = names[: names.index(outcome)]
    world = _world(random, earlier, ("", "", "", "=1")) or [random.choice(earlier)]
    first = [_event(outcome.upper(), world)]
    if len(world) == 1 and random.random() < 0.2:
        first = [_event(outcome.upper(), [f"{world[0][0].upper()}={value}"]) for value in (0, 1)]
    other, *rest = random.sample([name for name in names if name != outcome], len(names) - 1)
    second = _event(
        other.upper(), _world(random, names[: names.index(other)], ("", "'")) * (random.random() < 0.4)
    )
    given = [
        name.upper() + (f"={name}" if name in world and random.random() < 0.5 else "")
        for name in rest
        if random.random() < 0.6
    ]
    return f"{','.join(first)} _||_ {second}{' | ' * bool(given)}{','.join(given)}"


def random_counterfactual(random, names):
    outcome = random.choice(names[1:] + names[-1:])
    earlier = names[: names.index(outcome)]
    world = _world(random, earlier) or [random.choice(earlier)]
    if len(earlier) > 1 and random.random() < 0.15:
        world = [earlier[0], _event(earlier[1], [earlier[0] + random.choice(["", "'"])])]
    given = [
        _event(name + random.choice(["", "", "'"]), _world(random, names[:at]) * (random.random() < 0.3))
        for at, name in enumerate(names)
        if random.random() < (0.1 if name == outcome else 0.35)
    ]
    return Term((_event(outcome, world),), tuple(given))


def _changed(random, term, names):
    """A law of probability, or a change that looks like consistency, exclusion or independence."""
    text, outcome = str(term), term.outcomes[0]
    subscript = outcome.partition("_{")[2][:-1]
    settings = subscript.split(",") if subscript and "{" not in subscript else []
    absent = [name for name in names if name not in text.lower().replace("p(", "")]
    observed = [own[0].lower() for own in term.given if "{" not in own]
    choice = random.choice(
        ["total", "total", "insert", "insert", "insert", "drop", "lower", "lower", "raise", "joint"]
    )
    if choice == "total" and absent:
        name = random.choice(absent)
        return (
            f"(sum_<{name}> {{}} {{}})",
            Term(term.outcomes, (*term.given, name)),
            Term((name,), term.given),
        )
    if choice == "insert" and (new := [own for own in settings + absent if own[0].lower() not in observed]):
        return Term(term.outcomes, (*term.given, random.choice(new)))
    if choice == "drop" and term.given:
        return Term(term.outcomes, tuple(random.sample(term.given, len(term.given) - 1)))
    if choice == "lower" and settings:
        kept = random.sample(settings, random.randrange(len(settings)))
        return Term((_event(outcome.partition("_{")[0], kept), *term.outcomes[1:]), term.given)
    if choice == "raise" and not subscript and (seen := [own for own in term.given if "{" not in own]):
        setting = random.choice(seen)
        if setting[0].lower() != outcome[0].lower() and "=" not in outcome:
            return Term((_event(outcome, [setting]), *term.outcomes[1:]), term.given)
    if choice == "joint" and term.given and random.random() < 0.4:
        return ("({} / {})", Term(term.outcomes + term.given), Term(term.given))
    return term


def _rewritten(random, tree, names):
    if isinstance(tree, Term):
        return _changed(random, tree, names)
    place = random.choice([1, random.randrange(1, len(tree))])
    return (*tree[:place], _rewritten(random, tree[place], names), *tree[place + 1 :])


def random_equation(random, names, accept):
    """A counterfactual and a rewriting of it. A change is kept if `accept` finds it true, or now and then."""
    tree = start = random_counterfactual(random, names)
    changes = random.randint(1, 5)
    for _ in range(25):
        new = _rewritten(random, tree, names)
        if changes and new != tree and (random.random() < 0.1 or accept(show(tree), show(new))):
            tree, changes = new, changes - 1
    return show(start), show(tree)


def random_estimands(random):
    """Two of the usual estimands for the treatment B, the covariate A and the outcome C, right or nearly."""
    value = random.choice("01")

    def estimand():
        arm = value if random.random() < 0.9 else random.choice("01")
        given = random.choice([",A", ",A", ",A", ""])
        score = f"P(B={arm}{random.choice(['|A', '|A', '|A', ''])})"
        mean, outcome = f"E[C|B={arm}{given}]", random.choice(["C", "C", f"C_{{B={arm}}}"])
        treated = random.choice([f"I(B={arm})", f"I(B={arm})", "B" if arm == "1" else "(1 - B)"])
        return random.choice(
            [
                f"E[C_{{B={arm}}}]",
                f"E[C_{{B={arm}}}|B={random.choice('01')}]",
                f"E[E[C_{{B={arm}}}|A]]",
                f"E[{mean}]",
                f"E[{mean}|B={random.choice('01')}]",
                f"E[{treated} * {outcome} / {score}]",
                f"E[{treated} * {outcome} / {score}] / E[{treated} / {score}]",
                f"E[{treated} * ({outcome} - {mean}) / {score} + {mean}]",
            ]
        )

    return estimand(), estimand()
