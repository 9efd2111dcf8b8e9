"""One question's working as running text, less what an earlier question has shown."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from bayesspec.document.maths import Bold
from bayesspec.document.nodes import Block, Equation, Figure, Paragraph, Section, Table, Text
from bayesspec.document.numerals import is_long_count
from bayesspec.handout.narration.narrator import Narrator
from bayesspec.handout.narration.notes import sentence
from bayesspec.handout.narration.small_steps import folded
from bayesspec.numbers.values import is_number
from bayesspec.query.tree import Expr
from bayesspec.solve.steps import general
from bayesspec.solve.steps.step import Detail, Step, Working, in_order

_FULL_STOPS = (".", "。")
_BEFORE_CITING = ("so", "So", "所以", *_FULL_STOPS)


class StepWriter:
    """Tells the workings of one problem's questions in turn, remembering what it has shown."""

    def __init__(self, narrator: Narrator) -> None:
        self.narrator, self.say = narrator, narrator.say
        # What the first working opens with.
        self.premises: Text = ()
        self._found_in: dict[Expr, str] = {}
        self._so = self.say("general.computed")

    def steps(self, working: Working, question: str = "", digits: int = 0) -> list[Block]:
        """In the brief form, they end with the answer."""
        result, narrator, say = working.result, self.narrator, self.say
        blocks: list[Block]
        if working.is_directed:
            self._found_in.pop(result.subject, None)
        if result.subject in self._found_in:
            earlier = self._found_in[result.subject]
            blocks = [Paragraph(say("handout.found-before", question=earlier))]
        elif result.rule.silent:
            blocks = [Paragraph(say("handout.read-off"))]
        else:
            blocks = list(self._told(result, question, digits)) or [Paragraph(say("joint.above"))]
            # A solution cannot open with “So”.
            blocks[:1] = [Paragraph(())] if blocks[:1] == [Paragraph(self._so)] else blocks[:1]
        if narrator.brief and not _states_answer(blocks, result):
            blocks.append(Paragraph(narrator.answer(result, digits)))
        blocks = narrator.telling.sifted([Paragraph(self.premises), *blocks])
        self.premises = ()
        is_found = is_number(result.value) and result.rule != general.ARGMAX
        subject = narrator.sought(result) if is_found else ()
        opening = narrator.telling.letters.introduce([blocks[0], subject, blocks])
        return self._flowed([Paragraph(opening), *blocks])

    def exhibits(self, working: Working) -> list[Block]:
        """What goes with the answer in the full form."""
        if self.narrator.brief:
            return []
        blocks = (block for each in working.exhibits for block in self._once(each))
        return self.narrator.telling.sifted(blocks)

    def _told(self, result: Step, question: str, digits: int) -> Iterator[Block]:
        narrator, found = self.narrator, self._found_in
        new = [s for s in in_order(result, lambda s: s.subject in found) if s.subject not in found]
        telling, put_in = folded([s for s in new if not s.rule.silent], narrator.is_small)
        order = narrator.arrange(list(telling))
        openings = self._openings(order)
        cited: set[str] = set()
        for _, group in groupby(order, lambda step: step.rule):
            run = list(group)
            lead = self._lead(run, [small for step in run for small in put_in.get(step, ())])
            for step in run:
                yield from openings.get(step, ())
                together = [*put_in.get(step, ()), step]
                yield from (block for each in together for block in self._notes(each))
                yield from self._lesson(run) if step is run[0] else ()
                shown = [block for each in together for block in self._once(each.detail)]
                yield from (block for block in shown if not isinstance(block, Figure))
                ending = narrator.conclusion(telling.get(step, step), step is result, digits)
                if ending or (lead and str(lead[-1]).endswith(_FULL_STOPS)):
                    used = (each.subject for s in together for each in s.inputs)
                    sources = [found[subject] for subject in used if subject in found]
                    earlier = [q for q in dict.fromkeys(sources) if q not in cited]
                    cited.update(earlier)
                    yield from (Paragraph(self._citing(earlier, lead)), *ending)
                    lead = ()
                yield from (block for block in shown if isinstance(block, Figure))
        # A table's entries count as found, but what was only put into a formula does not.
        tables = (s for s in telling if s.detail and s.detail.shows_inputs)
        known = [*telling, *(s for step in tables for s in step.inputs if not s.written)]
        found.update({s.subject: question for s in known if is_number(s.value)} | found)

    def _lead(self, run: list[Step], put_in: list[Step]) -> Text:
        """The rules of the steps inside a formula are named with its own."""
        say, rule, lead = self.say, run[0].rule, self.narrator.lead(run)
        keys = dict.fromkeys(f"{small.rule.key}-aside" for small in put_in if small.rule != rule)
        if not (asides := [say(key) for key in keys if say.has(key)]):
            return lead
        if say.has(key := f"{rule.key}-with"):
            return say(key, rules=say.series(asides))
        return say("methods.with", rules=say.series(asides)) if lead in ((), self._so) else lead

    def _citing(self, questions: list[str], lead: Text) -> Text:
        """“With question 1, by Bayes' formula,” or “So from question 1,”."""
        if not questions:
            return lead
        say, count, listed = self.say, len(questions), self.say.series(sorted(questions), "labels")
        lead = () if lead in ((), self._so) else lead
        if lead and not str(lead[-1]).endswith(_BEFORE_CITING):
            return say.run_on(say("handout.with-earlier", n=count, questions=listed), lead)
        return say.run_on(lead, say("handout.from-earlier", n=count, questions=listed))

    def _openings(self, order: list[Step]) -> dict[Step, list[Block]]:
        """Each step's opening, at the first of the steps that lead to it."""
        place = {step: n for n, step in enumerate(order)}
        openings: dict[Step, list[Block]] = {}
        for step in order:
            if blocks := self.narrator.opening(step):
                first = min(place[each] for each in in_order(step) if each in place)
                openings[order[first]] = blocks + openings.get(order[first], [])
        return openings

    def _lesson(self, run: list[Step]) -> list[Block]:
        narrator = self.narrator
        reason = () if narrator.brief else narrator.reason(run)
        return [Paragraph(reason)] if reason and narrator.telling.is_first(reason) else []

    def _notes(self, step: Step) -> list[Block]:
        """Each is said once, and a second of its kind may be shorter."""
        narrator, said = self.narrator, list[Block]()
        for each in filter(narrator.is_new, step.notes):
            again = f"{each.key}-again"
            is_short = self.say.has(again) and not narrator.is_new(again)
            shown = replace(each, key=again) if is_short else each
            said.append(Paragraph(sentence(shown, narrator.notation)))
        return said

    def _once(self, detail: Detail | None) -> list[Block]:
        return self.narrator.detail(detail) if detail and self.narrator.is_new(detail) else []

    def _flowed(self, blocks: Iterable[Block]) -> list[Block]:
        """Sentences run on, and each paragraph stays on a page with the formula that follows it."""
        flowed: list[Block] = []
        text: Text = ()
        for block in blocks:
            if isinstance(block, Paragraph):
                text = self.say.run_on(text, block.text)
                continue
            if text and isinstance(block, Equation | Table):
                flowed.append(Section("step", (), (Paragraph(text), block)))
            else:
                flowed += [Paragraph(text), block] if text else [block]
            text = ()
        return [*flowed, Paragraph(text)] if text else flowed


def _states_answer(blocks: list[Block], result: Step) -> bool:
    """Whether the working ends in the value, or has the table of a distribution."""
    if isinstance(result.value, dict):
        return any(not isinstance(block, Paragraph | Equation) for block in blocks)
    if is_long_count(result.value):
        return False
    equations = [block for block in blocks if isinstance(block, Equation) and block.chain]
    return bool(equations) and isinstance(equations[-1].chain[-1][1], Bold)
