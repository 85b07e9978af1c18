"""Lists of variables: glued names, dots, and ranges of an indexed family cut into blocks."""

from collections.abc import Sequence, Set
from dataclasses import replace
from functools import cached_property, cmp_to_key, partial
from itertools import pairwise

from symcausal.base import limits
from symcausal.base.allowance import charge
from symcausal.base.errors import InputError
from symcausal.elaborate.context import ANY_LENGTH, Index, Scope
from symcausal.elaborate.names.variables import VariableReader
from symcausal.elaborate.reader import RESOLVED
from symcausal.elaborate.survey.atoms import BLOCK, binder_names, script_items, stem, without_unit
from symcausal.syntax.notation import (
    Atom,
    Bracket,
    Infix,
    Notation,
    Run,
    Signed,
    atoms_in,
    factors,
    is_symbol,
    numeral_of,
    plain_name,
    split,
    unbracketed,
    ungrouped,
)
from symcausal.syntax.spelling import compact


def _is_descending(first: Index, last: Index) -> bool:
    return first.offset > last.offset if first.letter == last.letter else not last.letter


def _written(index: Index) -> Notation:
    """An index as it would be written, so that a scope can still give its letter a place."""
    offset = Atom(str(abs(index.offset)), "NUMBER")
    if not index.letter:
        return offset
    return Signed(("", "-" if index.offset < 0 else "+"), (Atom(index.letter), offset))


def index_tree(index: Index, at: Atom) -> Notation:
    """An index that has been resolved, as a tree that no scope changes again."""
    return Atom(str(index), RESOLVED, start=at.start, end=at.end)


class FamilyReader(VariableReader):
    whole: Set[str] = frozenset()  # the families whose one range stays as it is written, at any length

    def unclear_dots(self, node: Notation) -> InputError:
        advice = "write x_1, ..., x_n, or a sum or product over an index"
        return self.error("it isn't clear what these dots leave out", node, advice, "dots")

    def is_history(self, atom: Atom) -> bool:
        """Whether a barred name with an index, such as a barred `a_k`, is its family up to there."""
        last = self.index(atom.subs[0], Scope()) if len(atom.subs) == 1 and atom.accents == ("bar",) else None
        if last is None or last.letter in ("", "i", "j"):
            return False
        return (
            last.letter in self.context.indices
            or last.letter in self.document.indices
            or last.letter in "ktKT"
        )

    def is_raised_history(self, atom: Atom) -> bool:
        """Whether this is the `x^t` that a document writes for `x_{1:t}`, beside `x_t` and `x^{t-1}`."""
        if not self.is_document or atom.subs or len(atom.sups) != 1 or self.is_outcome(atom):
            return False
        return stem(atom) in self._raised_histories

    @cached_property
    def _raised_histories(self) -> set[str]:
        raised, lowered = set[tuple[str, Index]](), set[tuple[str, Index]]()
        for atom in (use.atom for use in self.chain.uses if use.role == "event"):
            if bool(atom.subs) != bool(atom.sups) and (
                place := self.index((atom.subs + atom.sups)[0], Scope())
            ):
                (raised if atom.sups else lowered).add((stem(atom), place))
        return {name for name, place in raised & lowered if place.letter and (name, place.plus(-1)) in raised}

    def is_one_name(self, item: Notation) -> bool:
        """Whether an item is plainly one variable's name, as nearly all are."""
        if type(item) is not Atom or item.subs or item.sups or item.accents or item.kind != "NAME":
            return False
        return not self.is_document or (len(item.text) == 1 and not self.vectors)

    def is_one_member(self, item: Notation) -> bool:
        """Whether an item is one name, or is like `x_1` or `x_i`, which no list or range can hide in."""
        if type(item) is not Atom or len(item.subs) != 1:
            return self.is_one_name(item)
        script = ungrouped(item.subs[0])
        is_letter = item.kind == "NAME" and len(item.text) == 1 and not (item.sups or item.accents)
        return is_letter and type(script) is Atom and script.is_bare

    def listed(self, items: Sequence[Notation], scope: Scope) -> Sequence[Notation]:
        """The items of a list, with names unglued, and with ranges and dots cut into blocks."""
        if all(map(self.is_one_member, items)):
            return items
        pending = [
            part for item in items for piece in self.unglued(item) for part in self.components(piece, scope)
        ]
        while (
            dots := next((at for at, each in enumerate(pending) if is_symbol(each, "…")), None)
        ) is not None:
            pending = self.without_dots(pending, dots)
        return [block for item in pending for block in self.blocks(item, scope)]

    @cached_property
    def vectors(self) -> dict[str, list[Notation]]:
        """The stems whose bare name is all of their family, as a bold x is of `x_1` to `x_n`, with
        its subscripts.
        """
        found = {}
        products = [head for head, _ in self.chain.heads if head.text == "∏"] if self.is_document else []
        for name, uses in self.chain.by_stem.items() if self.is_document else ():
            events = [use for use in uses if use.role in ("event", "bound") and not use.atom.sups]
            whole = [use for use in events if use.atom.is_bare]
            scripts = {
                compact(use.atom.subs[0]): use.atom.subs[0] for use in events if len(use.atom.subs) == 1
            }
            terms = {use.term for use in whole if use.role == "event"}
            is_apart = terms.isdisjoint(use.term for use in events if use.atom.subs and use.role == "event")
            is_apart = is_apart and any(use.role == "event" for use in events)
            if (
                not (whole and scripts and is_apart)
                or name in self.partitions
                or self.is_outcome(whole[0].atom)
            ):
                continue
            counted = [head for head in products if any(atom.text in scripts for atom in binder_names(head))]
            is_bold = all(use.atom.font == "bold" for use in whole) or not terms
            if rest := next(
                (text for text in scripts if text[:1] == "-" and set(scripts) <= {text, text[1:]}), None
            ):
                found[name] = [replace(whole[0].atom, text=rest[1:], font=""), scripts[rest]]
            elif (counted and terms) or (is_bold and all(map(str.isdigit, scripts)) and len(scripts) > 1):
                last = counted[0].sups[:1] if counted else [scripts[max(scripts, key=int)]]
                first = Atom("0" if "0" in scripts else "1", "NUMBER")
                found[name] = [Infix("COLON", (":",), (first, *(last or [Atom(ANY_LENGTH)])))]
        return found

    def components(self, item: Notation, scope: Scope) -> Sequence[Notation]:
        is_whole = isinstance(item, Atom) and item.is_bare and stem(item) in self.vectors
        if not (isinstance(item, Atom) and is_whole):
            return [item]
        self.notes.is_lowered = True
        fonts = {
            key: use.atom.font
            for use in self.chain.of(item)
            for script in use.atom.subs
            for key in ("", compact(script))
        }
        return [
            replace(item, font=fonts.get(compact(script), fonts.get("", "")), subs=(script,))
            for script in self.vectors[stem(item)]
        ]

    def whole_family(self, operator: Atom, member: Atom) -> Atom | None:
        """`B_{1:n}`, for the intersection of `B_i` from `i=1` to `n`."""
        ends = split(ungrouped(operator.subs[0]), "RELATION") if operator.subs else ()
        if len(ends) != 2 or not operator.sups or list(map(compact, member.subs)) != [compact(ends[0])]:
            return None
        return replace(member, subs=(Infix("COLON", (":",), (ends[1], operator.sups[0])),))

    def unglued(self, item: Notation) -> Sequence[Notation]:
        """`x_1 x_2`, `x_1 ... x_n` and, in a document, `AB` are lists."""
        if isinstance(item, Infix) and item.signs == ("=",) and is_symbol(factors(item.parts[1])[-1], "…"):
            *value, dots = factors(item.parts[1])  # the comma before the dots is missing
            return [replace(item, parts=(item.parts[0], value[0])), dots] if len(value) == 1 else [item]
        if (
            isinstance(item, Run)
            and not any(item.signs)
            and all(isinstance(part, Atom) for part in item.parts)
        ):
            names = [part for part in item.parts if isinstance(part, Atom) and not is_symbol(part, "…")]
            if len(names) < len(item.parts):
                return item.parts
            if self.is_document and all(
                atom.kind == "NAME" and len(atom.text) <= 2 and not atom.font for atom in names
            ):
                pieces = [piece for atom in names for piece in self.unglued(atom)]
                return pieces if all(len(atoms_in(each)[0].text) == 1 for each in pieces) else [item]
        if (
            self.is_document
            and isinstance(item, Atom)
            and 1 < len(item.text) <= 4
            and not item.font
            and item.text.isalpha()
            and not self.find(item.text)
            and all(map(self.is_variable, item.text))
        ):
            letters = [Atom(each, start=item.start, end=item.end) for each in item.text[:-1]]
            is_cased = item.text.isupper() or all(
                plain_name(use.atom) != item.text for use in self.chain.uses if use.value
            )
            is_known = all(any(use.atom.text == each for use in self.section.of(each)) for each in item.text)
            return [*letters, replace(item, text=item.text[-1])] if is_cased and is_known else [item]
        return [item]

    def place_in_family(self, item: Notation) -> tuple[Atom, Index] | None:
        """The name and index of `x_t`, `x^{(t)}` or `X_t=x_t`, as they are written."""
        name, *values = split(item, "RELATION")
        if isinstance(name, Atom) and name.is_bare and len(name.text) == 2 and not name.font:  # X1, ..., Xn
            script = Atom(name.text[1], "NUMBER" if name.text[1].isdigit() else "NAME")
            name = replace(name, text=name.text[0], subs=(script,))
        if not isinstance(name, Atom) or len(scripts := name.subs + name.sups) != 1:
            return None
        items = without_unit(script_items(scripts[0]), self.unit)
        place = self.index(unbracketed(scripts[0]), Scope()) or (
            self.index(items[0], Scope()) if len(items) == 1 else None
        )
        written = [compact(scripts[0])]
        is_open = all(
            isinstance(part, Atom) and ([*map(compact, part.subs + part.sups)] == written or numeral_of(part))
            for part in values
        )
        return (name, place) if place and is_open else None

    def has_two_sequences(self, family: str) -> bool:
        """Whether the chain has both `X_t=x_t` and `X_t=y_t`, which a range would take for the same."""
        values = (
            use.value
            for use in self.chain.of(family)
            if isinstance(use.value, Atom)
            and use.atom.subs
            and compact(use.atom.subs[0]) in map(compact, use.value.subs)
        )
        return len({(stem(value), value.marks) for value in values}) > 1

    def without_dots(self, items: list[Notation], dots: int) -> list[Notation]:
        """`x_1, y_1, x_2, y_2, ..., x_n, y_n` as `x_{1:n}, y_{1:n}`."""
        charge(len(items))  # once for each run of dots
        members = [self.place_in_family(item) for item in items]
        ranges: list[Notation] = []
        used, done = {dots}, set[str]()

        def run_from(start: int, step: int, family: str) -> list[Index]:
            """The family's neighbouring indices, going away from the dots."""
            places: list[Index] = []
            for at in range(start, len(items) if step > 0 else -1, step):
                member = members[at]
                if member is None or (
                    member[1].letter != places[-1].letter if places else abs(at - dots) > 3
                ):
                    break
                if stem(member[0]) == family:
                    if places and abs(member[1].offset - places[-1].offset) != 1:
                        break
                    places.append(member[1])
                    used.add(at)
            return places

        for after, member in enumerate(members[dots + 1 :], dots + 1):
            if after in used:
                continue
            if (
                member is None
                or member[0].text in done
                or not (before := run_from(dots - 1, -1, stem(member[0])))
            ):
                break
            done.add(member[0].text)
            ends = [before[-1], run_from(after, 1, stem(member[0]))[-1]]
            trees = tuple(_written(end) for end in ends[:: -1 if _is_descending(*ends) else 1])
            span = (Bracket("", Infix("COLON", (":",), trees)),)
            family = replace(member[0], subs=span) if member[0].subs else replace(member[0], sups=span)
            own = {at: other[0] for at in used if (other := members[at]) and stem(other[0]) == stem(family)}
            values = {numeral_of(split(items[at], "RELATION")[-1]) for at in own}
            if len(values) > 1 or len({name.marks for name in own.values()}) > 1:
                raise self.unclear_dots(items[dots])
            written = items[after]
            is_valued = isinstance(written, Infix) and None not in values
            ranges.append(
                replace(written, parts=(family, *written.parts[1:]))
                if isinstance(written, Infix) and is_valued
                else family
            )
        if not ranges or any(map(self.has_two_sequences, done)):
            raise self.unclear_dots(items[dots])
        return [
            part
            for at, item in enumerate(items)
            for part in (ranges if at == dots else () if at in used else (item,))
        ]

    def span_of(self, atom: Atom, scope: Scope) -> tuple[Index, Index] | None:
        if self.is_history(atom) and (last := self.index(atom.subs[0], scope)):
            return Index(""), last
        scripts = atom.subs + atom.sups
        ends = split(ungrouped(scripts[0]), "COLON") if len(scripts) == 1 else ()
        if len(ends) == 1 and isinstance(ends[0], Bracket) and ends[0].opener == "[" and ends[0].body:
            ends = (Atom("1", "NUMBER"), ends[0].body)  # x_{[n]}
        elif self.is_document and len(atom.subs) == len(atom.sups) == 1 and numeral_of(atom.subs[0]) == "1":
            last = self.index(atom.sups[0], scope)
            is_range = last and last.letter and last.letter in "nNtTkm" and not self.is_outcome(atom)
            # As in w_1^n.
            ends = scripts if is_range and any(use.role == "event" for use in self.chain.of(atom)) else ()
        elif self.is_raised_history(atom):
            ends = (Atom("1", "NUMBER"), atom.sups[0])
        if (
            len(ends) == 1
            and len(parts := split(ends[0]) if len(split(ends[0])) > 1 else factors(ends[0])) == 3
        ):
            ends = parts[::2] if is_symbol(parts[1], "…") else ends
        first, last = (self.index(end, scope) for end in ends) if len(ends) == 2 else (None, None)
        return (first, last) if first and last else None

    def blocks(self, item: Notation, scope: Scope) -> Sequence[Notation]:
        """A range such as `x_{1:t}` as the disjoint stretches that the chain's other indices cut it into."""
        atom, *values = split(item, "RELATION") or [item]
        if isinstance(atom, Atom) and stem(atom) in self.whole:
            scope = scope._replace(indices={})
        if not isinstance(atom, Atom) or not (span := self.span_of(atom, scope)):
            return [item]
        is_shared = isinstance(item, Infix) and item.signs == ("=",) and numeral_of(values[0])
        if not (is_shared or all(isinstance(part, Atom) and (part.subs or part.sups) for part in values)):
            return [item]
        if values and self.has_two_sequences(atom.text):
            advice = "write the values alone, as in x_{1:n} and x'_{1:n}"
            raise self.error(f"the range of {atom.text} takes two sequences of values", item, advice, "dots")
        first, last = span
        if self.is_raised_history(atom):
            atom = replace(atom, subs=atom.sups, sups=())
        atom = replace(atom, accents=() if self.is_history(atom) else atom.accents)
        family, self.notes.is_lowered = stem(atom), True
        self.found.ranges.setdefault(family, set()).add(span)
        self.found.cuts.setdefault(family, set()).update((first, last.plus(1)))
        if first.letter == last.letter and last.offset - first.offset < limits.WRITTEN_OUT:
            points = [first.plus(step) for step in range(last.offset - first.offset + 2)]
            self.found.cuts[family].update(points)
        else:
            order = cmp_to_key(partial(self.compare, family))
            cuts = sorted(self.known.cuts.get(family, set()) | {first, last.plus(1)}, key=order)
            points = cuts[cuts.index(first) : cuts.index(last.plus(1)) + 1] or [first, last.plus(1)]
            if len({cut.letter for cut in cuts} - {""}) > 1:
                self.notes.has_guessed_order = True
                self.abstract("the order of the indices was taken from the ranges")
        found: list[Notation] = []
        for start, stop in pairwise(points):
            is_one = stop == start.plus(1)
            script = index_tree(start, atom) if is_one else Atom(f"{start}:{stop.plus(-1)}", BLOCK)
            script = script if atom.subs else Bracket("(", script)
            subs, sups = ((script,), ()) if atom.subs else ((), (script,))
            block = replace(atom, kind="NAME" if is_one else BLOCK, subs=subs, sups=sups)
            found.append(
                replace(item, parts=(block, values[0])) if isinstance(item, Infix) and is_shared else block
            )
        return found

    def compare(self, family: str, first: Index, second: Index) -> int:
        """Numerals come first, and a letter that starts a range comes before the one that ends it."""
        if first.letter == second.letter:
            return first.offset - second.offset
        ranges = {(a.letter, b.letter) for a, b in self.known.ranges.get(family, ())}

        def rank(letter: str, other: str) -> tuple[bool, bool, bool, bool, str]:
            is_length = letter.isupper() or letter in "nmd"
            is_end = any(letter == end for _, end in ranges)
            return bool(letter), (other, letter) in ranges, is_end and is_length, is_end, letter

        return -1 if rank(first.letter, second.letter) < rank(second.letter, first.letter) else 1
