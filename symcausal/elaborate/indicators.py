"""Indicators: `I(A=a)`, `1{A=a}` and Kronecker's delta."""

from symcausal.elaborate.context import Scope
from symcausal.elaborate.means import MeanReader
from symcausal.elaborate.survey.atoms import applied, is_capital, is_decorated, stem
from symcausal.expr.binding import with_outcomes
from symcausal.expr.nodes import Call, Expr, Negation, Outcome, Symbol, Value, addition, indicator, product
from symcausal.syntax.notation import Atom, Bracket, Infix, Notation, Run, Signed, atoms_in, split, ungrouped
from symcausal.syntax.spelling import compact


class IndicatorReader(MeanReader):
    def indicated(self, head: Atom, argument: Bracket | None) -> Notation | None:
        """The event of `I(A=a)`, `1{A=a}`, `1_{A=a}` or `I_A`, if that is what this is."""
        if head.text == "δ" and self.is_document and (event := self.kronecker(head, argument)):
            self.notes.is_lowered = True
            return event
        if head.text not in ("I", "1", "χ") or head.font == "quoted" or is_decorated(head):
            return None
        is_marked = head.font in ("double", "bold") or (head.text == "1" and bool(head.subs))
        inside = (
            ungrouped(head.subs[0])
            if len(head.subs) == 1
            else argument.body
            if argument and not head.subs
            else None
        )
        inside = inside.body if isinstance(inside, Bracket) else inside
        if inside is None or head.sups:
            return None
        is_relation = any(isinstance(item, Infix) and item.kind == "RELATION" for item in split(inside))
        is_event = (
            head.subs
            and isinstance(inside, Atom)
            and is_capital(inside)
            and stem(inside) in self.chain.events
        )
        return inside if is_relation or is_event or (is_marked and not isinstance(inside, Signed)) else None

    def kronecker(self, head: Atom, argument: Bracket | None) -> Notation | None:
        """The event of `δ(x=x')`, or of `δ(x,x')` and `δ_{x,x'}` between values of one variable."""
        inside = ungrouped(head.subs[0]) if len(head.subs) == 1 else argument.body if argument else None
        items = split(inside)
        if head.sups or head.marks or head.accents or (head.subs and argument):
            return None
        if len(items) == 1 and isinstance(inside, Infix) and inside.signs == ("=",):
            return inside
        names = [item for item in items if isinstance(item, Atom) and not item.subs]
        if len(items) == len(names) == 2 and stem(names[0]) == stem(names[1]) in self.chain.events:
            return Infix("RELATION", ("=",), items, start=items[0].start, end=items[1].end)
        return None

    def indicator(self, head: Atom, event: Notation, scope: Scope) -> Expr:
        if head.text == "I" and not head.font and not self.is_document and self.find("I"):
            advice = "write 1(A=a) for an indicator, or I_{A=a} for a counterfactual"
            raise self.error("this could be an indicator or the variable I", head, advice)
        is_small = not any(is_capital(atom) for atom in atoms_in(event))
        if not (scope.in_mean or self.is_document or is_small) and any(
            isinstance(item, Infix) and item.signs == ("=",) for item in split(event)
        ):
            name = atoms_in(event)[0]
            raise self.error(f"an indicator of {name.text} belongs inside E[...]", name)
        if isinstance(event, Infix) and event.kind == "RELATION" and len(event.parts) == 2:
            is_assignment = (
                event.signs == ("=",) and applied(event.parts[0]) and self.is_value(event.parts[1])
            )
            is_assignment = is_assignment and not (
                isinstance(event.parts[0], Run) and not self.is_world(*self._head(event.parts[0]))
            )
            first = event.parts[0]
            is_value = (is_small and isinstance(first, Atom) and first.marks) or compact(
                first
            ) in scope.aliases
            is_assignment = is_assignment and not is_value
            if not is_assignment and event.signs[0] in ("=", "<", ">"):
                sides = [self.expression(part, scope) for part in event.parts]
                return Call(
                    "=" if event.signs == ("=",) else "<", tuple(sides[:: -1 if event.signs == (">",) else 1])
                )

        def actual(outcome: Outcome) -> Value:
            is_value = (
                not scope.in_mean
                or (is_small and not scope.small_is_random)
                or Symbol(outcome.variable) in (scope.bound if is_small else scope.held)
            )
            return Symbol(outcome.variable) if is_value else outcome

        terms = []
        for sign, events, tests in self.formula(event, scope._replace(in_mean=False), True):
            factors = [indicator(name, value, actual(Outcome(name, world))) for name, value, world in events]
            term = product([*factors, *(with_outcomes(test.quantity, actual) for test in tests)])
            terms.append(Negation(term) if sign < 0 else term)
        return addition(terms)

    @staticmethod
    def _head(run: Run) -> tuple[Atom, Bracket]:
        head, argument = applied(run) or (Atom(""), None)
        return head, argument or Bracket("", None)
