"""The numbers of a problem: its model, facts and mechanisms, gathered as they are declared."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

from symcausal.base.errors import InputError, LimitReached, Place, listing
from symcausal.base.source import Excerpt
from symcausal.expr.binding import free_symbols, substitute
from symcausal.expr.domains import Domains
from symcausal.expr.names import Names
from symcausal.expr.nodes import Constant, Expr, variables_in
from symcausal.expr.values import event_value, in_order, truth_values
from symcausal.formats.models.detect import ModelFile
from symcausal.formats.models.joint import Joint, summed_out
from symcausal.formats.models.mechanism import Mechanism
from symcausal.formats.models.network import Conditional
from symcausal.formats.models.table_csv import read_table
from symcausal.graph.mixed import MixedGraph
from symcausal.kernel.setting import Setting
from symcausal.model.facts import Fact, mentioned_values, rows_of
from symcausal.model.numbers import Cell, Undefined, numerals, simplest
from symcausal.numeric.knowledge import Knowledge, arithmetic
from symcausal.numeric.structure import assemble, require_within

FACT_EXAMPLE = "write let P(E=1|C=0) = 0.7"


def _with_values(setting: Setting, values: Mapping[str, tuple[Constant, ...]]) -> Setting:
    return replace(setting, domains=replace(setting.domains, declared={**setting.domains.declared, **values}))


def _value(expr: Expr, place: Place) -> Cell:
    try:
        value = arithmetic(expr)
    except LimitReached as error:
        raise InputError(f"this needs {error}", place) from None
    if isinstance(value, Undefined):
        raise InputError("this divides by zero", place)
    return value


class DeclaredNumbers:
    """Call `load` for a model, then add mechanisms, then facts, then `finish`. More may be added later."""

    def __init__(self, must_fit_graph: bool = True) -> None:
        self._must_fit_graph = must_fit_graph
        self.facts: list[Fact] = []
        self.events: set[str] = set()  # variables whose bare name means that they are true
        self.notes: list[str] = []  # what was taken for granted, for the user to see
        self._tables: dict[str, Conditional] = {}
        self._joint: Joint | None = None
        self._is_model = False
        self._mechanisms: list[Excerpt] = []
        self._computed: set[str] = set()  # variables whose values came from the mechanisms
        self._last: Knowledge | None = None
        self._drawn: MixedGraph | None = None

    @property
    def mechanisms(self) -> list[str]:
        return [text.text.strip() for text in self._mechanisms]

    def load(self, model: ModelFile, setting: Setting, declared_graph: MixedGraph | None = None) -> Setting:
        """The setting with the model's graph and values. `declared_graph` is the one in its worksheet."""
        self._is_model = True
        stated, graph = setting.graph, model.network.graph if model.network else declared_graph
        if graph:
            if stated:
                require_within(graph, stated)
            setting = replace(setting, graph=graph)
        if model.network:
            self._tables = dict(model.network.tables)
            return _with_values(setting, model.network.values)
        variables = stated.declared if stated else ()
        if model.frame:
            return self._load_joint(model.frame.joint(variables), setting)
        return self._load_joint(read_table(model.table, variables), setting) if model.table else setting

    def _load_joint(self, joint: Joint, setting: Setting) -> Setting:
        """A variable that the table lacks is latent, and a column that the graph lacks is summed out."""
        if graph := setting.graph:
            named = {name: found for name in joint.values if (found := graph.vocabulary.find(name))}
            if not named:
                columns = listing(list(joint.values))
                raise InputError(f"the graph has none of the table's variables: {columns}")
            unused = [name for name in joint.values if name not in named]
            joint = joint.renamed(named)
            observed = graph.names_in(~graph.latent & graph.everything)
            unseen = [name for name in observed if name not in joint.values]
            self.notes += summed_out(unused)
            self.notes += [f"not in the table, so taken as latent: {listing(unseen)}"] if unseen else []
            latent = [*unseen, *graph.names_in(graph.latent)]
            graph = MixedGraph(graph.declared, graph.directed, graph.bidirected, latent, graph.notes)
        self._joint = joint
        self.events.update(joint.events)
        self.notes += joint.notes
        return _with_values(replace(setting, graph=graph), joint.values)

    def vocabulary(self, setting: Setting) -> Names | None:
        """The names that text may use after `load` or `finish`. None leaves them as they were."""
        if setting.graph:
            return setting.graph.vocabulary
        return Names(self._joint.values) if self._joint else None

    def add_mechanisms(self, texts: Sequence[Excerpt], setting: Setting, names: Names) -> Names:
        """The names to read facts with: mechanisms bring their own variables, such as `U_x`."""
        if not self._mechanisms:
            self._drawn = setting.graph
        self._mechanisms += texts
        if self._mechanisms:
            names = Names(setting.graph.declared if setting.graph else names.variables)
            names.is_open = True
            for mechanism in [Mechanism(text, names) for text in self._mechanisms]:
                mechanism.name_inputs()
        return names

    def add_fact(self, sides: Sequence[Expr], place: Place, domains: Domains) -> None:
        """`P(a) = P(b) = 1/2 = 0.5`, as its sides. A parameter is a `Call` with no arguments."""
        if len(sides) < 2:
            message = "let gives a name to an expression, or a number to a probability"
            raise InputError(message, place, FACT_EXAMPLE)
        if variables_in(sides[-1]):
            raise InputError("the right side of a fact has only numbers and parameters", place, FACT_EXAMPLE)
        numbers = [side for side in sides if not variables_in(side)]
        value = _value(sides[-1], place)
        if not variables_in(sides[0]) or any(_value(side, place) != value for side in numbers[:-1]):
            raise InputError("a fact has one probability and one value", place, FACT_EXAMPLE)
        written = frozenset(numerals(numbers))
        for side in filter(variables_in, sides):
            self.facts += [Fact(case, value, place, written) for case in self._cases(side, place, domains)]

    def _cases(self, term: Expr, place: Place, domains: Domains) -> Iterator[Expr]:
        """A symbol that can't be read as true or false stands for each of its variable's values."""
        symbols, choices = free_symbols(term), []
        for symbol in symbols:
            value = event_value(symbol, domains)
            if value:
                self.events.add(symbol.variable)
            elif symbol.mark:
                raise InputError(
                    f"it isn't clear which value of {symbol.variable} is meant", place, FACT_EXAMPLE
                )
            choices.append([value] if value else domains.of(symbol.variable) or ())
        for chosen in product(*choices):
            yield substitute(term, dict(zip(symbols, chosen, strict=True)))

    def finish(self, setting: Setting, names: Names) -> Knowledge:
        """All that is known. Its `setting` has the graph and the values that the numbers imply."""
        if self._mechanisms:
            setting = self._assembled(setting, names)
        sure = self._implied_values(setting.domains, guess=False)
        guessed = self._implied_values(setting.domains, guess=True) if self._is_model else sure
        if taken := [name for name in guessed if name not in sure]:
            self.notes.append(f"taken to have just two values: {listing(taken)}")
        setting = _with_values(setting, guessed)
        checked = self._checked_under(setting)
        for fact in (fact for fact in self.facts if fact.place not in checked):
            for name, values in mentioned_values([fact]).items():
                for value in (value for value in values if value not in (setting.domains.of(name) or values)):
                    raise InputError(f"{name} has no value {value.text}", fact.place)
        try:
            is_solved = self._must_fit_graph or bool(self._tables)
            self._last = Knowledge(
                setting, self.facts, self._tables, self._joint, self.notes, is_solved, checked
            )
        except LimitReached as error:
            raise InputError(f"it could not be checked that the facts agree: {error}") from None
        return self._last

    def _checked_under(self, setting: Setting) -> set[Place]:
        """The places of the facts that were checked before, and that nothing declared since bears on."""
        if self._last is None or setting.graph or self._tables:
            return set()
        old, new = self._last.setting.domains, setting.domains
        changed = {name for name in new.declared if new.of(name) != old.of(name)}
        if self._last.setting.assumptions != setting.assumptions or self._last.setting.graph:
            return set()
        places = {fact.place for fact in self._last.facts}
        touched = (f for f in self._last.facts if changed and not changed.isdisjoint(variables_in(f.left)))
        return places - {fact.place for fact in touched}

    def _assembled(self, setting: Setting, names: Names) -> Setting:
        mechanisms = [Mechanism(text, names) for text in self._mechanisms]
        if self._joint or self._tables.keys() - {mechanism.variable for mechanism in mechanisms}:
            raise InputError("a mechanism can't be added to a model of tables", mechanisms[0].place)
        declared = {n: values for n, values in setting.domains.declared.items() if n not in self._computed}
        graph, values, self._tables = assemble(mechanisms, self.facts, declared, self._drawn)
        self._computed = values.keys() - declared.keys()
        return _with_values(replace(setting, graph=graph), values)

    def _implied_values(self, domains: Domains, guess: bool) -> dict[str, tuple[Constant, ...]]:
        """Of undeclared variables with a row that sums to 1, and as a guess of those that are 0 or 1."""
        mentioned = {n: values for n, values in mentioned_values(self.facts).items() if not domains.of(n)}
        whole = {
            name
            for names, row in rows_of(self.facts)
            if len(row) > 1 and simplest(sum(fact.value for fact in row)) == 1
            for name in names
            if len(mentioned.get(name, ())) > 1
        }
        return {
            name: in_order(values)
            for name, values in mentioned.items()
            if name in whole or (guess and truth_values(in_order(values)))
        }
