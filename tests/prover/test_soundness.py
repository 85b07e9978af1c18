"""Whatever is proved from assumptions that a model meets is true in that model.

python -m tests.prover.test_soundness MODELS
"""

import re
import sys
from collections import Counter
from contextlib import suppress
from itertools import combinations
from random import Random

from symcausal.graph.separation import holds
from symcausal.prover.prove import try_prove
from tests.oracle.brute import Diagram, compares
from tests.oracle.formula import parse, parse_relation, randoms
from tests.prover.text import assumption, relation, setting_of

EDGES = ["A -> B", "A -> C", "B -> C", "A <-> B", "B <-> C"]
TERMS = """P(a) P(a') P(b) P(c) P(A=1) P(B=0) P(a,b) P(a',b) P(b,c) P(a,c) P(a,b,c) P(b|a) P(b|a') P(b|A=0)
P(c|a) P(c|b) P(c|a,b) P(c|A=1,b) P(C=1|B=1) P(C=1|B=0) P(C=1) P(a|b) P(c|do(b)) P(c|do(a),b)
P(c|do(a,b)) P(c|do(a))
P(b_{a}) P(b_{a}|a') P(B_{A=1}=1) P(B_{A=1}=1,B_{A=0}=0) P(c_{a,b}) P(C_{B=1}=1,B=0) E[B] E[C] E[C|a] E[C|b]
E[C|a,b] E[C|B=1] E[B_{A=1}] E[B_{A=0}] E[B_{a}|a'] E[C_{b}] E[C_{b}|a] E[C|do(b)] E[f(B)] E[B_{A=0}|A=1]
E[I(0<B)] E[I(B<C)] E[I(B=C)|a] f(b) f(a) f(1) a b 1 0 log(P(b|a)) I(a=b) I(a<a')""".split()
TERMS += ["E[A B]", "E[B C]", "E[B B]", "E[A C|b]", "E[I(B=C) B]", "E[I(B=C) C]"]
STATEMENTS = """B_{A=1} >= B_{A=0}; B_{A=1} <= B_{A=0}; C_{B=1} >= C_{B=0}
C_{a,b} = C_{b}; C_{a,b} = C_{a',b}; B_{a} = B
C_{b} = C; B_{A=1} = B_{A=0}; B_{A=1} = 1 - B_{A=0}; B = A B_{A=1} + (1 - A) B_{A=0}; B_{a} = a; C = B; C >= B
B_{a} = B_{A=0} + a (B_{A=1} - B_{A=0}); B B = B; B_{a} = 1 - B_{a'}; C = A B; C_{a} = C
A _||_ B; A _||_ C | B; A _||_ C; B _||_ C | A=1; B _||_ C | A=0; A _||_ C | B=1
B_{a} _||_ A; C_{b} _||_ B | A
C_{b} _||_ B; A=1 _||_ B=0; C _||_ B | A out B; C _||_ A | B into B; C _||_ A into A; C _||_ A | B into A, B
A _||_ B into B; C _||_ B out B; C _||_ A | B into A""".replace("\n", ";").split(";")
STATEMENTS = [statement.strip() for statement in STATEMENTS]
WRAPPERS = ["sum_<a> {}", "sum_<b> {}", "sum_<c> {}", "sum_<a'> {}", "sum_<a> P(a) {}", "sum_<b> P(b|a) {}"]
WRAPPERS += ["sum_<b> b {}", "sum_<c> c {}", "sum_<a'> P(a') {}", "P(a) {}", "(0 - {})", "f({})", "1 / ({})"]
CHANGES = [("a'", "a"), ("a", "a'"), ("a", "A=1"), ("b", "B=1"), ("A=1", "a"), ("A=0", "A=1"), ("b", "b'")]


def _formula(random):
    first, second = random.sample(TERMS, 2)
    return random.choice(["{}", "{}", "{}", "{} * {}", "({} - {})", "({} + {})", "({} / {})"]).format(
        first, second
    )


def _meets(model, graph, text):
    with suppress(ZeroDivisionError):
        if "into" in text or "out" in text:
            return holds(setting_of(graph=graph).graph, assumption(text))
        if "_||_" in text or any(randoms(tree := parse_relation(text, model.values))):
            return model.satisfies(text)
        # A symbol that is only set may equal one that is only seen.
        cases = [text, *[text.replace("a'", "a")] * bool(re.search(r"_\{a|do\(a", text))]
        return all(map(model.satisfies, cases)) and tree[1] != tree[2]
    return False


def _facts(random, model, graph):
    """Relations and statements that the model happens to meet."""
    values = {}
    for text in [*TERMS, *(_formula(random) for _ in range(60))]:
        with suppress(ZeroDivisionError):
            tree = parse(text, model.values)
            values[text] = {model.value(tree, at) for at in model.assignments(tree)}
    pairs = list(combinations([text for text in values if re.search(r"[PE][(\[]", text)], 2))
    equal = [f"{a} = {b}" for a, b in pairs if values[a] == values[b]]
    numbers = [
        f"{a} = {min(v)}" for a, v in values.items() if len(v) == 1 and a[0] in "PE" and "log" not in a
    ]
    below = [f"{a} {random.choice(['<', '<='])} {b}" for a, b in random.sample(pairs, 40)]
    kinds = [equal, equal, numbers, below, STATEMENTS, STATEMENTS]
    tried = [text for kind in kinds for text in random.sample(kind, min(len(kind), 12))]
    return [text for text in tried if _meets(model, graph, text)], equal


def _claim(random, assumed, equal):
    sources = [text for text in assumed if re.search(r"[PE][(\[]", text)] * 20 + equal[
        :: len(equal) // 20 + 1
    ]
    left, sign, right = re.split(r" (=|<=|<) ", random.choice(sources))
    for _ in range(random.randrange(3)):
        if random.random() < 0.6:
            left, right = map(random.choice(WRAPPERS).format, (left, right))
        elif random.random() < 0.7:
            old, new = random.choice(CHANGES)
            pattern = rf"(?<=[(|,{{]){old}(?=[|,}}\])])" if "=" in new else rf"\b{old}(?![\w'])"
            left, right = (re.sub(pattern, new, side) for side in (left, right))
        else:
            right = random.choice(TERMS)
    return left, random.choice([sign, sign, sign, "=", "<=", ">=", "<"]), right


def tally(seeds):
    counts, wrong = Counter(), []
    for seed in seeds:
        random = Random(seed)
        graph = "; ".join(edge for edge in EDGES if random.random() < 0.55)
        sizes = random.choice([(2,), (2,), (2, 3)])
        model = Diagram(f"A; B; C; {graph}").random_model(random, sizes, structural=True, denominator=7)
        is_whole = set("ABC") <= set(graph)
        facts, equal = _facts(random, model, graph if is_whole else "; ".join(EDGES))
        for _ in range(40):
            assumed = random.sample(facts, min(len(facts), random.randint(1, 4)))
            declared = {
                "assume": ";".join(assumed),
                "graph": graph if is_whole and random.random() < 0.3 else "",
                "binary": " ".join(v for v in "ABC" if len(model.values[v]) == 2 and random.random() < 0.4),
                "positive": model.is_positive("ABC"),
            }
            left, sign, right = _claim(random, assumed, equal)
            try:
                is_true = all(compares(a, sign, b) for _, a, b in model.pairs(left, right))
                trees = relation(f"{left} = {right}")
            except (ValueError, KeyError, AssertionError):  # a change made nonsense of it
                continue
            is_proved = bool(try_prove(trees[0], trees[2], setting_of(**declared), sign))
            counts[is_true, is_proved] += 1
            wrong += [(seed, left, sign, right, declared)] * (is_proved and not is_true)
    return counts, wrong


def test_nothing_false_is_proved():
    counts, wrong = tally(range(2))
    assert wrong == []
    assert min(counts[True, True], counts[False, False]) > 15


if __name__ == "__main__":
    print(*tally(range(int(sys.argv[1]))), sep="\n")
