// The look of a PDF handout. pdf.py writes calls to these functions.

#let chinese-serif = ("Source Han Serif SC", "Noto Serif CJK SC", "Noto Serif SC", "Songti SC", "SimSun")
#let chinese-sans = ("Source Han Sans SC", "Noto Sans CJK SC", "Noto Sans SC", "PingFang SC", "Microsoft YaHei", "SimHei")
#let sans = ("Noto Sans", "Arial", "Helvetica", "DejaVu Sans", ..chinese-sans)
#let accent = rgb("#17548c")
#let warning = rgb("#9a4a00")
#let wash = rgb("#edf4fb")
#let faint = rgb("#5a626d")
#let rule = rgb("#c5cbd3")

#let aligned = $&$.body
#let nothing = math.class("normal", sym.zws)
#let formula(body) = math.equation(body)
#let large-formula(body) = {
  show math.equation: set text(top-edge: "bounds", bottom-edge: "bounds")
  math.equation(math.display(body))
}
#let words(body) = math.class("normal", text(body))
#let heavy(body) = words(text(font: ("New Computer Modern", ..chinese-sans), weight: 700, body))
#let given = math.class("relation", symbol("|"))
#let cells(sides, ..rows) = math.mat(
  delim: none, align: sides, column-gap: 0.8em, row-gap: 0.4em, ..rows.pos().map(row => row.map(math.inline)),
)

// Chinese has no italics: emphasis is a dot under each character.
#let stressed(body) = {
  show regex("\p{Han}"): c => box({ text(style: "normal", c); place(bottom + center, dy: 0.42em, circle(radius: 0.07em, fill: black)) })
  emph(body)
}

// A very long word may break anywhere.
#let wrapping(body) = {
  show regex("[!-~]{30,}"): word => word.text.clusters().map(box).join()
  body
}

// Widths are estimated beforehand; whatever is still too wide is scaled, never cut off.
#let fit(estimate, body) = layout(room => {
  let needed = if estimate.to-absolute() < room.width { 0pt } else { measure(body).width }
  if needed > room.width { scale(room.width / needed * 100%, reflow: true, box(width: needed, body)) } else { body }
})

#let equation(estimate, body) = block(inset: (left: 1.6em), above: 0.7em, below: 0.7em, fit(estimate, math.equation(block: true, body)))

// On one page, unless it is so long that this would leave most of a page empty.
#let together(splits, body, ..style) = if splits == auto {
  layout(room => together(measure(body, width: room.width).height > 7cm, body, ..style))
} else {
  block(width: 100%, breakable: splits, ..style, body)
}

#let panel(colour, fill, splits, body) = together(splits, body, fill: fill, stroke: (left: 2pt + colour), inset: (x: 0.8em, y: 0.55em))
#let roles = (
  step: together,
  answer: panel.with(accent, wash),
  mistake: panel.with(warning, rgb("#fdf5ea")),
  note: panel.with(rule, none),
  quote: panel.with(rule, none),
)
#let section(role, splits, body) = block(above: 0.8em, below: 0.8em, roles.at(role)(splits, body))
// An answer never opens a page without the step that leads to it.
#let leading(body) = block(sticky: true, width: 100%, above: 0.8em, below: 0.8em, body)
#let run-in(role, title) = text(fill: (answer: accent, mistake: warning).at(role, default: black), strong(title))

#let headed(role, level, title, aside, exam) = block(
  sticky: true, width: 100%, above: if role == "problem" { if exam { 2.2em } else { 1.7em } } else { 1.1em }, below: if exam { 0.9em } else { 0.65em },
  ..if role == "question" { (stroke: (top: 0.5pt + rule), inset: (top: 0.65em)) },
  grid(
    columns: (1fr, auto), column-gutter: 1em,
    {
      show heading: set text(size: if role == "problem" { if exam { 11.5pt } else { 12.5pt } } else { 10.5pt }, fill: if role == "problem" { black } else { accent })
      heading(level: level, title)
    },
    layout(room => box(width: calc.min(measure(aside).width, 5cm), text(size: 0.9em, fill: if exam { black } else { faint }, aside))),
  ),
)
#let margin = 2.6em
#let item(number, marks, splits, body) = together(splits, context grid(
  columns: (calc.max(margin.to-absolute(), measure(strong(number)).width + 6pt), 1fr, auto),
  strong(number), body, pad(left: 1em, text(size: 0.9em, marks)),
))
#let across(..options) = block(above: 1.2em, grid(columns: (1fr,) * options.pos().len(), align: horizon, ..options))
#let boxes(columns, cells) = block(above: 1.6em, width: 100%, align(center, table(
  columns: (auto,) + (calc.min(16mm, 140mm / (columns - 1)),) * (columns - 1), rows: 7.5mm, align: center + horizon,
  stroke: 0.5pt, inset: (x: 0.8em), ..cells,
)))

#let caption(body) = if body != [] { align(center, text(size: 0.88em, fill: faint, body)) }
#let drawing(name, width, words) = block(breakable: false, width: 100%, above: 0.9em, below: 0.9em, {
  layout(room => align(center, text(font: sans, image(name, width: calc.min(width, room.width), alt: words))))
  v(-0.4em)
  caption([#words])
})
#let picture(name, words, widest: 13cm) = context {
  let natural = measure(image(name))
  box(image(name, alt: words, width: natural.width * calc.min(1, widest / natural.width, 18cm / natural.height)))
}

#let tabulate(title, size, columns, sides, marked, splits, header, rows, footer) = block(above: 0.8em, below: 0.8em, together(splits, {
  set align(center)
  block(sticky: true, below: 0.7em, caption(title))
  set text(size: size)
  set par(justify: false)
  table(
    columns: columns, align: sides.map(side => side + horizon), stroke: none, inset: (x: 0.6em, y: 0.38em),
    fill: (_, y) => if y in marked { wash },
    table.hline(stroke: 0.9pt),
    ..if header != () { (table.header(..header.map(title => { show math.equation: set text(weight: 400); text(weight: 700, title) }), table.hline(stroke: 0.5pt)),) },
    ..rows,
    ..if footer != () { (table.hline(stroke: 0.5pt + rule), ..footer) },
    table.hline(stroke: 0.9pt),
  )
}))

#let blank(words, value) = grid(
  columns: (auto, 1fr), column-gutter: 0.4em, align: bottom, words,
  box(width: 100%, stroke: (bottom: 0.5pt), outset: (bottom: 3pt), align(center, value)),
)
#let blanks(..fields) = block(above: 2.4em, below: 2em, grid(
  columns: (1fr,) * if fields.pos().len() == 4 { 2 } else { calc.min(3, fields.pos().len()) },
  column-gutter: 1.6em, row-gutter: 2em, align: bottom, ..fields.pos().map(field => blank(..field)),
))
// It is never split, so no page holds ruled lines alone.
#let writing(lines, words, exam) = block(breakable: false, above: 0.3em, below: 1.8em, inset: (left: if exam { margin } else { 0em }), {
  for _ in range(lines) { block(width: 100%, height: 8mm, spacing: 0pt, stroke: (bottom: 0.4pt + rule)) }
  if words != "" { v(5mm); block(above: 0pt, width: 100%, align(right, box(width: 7cm, blank(words, "")))) }
})

#let two-sided(paper, handouts) = {
  set page(paper: paper)
  for each in handouts { counter(page).update(1); each; pagebreak(weak: true, to: "odd") }
}

#let handout(number, about, page-label, body) = {
  let (title, subtitle, colophon, running, language, exam) = about
  let latin = if language == "zh" { (name: "New Computer Modern", covers: "latin-in-cjk") } else { "New Computer Modern" }
  let end = label("end" + str(number))
  set document(title: title, date: none)
  set text(font: (latin, ..chinese-serif), size: if exam { 10.5pt } else { 10pt }, lang: language, region: if language == "zh" { "cn" })
  set par(leading: if language == "zh" { 0.75em } else { 0.6em }, spacing: 0.8em)
  set page(
    paper: about.paper, margin: (x: 20mm, top: 17mm, bottom: 19mm),
    header: if running != "" { context if counter(page).get().first() > 1 { align(right, text(size: 8.5pt, running)) } },
    footer: context caption(page-label(counter(page).display(), str(counter(page).at(end).first()))),
  )
  show math.equation: set text(font: ("New Computer Modern Math", ..chinese-serif))
  show math.equation.where(block: true): set align(left)
  show math.equation.where(block: true): set block(breakable: true)
  show math.equation.where(block: true): set par(leading: 0.6em)
  show selector.or(heading, strong): set text(font: (latin, ..chinese-sans))
  show heading: set text(size: 10pt)
  show heading: set block(above: 1.2em, below: 0.7em)
  show link: set text(fill: accent)
  show raw: set text(font: ("DejaVu Sans Mono", ..chinese-sans))
  show raw: wrapping
  show raw.where(block: true): block.with(width: 100%, fill: luma(246), inset: 0.8em)
  set list(indent: 0.6em, spacing: 0.9em)
  set enum(indent: 0.6em, spacing: 0.9em)
  block(width: 100%, stroke: (bottom: if exam { 0.6pt } else { 1.2pt + accent }), inset: (bottom: 0.7em), below: 1em, {
    set align(if exam { center } else { left })
    if about.heading != "" { block(below: 1.1em, text(size: 12pt, about.heading)) }
    text(size: 16pt, strong(title))
    if subtitle != "" { block(above: if exam { 1.1em } else { 0.7em }, text(fill: if exam { black } else { faint }, subtitle)) }
  })
  body
  if colophon != "" {
    block(width: 100%, above: 1.2em, stroke: (top: 0.5pt + rule), inset: (top: 0.7em), text(size: 0.8em, fill: faint, colophon))
  }
  [#metadata(none)#end]
}
