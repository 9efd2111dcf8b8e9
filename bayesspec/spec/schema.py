"""The keys of a spec file, as pydantic models. Numbers stay as written until a problem is built."""

from typing import Annotated, Any, Literal

from pydantic import Field

from bayesspec.core.errors import Code
from bayesspec.language import DEFAULT
from bayesspec.spec.fields import (
    Answer,
    Cell,
    Contents,
    Givens,
    LanguageCode,
    MethodName,
    Names,
    NumberOrM,
    Numeric,
    Prior,
    Rows,
    SpecSection,
    Start,
    or_just,
)


class Group(SpecSection):
    """A complete group of events. Give one of `p`, `counts` and `outcomes`."""

    p: Rows = Field(
        None,
        description='A probability for each state (one may be "rest"), or one for a yes/no event.',
    )
    counts: Rows = Field(None, description="States in these proportions.")
    outcomes: Contents = Field(None, description='Equally likely states: a list, or "1..6".')
    normalize: bool = Field(False, description="Scale each row to sum to 1.")
    repeat: Numeric | None = Field(None, description="So many copies, NAME[1] to NAME[N].")


class WeightedGroup(Group):
    """A complete group of events. Give one of `p`, `counts` and `outcomes`."""

    weight: Numeric | None = Field(
        None, description="With `outcomes`: a formula in the group's name, scaled to sum to 1."
    )


class ConditionalTable(Group):
    """A conditional table, nested by its parents' states in the order of `given`."""

    given: Names = Field(description="The parent, or a list of parents.")


class Draw(SpecSection):
    """Things taken from an urn. Give `from` or `deck`."""

    contents: Contents = Field(None, alias="from", description="What the urn holds.")
    deck: dict[str, Contents] | None = Field(None, description="One thing for each combination.")
    copies: Numeric = Field(1, description="So many of each thing.")
    take: Numeric = Field(1, description='How many are drawn, or "all".')
    replace: bool = Field(False, description="Put each back before the next.")
    ordered: bool | None = Field(None, description="Whether `ways` counts each order of a draw.")
    alike: bool = Field(False, description="For `ways`, things of one kind cannot be told apart.")
    given: Names = Field(
        default_factory=list, description="`from` is nested by these parents' states."
    )


class Joint(SpecSection):
    """Several variables in one table, nested in the order of `of`; or their `density`."""

    of: list[str] = Field(description="The names of the variables.")
    p: Rows = Field(None, description='A probability for each cell; one may be "rest".')
    counts: Rows = Field(None, description="Cells in these proportions.")
    density: Numeric | None = Field(None, description='A formula such as "8 * U * V".')
    where: str | None = Field(None, description="Where the density holds; it is 0 elsewhere.")
    normalize: bool = Field(False, description="Scale the table to sum to 1.")


class RandomVariable(SpecSection):
    """A number with a law. Give one of `law`, `density`, `cdf` and `pmf`."""

    law: Rows = Field(None, description='Such as "Poisson(3)", or one for each parent state.')
    density: Rows = Field(None, description="A formula in the variable's name and its parents.")
    cdf: Rows = Field(None, description="The distribution function, as such a formula.")
    pmf: Rows = Field(None, description="The probability of each whole number, likewise.")
    where: Rows = Field(None, description='Where the formula holds, such as "0 < X < 1".')
    given: Names = Field(default_factory=list, description="The parent, or a list of parents.")
    normalize: bool = Field(False, description="Scale the density or the masses to sum to 1.")
    repeat: Numeric | None = Field(None, description="So many copies, NAME[1] to NAME[N].")


class Stepwise(SpecSection):
    until: str = Field("", description="It stops as soon as this event holds.")
    given: Names = Field(default_factory=list, description="Variables settled before the start.")
    first: int = Field(0, ge=0, description="The index of the start.")


class Chain(Stepwise):
    """A Markov chain."""

    start: Start = Field(None, description="The first state, or its distribution.")
    p: Rows = Field(description="For each state, the probability of each next state.")


class Move(SpecSection):
    label: str = Field("", description="What the solution calls it.")
    when: str = Field("", description="It can be made only where this event holds.")
    p: Numeric = Field(1, description='Its probability, which may be a formula or "rest".')
    changes: dict[str, Cell] = Field(
        default_factory=dict, alias="set", description="New values, all set at once."
    )


class Process(Stepwise):
    """A state of named values, and the moves that change it."""

    start: dict[str, Cell] = Field(description="Each value at the start: a number or a label.")
    fresh: Names = Field(default_factory=list, description="Variables drawn anew at every step.")
    move: list[Move]


class NetworkFile(SpecSection):
    """Groups and tables from a BIF file."""

    file: str


class Facts(SpecSection):
    """A few probabilities, and no full model."""

    events: list[str]
    known: list[str] = Field(
        default_factory=list, description='Facts such as "P(A | B) = 1/2" or "disjoint(A, B)".'
    )


class Unknowns(SpecSection):
    """Numbers that are to be found, or that answers are given in terms of."""

    real: list[str] = Field(default_factory=list)
    whole: list[str] = Field(default_factory=list, description="Unknowns that are whole numbers.")
    known: list[str] = Field(
        default_factory=list, description='Conditions such as "0 < p < 1" or "Var(X) = 2.4".'
    )


class RowsOrFile(SpecSection):
    rows: list[list[Cell]] | None = None
    file: str | None = Field(None, description="A CSV, TSV or Excel file, relative to the spec.")
    sheet: str | int | None = Field(None, description="The worksheet of an Excel file.")
    encoding: str | None = Field(None, description='For a file that is not UTF-8, such as "gbk".')
    separator: Literal[",", ";", "\t", "|"] | None = Field(
        None, description="What stands between a file's cells, where that is unclear."
    )
    header: int | None = Field(None, ge=1, description="The row of a file that names the columns.")
    decimal: Literal[".", ","] | None = Field(
        None, description="The decimal mark. The other mark may then set thousands apart."
    )


class Data(RowsOrFile):
    """A table of examples. Give `file`, or `columns` with `rows` or `counts`."""

    columns: list[str] | None = None
    counts: dict[str, Any] | None = Field(None, description="A cross-table, nested by `columns`.")
    missing: list[Cell] = Field(
        default_factory=list, description='Cells that count as empty, such as "NA".'
    )
    weight: str | None = Field(None, description="The column that says how many rows each is.")
    ignore: list[str] = Field(
        default_factory=list, description="Columns left out of the model and the handout."
    )
    values: dict[str, list[Cell]] = Field(
        default_factory=dict, description="All the possible values of a column."
    )
    check_totals: bool = Field(True, description="Refuse a row that seems to sum up the others.")


class NaiveBayes(SpecSection):
    """A naive Bayes classifier over the data."""

    target: str = Field(alias="class", description="The column to predict.")
    gaussian: list[str] = Field(
        default_factory=list, description="Numeric columns, normal within each class."
    )
    categorical: list[str] = Field(
        default_factory=list, description="Numeric columns whose values are categories."
    )
    multinomial: list[str] = Field(
        default_factory=list, description="Texts, by how often each word occurs."
    )
    bernoulli: list[str] = Field(
        default_factory=list, description="Texts, by which words are present and absent."
    )
    word_counts: list[str] = Field(
        default_factory=list, description="Columns that each count one word of a single text."
    )
    words: Literal["spaces", "letters", "chinese"] | None = Field(
        None, description="How a text is split into words; by default, at spaces."
    )
    smoothing: NumberOrM = Field(0, description="α, added to each count; or { m = 3, p = 0.5 }.")
    prior: Prior = "frequency"
    variance: Literal["sample", "population"] = "sample"
    evidence: Literal["total", "marginals"] = "total"


class Evaluation(RowsOrFile):
    """How the classifier is tested. Give `file` or `rows`, with the data's columns, or `folds`."""

    folds: Numeric | None = Field(None, description='A number of folds, or "leave-one-out".')


class Decision(SpecSection):
    """Actions, and what each of them loses."""

    given: str = Field(description="The group, class or event whose state decides the loss.")
    loss: dict[str, dict[str, Numeric]] = Field(description="For each action, by state.")


class Graph(SpecSection):
    """A Bayesian network with no numbers."""

    edges: list[str] = Field(default_factory=list, description='Arrows such as "rain -> wet".')
    nodes: list[str] = Field(default_factory=list, description="Nodes that may have no arrow.")


class Parameter(SpecSection):
    """A number that variants change. Give `choices`, or `from`, `to` and `step`."""

    value: Numeric = Field(description="Its value in the base problem.")
    choices: list[Numeric] | None = None
    start: Numeric | None = Field(None, alias="from")
    to: Numeric | None = None
    step: Numeric | None = None
    text_only: bool = Field(False, description="Text shows it, and no answer depends on it.")


class Variants(SpecSection):
    require: list[str] = Field(
        default_factory=list, description="Queries that must be true of every variant."
    )


class Tolerance(SpecSection):
    """Give `abs` or `rel`, in place of matching at the digits written."""

    abs: Numeric | None = None
    rel: Numeric | None = None


class Question(SpecSection):
    ask: str = Field(
        "", description="The query, such as P(carrier | positive). An open question has none."
    )
    text: str = Field("", description="The question in words; Markdown.")
    hint: str = Field("", description="A hint for the student sheet; Markdown.")
    remark: str = Field("", description="What follows the working in the solution; Markdown.")
    solution: str = Field("", description="Your own answer to an open question; Markdown.")
    id: Cell | None = Field(None, description="Its name in test ids and handouts.")
    expect: Answer = Field(None, description="The answer to check.")
    tolerance: Tolerance | None = None
    wrong: list[Answer] = Field(
        default_factory=list, description="Known wrong answers, each alone or as { answer, why }."
    )
    suppose: dict[str, Any] = Field(
        default_factory=dict,
        alias="with",
        description="Parameters, a `start` or naive Bayes settings for this question alone.",
    )
    assume: list[str] = Field(
        default_factory=list,
        description="More facts, or conditions on unknowns, for this question.",
    )
    method: MethodName | None = Field(
        None, description='The solution\'s route, such as "complement" or { condition = "status" }.'
    )
    order: list[str] | None = Field(
        None, description='The order in which `method = "elimination"` sums the variables out.'
    )
    approximate: Literal["poisson", "normal", "normal-corrected"] | None = Field(
        None, description="Answer by this approximation of a count or a sum."
    )
    marks: Numeric = 1
    choices: int | None = Field(
        None, ge=2, le=8, description="Set it as multiple choice, with so many options."
    )


class Description(SpecSection):
    """What a name means, for the solution's words."""

    text: str = Field("", description="A clause for an event, and a noun phrase for anything else.")
    symbol: str = Field("", description='Its letter, such as "B" or "A_1".')


class Spec(SpecSection):
    """One probability problem: a model (chance, facts or data) and its questions."""

    title: str | None = Field(None, description="By default, the file's name.")
    lang: LanguageCode = Field(DEFAULT, description="The language of the handout and of errors.")
    source: str = Field("", description="Where the problem comes from.")
    tags: list[str] = Field(default_factory=list)
    statement: str = Field("", description="The problem in words: Markdown, with $maths$.")
    givens: Givens | None = Field(
        None, description="Which givens a student sheet shows: all, none, or those named."
    )
    expect_error: Code | None = Field(None, description="The problem has this flaw on purpose.")
    params: dict[str, Annotated[Parameter, or_just("value", "number", "string")]] = Field(
        default_factory=dict
    )
    variants: Variants | None = None
    unknowns: Unknowns | None = None
    group: dict[str, WeightedGroup] = Field(default_factory=dict)
    table: dict[str, ConditionalTable] = Field(default_factory=dict)
    draw: dict[str, Draw] = Field(default_factory=dict)
    joint: dict[str, Joint] = Field(default_factory=dict)
    variable: dict[str, RandomVariable] = Field(default_factory=dict)
    network: NetworkFile | None = None
    chain: dict[str, Chain] = Field(default_factory=dict)
    process: Process | None = None
    define: dict[str, str] = Field(
        default_factory=dict, description="Names for events and quantities."
    )
    describe: dict[str, Annotated[Description, or_just("text", "string")]] = Field(
        default_factory=dict, description="What variables, definitions and states mean, in words."
    )
    facts: Facts | None = None
    data: Data | None = None
    naive_bayes: NaiveBayes | None = None
    evaluation: Evaluation | None = None
    decision: Decision | None = None
    graph: Graph | None = None
    question: list[Question] = Field(default_factory=list)

    def question_ids(self) -> list[str]:
        return [str(n if q.id is None else q.id) for n, q in enumerate(self.question, start=1)]
