"""What a query says of the class and of each feature, checked against the model."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from bayesspec.core.errors import SpecError, error, nearest
from bayesspec.datasets.columns import Column
from bayesspec.datasets.roles import COUNTED_TEXT
from bayesspec.datasets.words import are_sentences
from bayesspec.language import Message
from bayesspec.numbers.spelling import label_text
from bayesspec.numbers.values import Label, is_number
from bayesspec.query.evaluation import evaluate
from bayesspec.query.tree import Expr, Op, Var, assignment, conjuncts, leaves, walk
from bayesspec.solve.data.atoms import Atoms
from bayesspec.solve.data.estimates import MEASURED, Estimates
from bayesspec.solve.data.ranges import bound_on
from bayesspec.solve.data.scope import columns_in


class Evidence(NamedTuple):
    """Conditions, sorted: the `classes` that they allow, the Gaussian features and word counts
    `measured`, the values `allowed` to single atoms, and the `others`, which join several
    or bound a Gaussian feature.

    `features` are all those that are not about the class alone, as written.
    """

    classes: list[Label]
    measured: dict[str, Any]
    allowed: dict[Expr, list[Any]]
    others: list[Expr]
    features: list[Expr]


def column_of(atom: Expr) -> str:
    return columns_in([atom])[0]


class EvidenceSplitter:
    def __init__(self, estimates: Estimates) -> None:
        self.estimates, self.columns = estimates, estimates.table.columns
        self.target = Var(estimates.target.name)
        self.atoms = Atoms(estimates.table.words)

    def measurement(self, event: Expr) -> tuple[str, Any] | None:
        """The column and number of `height = 6`, where that column is Gaussian or counts a word."""
        if type(event) is not Op or event.op != "=" or type(var := event.args[0]) is not Var:
            return None
        is_measured = self.columns[var.name].role in MEASURED and not leaves(event.args[1])
        return (var.name, evaluate(event.args[1])) if is_measured else None

    def is_gaussian(self, atom: Expr) -> bool:
        return type(atom) is Var and self.columns[atom.name].role == "gaussian"

    def values(self, atom: Expr) -> Collection[Any]:
        return self.columns[atom.name].states if type(atom) is Var else (True, False)

    def satisfying(self, event: Expr, atom: Expr, among: Iterable[Any] | None = None) -> list[Any]:
        if among is None and (pair := assignment(event)) and pair[0] == atom:
            return [pair[1]] if pair[1] in self.values(atom) else []
        among = self.values(atom) if among is None else among
        return [v for v in among if evaluate(self.atoms.fixed(event, {atom: v})) is True]

    def sort(self, conditions: Iterable[Expr]) -> Evidence:
        """Sort conditions into evidence. Two measurements of one feature allow no class."""
        evidence, classes = Evidence([], {}, {}, [], []), None
        for event in dict.fromkeys(conditions):
            atoms = self.atoms.of(event)
            if atoms == [self.target]:
                classes = self.satisfying(event, self.target, classes)
                continue
            evidence.features.append(event)
            if pair := self.measurement(event):
                if not is_number(pair[1]) or evidence.measured.setdefault(*pair) != pair[1]:
                    classes = []
            elif len(atoms) == 1 and not self.is_gaussian(atoms[0]):
                among = evidence.allowed.get(atoms[0])
                evidence.allowed[atoms[0]] = self.satisfying(event, atoms[0], among)
            else:
                evidence.others.append(event)
        return evidence._replace(classes=self.estimates.classes if classes is None else classes)

    def check(self, quantities: Sequence[Expr], conditions: Sequence[Expr]) -> None:
        """Refuse what the model gives no meaning to. Only conditions may be measurements."""
        rest = [*quantities, *(event for event in conditions if not self.measurement(event))]
        texts: dict[str, list[Expr]] = {}
        for atom in self.atoms.of(*rest):
            column = self.columns[column_of(atom)]
            if column.sort == "text":
                texts.setdefault(column.name, []).append(atom)
            elif column.role == "gaussian":
                nodes = [node for expr in rest for node in walk(expr)]
                if nodes.count(atom) > sum(1 for node in nodes if bound_on(atom, node)):
                    raise self._not_an_event(column, rest)
            elif column.role == "word_counts":
                raise error("bad-query", Message("data.count-is-given", name=column.name))
            elif column.sort == "number" and not column.role:
                raise error("bad-query", Message("data.measured-or-category", name=column.name))
        for name, times in filter(None, map(self.measurement, conditions)):
            is_count = self.columns[name].role == "word_counts"
            if is_count and not (isinstance(times, int) and times >= 0):
                raise error("bad-query", Message("data.not-a-count", text=label_text(times)))
            if is_count and COUNTED_TEXT in texts:
                raise error("unsupported", Message("data.counts-or-words", name=name))
        for name, atoms in texts.items():
            self._check_text(self.columns[name], atoms, rest)
        for node in (node for expr in rest for node in walk(expr)):
            self._check_values(node)

    def _not_an_event(self, column: Column, exprs: Sequence[Expr]) -> SpecError:
        name = column.name
        if any(self.measurement(event) for expr in exprs for event in conjuncts(expr)):
            return error("bad-query", Message("data.density-not-probability", name=name))
        return error("unsupported", Message("data.one-measurement", name=name))

    def _check_text(self, column: Column, atoms: list[Expr], exprs: Sequence[Expr]) -> None:
        name, words = column.name, [a for a in atoms if type(a) is Op and a.op == "has"]
        is_lone = all(len(self.atoms.of(e)) < 2 for x in exprs for e in conjuncts(x))
        is_mixed = len(atoms) > 1 and (
            len(words) < len(atoms) or (column.role == "multinomial" and not is_lone)
        )
        if Var(name) in atoms or is_mixed:
            raise error("unsupported", Message("data.text-form", name=name))
        vocabulary = self.estimates.vocabulary(name)
        for atom in (a for a in atoms if type(a) is Op and a.op == "="):
            # Dropped as one unknown word, a sentence would leave the prior to decide.
            typed = str(evaluate(atom.args[1])).split()
            is_unknown = vocabulary.keys().isdisjoint(typed)
            is_unsplit = is_unknown and are_sentences(typed, len(typed) == 1)
            if is_unsplit and self.estimates.table.counting.reader.needs_spaces:
                raise error("bad-data", Message("data.unsplit", text=Message("data.this-text")))
        for word in (str(evaluate(atom.args[1])) for atom in words):
            if word not in vocabulary:
                message = Message("data.unseen-word", word=word, remedy=nearest(word, vocabulary))
                raise error("unseen-value", message, variable=name, value=word)

    def _check_values(self, node: Expr) -> None:
        """The binder has checked labels, but any number can be compared with a numeric column."""
        if type(node) is not Op or node.op not in ("=", "!=", "in"):
            return
        var, *others = node.args
        if type(var) is not Var or (column := self.columns[var.name]).sort in ("text", "event"):
            return
        for value in (evaluate(other) for other in others if not leaves(other)):
            if is_number(value) and value not in column.states:
                text = label_text(value)
                remedy = nearest(text, map(label_text, column.states))
                message = Message("data.unseen-value", name=var.name, text=text, remedy=remedy)
                raise error("unseen-value", message, variable=var.name, value=value)
