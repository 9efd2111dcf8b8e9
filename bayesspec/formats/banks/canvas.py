"""A QTI 1.2 package, as Canvas's Classic Quizzes import it."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from hashlib import sha256
from importlib.util import find_spec
from io import BytesIO
from xml.etree.ElementTree import Element
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from bayesspec.document.nodes import Paragraph, Picture, pictures_in
from bayesspec.document.phrases import Phrases
from bayesspec.formats.banks.canvas_text import fitted, html
from bayesspec.formats.banks.items import Blocks, Choice, Item, Numeric, Pool, QuizSite, Topic
from bayesspec.formats.banks.markup import element, file_name, name, xml
from bayesspec.language import Message

# Some releases round what a student types to so many places.
MOST_PLACES = 4
_FILES = "%24IMS-CC-FILEBASE%24"
_RESPONSE = "response1"
_SHARPNESS = 1.5
_META = "associatedcontent/imscc_xmlv1p1/learning-application-resource"


def can_rasterise() -> bool:
    return find_spec("typst") is not None


def bank(topics: Sequence[Topic]) -> bytes:
    title = name(topics[0].title if len(topics) == 1 else topics[0].say.plain("export.bank"))
    images = _Images(pictures_in(list(topics)))
    groups = [
        _CanvasWriter(topic.say, images).group(topic.title, pool)
        for topic in topics
        for pool in topic.pools
    ]
    # Canvas updates what it has imported under the same identifier, so it follows the content.
    quiz = _ident("q", *(group.attrib["ident"] for group in groups))
    root = element("section", *groups, ident="root_section")
    assessment = element(
        "questestinterop",
        element("assessment", root, ident=quiz, title=title),
        xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2",
    )
    points = sum((Decimal(pool.marks) for topic in topics for pool in topic.pools), Decimal(0))
    return _zipped(
        {
            "imsmanifest.xml": xml(_manifest(quiz, list(images.files))),
            f"{quiz}/assessment_meta.xml": xml(_meta(quiz, title, points)),
            f"{quiz}/{quiz}.xml": xml(assessment),
            **images.files,
        }
    )


def _ident(letter: str, *parts: str) -> str:
    """Canvas sorts feedback by the words in its identifier, and hexadecimal spells none of them."""
    return letter + sha256("\0".join(parts).encode("utf-8", "replace")).hexdigest()[:32]


class _Images:
    """The package's pictures. An SVG becomes a PNG where the typesetter is installed."""

    def __init__(self, pictures: Iterable[Picture]) -> None:
        self._pngs: dict[bytes, bytes] = {}
        drawings = [picture for picture in pictures if picture.media_type == "image/svg+xml"]
        if drawings and can_rasterise():
            from bayesspec.formats import typesetter

            self._pngs = typesetter.pngs(drawings, round(96 * _SHARPNESS))
        self.files: dict[str, bytes] = {}
        self._sources: dict[bytes, str] = {}
        self.widths: dict[str, int] = {}

    def source(self, picture: Picture) -> str:
        if (drawn := picture.content) not in self._sources:
            path = f"images/{file_name(picture)}"
            if png := self._pngs.get(drawn):
                path = path.removesuffix(".svg") + ".png"
                self.files[path] = png
                self.widths[f"{_FILES}/{path}"] = round(int.from_bytes(png[16:20]) / _SHARPNESS)
            else:
                self.files[path] = drawn
            self._sources[drawn] = f"{_FILES}/{path}"
        return self._sources[drawn]


class _CanvasWriter:
    def __init__(self, say: Phrases, images: _Images) -> None:
        self.say, self.images = say, images

    def html(self, blocks: Blocks) -> str:
        sources = []

        def placed(picture: Picture) -> str:
            sources.append(self.images.source(picture))
            return sources[-1]

        text = html(blocks, self.say, placed)
        for source in self.images.widths.keys() & sources:
            width = self.images.widths[source]
            text = text.replace(f'<img src="{source}"', f'<img src="{source}" width="{width}"')
        return text

    def material(self, blocks: Blocks) -> Element:
        return element("material", element("mattext", self.html(blocks), texttype="text/html"))

    def group(self, title: str, pool: Pool) -> Element:
        items = [self.item(item, pool.marks) for item in pool.items]
        selection = element(
            "selection",
            element("selection_number", "1"),
            element("selection_extension", element("points_per_item", pool.marks)),
        )
        return element(
            "section",
            element("selection_ordering", selection),
            *items,
            ident=_ident("g", *(item.attrib["ident"] for item in items)),
            title=name(f"{title} · {pool.title}"),
        )

    def item(self, item: Item, marks: str) -> Element:
        response, text = item.response, self.material(item.text)
        ident = _ident("i", item.name, *text.itertext())
        feedback = {"general_fb": item.solution}
        conditions = [_shows("general_fb", element("other"))]
        if isinstance(response, Numeric):
            labels = [_ident("a", ident, each) for each in response.spellings or [""]]
            box = element("render_fib", element("response_label", ident=labels[0]))
            if response.spellings:
                kind = "short_answer_question"
                conditions.append(_scores(*(_test("varequal", s) for s in response.spellings)))
            else:
                kind = "numerical_question"
                box.set("fibtype", "Decimal")
                conditions.append(_scores(_within(response)))
            asked = element("response_str", box, ident=_RESPONSE, rcardinality="Single")
            # Every number in a condition counts as right, so mistakes are only told of.
            if known := [block for _, blocks in response.mistakes for block in blocks]:
                feedback["general_incorrect_fb"] = known
                conditions.append(_shows("general_incorrect_fb", element("other")))
        else:
            kind = "multiple_choice_question"
            labels = [_ident("a", ident, str(n)) for n in range(len(response))]
            options = dict(zip(labels, response, strict=True))
            asked = self.options(options)
            feedback |= {f"{key}_fb": o.feedback for key, o in options.items() if o.feedback}
            conditions += _conditions(options)
        score = element("decvar", varname="SCORE", vartype="Decimal", minvalue="0", maxvalue="100")
        return element(
            "item",
            _metadata(
                question_type=kind,
                points_possible=marks,
                original_answer_ids=",".join(labels),
                assessment_question_identifierref=_ident("r", ident),
            ),
            element("presentation", text, asked),
            element("resprocessing", element("outcomes", score), *conditions),
            *(
                element("itemfeedback", element("flow_mat", self.material(blocks)), ident=key)
                for key, blocks in feedback.items()
            ),
            ident=ident,
            title=name(item.name),
        )

    def options(self, options: dict[str, Choice]) -> Element:
        labels = (
            element("response_label", self.material([Paragraph(option.text)]), ident=label)
            for label, option in options.items()
        )
        shown = element("render_choice", *labels)
        return element("response_lid", shown, ident=_RESPONSE, rcardinality="Single")


def _conditions(options: dict[str, Choice]) -> Iterator[Element]:
    for label, option in options.items():
        if option.feedback:
            yield _shows(f"{label}_fb", _test("varequal", label))
    yield from (_scores(_test("varequal", key)) for key, o in options.items() if o.is_right)


def _test(tag: str, value: str) -> Element:
    return element(tag, value, respident=_RESPONSE)


def _within(numeric: Numeric) -> Element:
    answer, margin = numeric.answer, numeric.margin
    bounds = _test("vargte", f"{answer - margin:f}"), _test("varlte", f"{answer + margin:f}")
    return element("or", _test("varequal", f"{answer:f}"), element("and", *bounds))


def _shows(feedback: str, test: Element) -> Element:
    shown = element("displayfeedback", feedbacktype="Response", linkrefid=feedback)
    return element("respcondition", element("conditionvar", test), shown, continue_="Yes")


def _scores(*tests: Element) -> Element:
    score = element("setvar", "100", action="Set", varname="SCORE")
    return element("respcondition", element("conditionvar", *tests), score, continue_="No")


def _metadata(**fields: str) -> Element:
    entries = (
        element("qtimetadatafield", element("fieldlabel", label), element("fieldentry", entry))
        for label, entry in fields.items()
    )
    return element("itemmetadata", element("qtimetadata", *entries))


def _meta(quiz: str, title: str, points: Decimal) -> Element:
    return element(
        "quiz",
        element("title", title),
        element("description"),
        element("shuffle_answers", "true"),
        element("quiz_type", "assignment"),
        element("points_possible", f"{points:f}"),
        identifier=quiz,
        xmlns="http://canvas.instructure.com/xsd/cccv1p0",
    )


def _manifest(quiz: str, images: list[str]) -> Element:
    def resource(path: str, kind: str, ident: str) -> Element:
        return element(
            "resource", element("file", href=path), identifier=ident, type=kind, href=path
        )

    meta = _ident("m", quiz)
    assessment = element(
        "resource",
        element("file", href=f"{quiz}/{quiz}.xml"),
        element("dependency", identifierref=meta),
        identifier=quiz,
        type="imsqti_xmlv1p2",
    )
    return element(
        "manifest",
        element("metadata", element("schema", "IMS Content"), element("schemaversion", "1.1.3")),
        element("organizations"),
        element(
            "resources",
            assessment,
            resource(f"{quiz}/assessment_meta.xml", _META, meta),
            *(resource(path, "webcontent", _ident("f", path)) for path in images),
        ),
        identifier=_ident("p", quiz),
        xmlns="http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1",
    )


def _zipped(files: dict[str, bytes]) -> bytes:
    """A ZIP archive with no date or system of its own, so that its bytes are repeatable."""
    with ZipFile(buffer := BytesIO(), "w") as archive:
        for path, content in files.items():
            member = ZipInfo(path)
            member.create_system, member.external_attr = 3, 0o644 << 16
            archive.writestr(member, content, ZIP_STORED if path.endswith(".png") else ZIP_DEFLATED)
    return buffer.getvalue()


def _advice() -> Message | None:
    return None if can_rasterise() else Message("command.svg-figures")


SITE = QuizSite(bank, MOST_PLACES, fitted, _advice)
