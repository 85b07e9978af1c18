"""Short models that stand for a great deal of work."""

from fractions import Fraction

import pytest

import symcausal as sc
from symcausal.formats.models.network import Conditional
from symcausal.model import numbers


def refusal(action):
    with pytest.raises(sc.InputError) as caught:
        action()
    assert caught.value.code == "limit"
    return caught.value.message


def chain(length, high, low):
    rows = (f"let P(V{i + 1}=1|V{i}=1) = {high}; P(V{i + 1}=1|V{i}=0) = {low}" for i in range(length - 1))
    graph = " -> ".join(f"V{i}" for i in range(length))
    return sc.Model("\n".join([f"graph: {graph}", "let P(V0=1) = 0.5", *rows]))


def joint(length):
    return f"P({','.join(f'v{i}' for i in range(length))})"


def values(name, count):
    return f"values {name}: {', '.join(map(str, range(count)))}\n"


def test_default_rows_are_counted_over_the_file(tmp_path):
    def network(children):
        parents = [f"P{i}" for i in range(19)]
        text = "network n{}" + "".join(
            f"variable {v}{{type discrete[2]{{a,b}};}}" for v in parents + children
        )
        text += "".join(f"probability({name}){{table 0.5,0.5;}}" for name in parents)
        text += "".join(f"probability({name}|{','.join(parents)}){{default 0.3,0.7;}}" for name in children)
        (tmp_path / "m.bif").write_text(text)
        return sc.Model.read(tmp_path / "m.bif")

    assert "default rows" in refusal(lambda: network(["C", "D"]))


def test_a_bernoulli_mechanism_has_the_limit_on_cells():
    inputs = "+".join(f"U{i}" for i in range(12))
    assert "cells" in refusal(lambda: sc.Model(values("Y", 200) + f"Y ~ Bernoulli(({inputs})/20)"))


def test_the_cells_of_all_mechanisms_are_counted():
    text = values("U", 700) + "\n".join(f"Y{i} := U + 0" for i in range(12))
    assert "cells in their tables" in refusal(lambda: sc.Model(text))


def test_a_table_with_no_short_denominator_keeps_its_fractions():
    rows = [[Fraction(1, n), Fraction(n - 1, n)] for n in range(10**6, 10**6 + 5_000)]
    assert Conditional(("X",), rows).as_integers() == ([cell for row in rows for cell in row], 1)


def test_a_table_too_long_to_typeset_is_still_given_as_text():
    found = chain(13, 0.28, 0.83).query(joint(13))
    assert "too long to typeset" in refusal(found.html)
    assert found.text().count("v12=1") == 2**12


def test_long_names_count_in_the_length_of_a_table():
    name = "V" + "e" * 2_000
    model = sc.Model(values(name, 100) + values("U", 100) + f"let P({name}=0, U=0) = 1")
    assert "too long to write out" in refusal(model.query(f"{name.lower()} + u").text)


def test_digits_count_as_work(monkeypatch):
    monkeypatch.setattr(numbers, "limits", numbers.limits._replace(EVALUATION_CELLS=1_000_000))
    model = chain(8, "0." + "37" * 450, "0." + "81" * 450)
    assert isinstance(model.evaluate("P(V7=1)"), Fraction)
    assert "long numbers" in refusal(lambda: model.query(joint(8)))


def test_parameters_count_as_work(monkeypatch):
    model = chain(12, "p", "q")
    assert "parameters" in refusal(lambda: model.query(joint(12)))
    monkeypatch.setattr(numbers, "limits", numbers.limits._replace(EVALUATION_CELLS=200_000))
    assert "parameters" in refusal(lambda: model.query("P(V11=1)"))
