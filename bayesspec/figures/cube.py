"""Three axes seen from an angle, as a still picture that a script can turn.

Each part carries its place in the cube, from −1 to 1, for the script to project again. An x or y
of ±2 means the near or the far wall, whichever that is from where the reader looks.
"""

import math
from collections.abc import Sequence

from bayesspec.figures.drawing.axes import Scale, ticks
from bayesspec.figures.drawing.canvas import Canvas, Point, polyline
from bayesspec.figures.drawing.palette import INK, LINE, MUTED, RULE, STAR, WASH, Series
from bayesspec.figures.drawing.text import SIZE, SMALL, measure, widest

_Place = tuple[float, ...]

_NEAR, _FAR = 2, -2
_UNIT = 92
_YAW, _PITCH, _MAX_PITCH = 0.62, 0.36, 0.6
_MAX_STEMS = 40

HINT = ' class="bs-hint" visibility="hidden"'
STYLE = (
    ".bs-turnable{cursor:grab;touch-action:pan-y;-webkit-user-select:none;user-select:none}"
    "@media screen{.bs-turnable .bs-hint{visibility:visible}}"
)
SCRIPT = (
    f"(() => {{\nconst UNIT = {_UNIT}, YAW = {_YAW}, PITCH = {_PITCH}, MAX_PITCH = {_MAX_PITCH};"
    """
const numbers = text => text.split(" ").map(Number);
function hideCollisions(svg) {
  const kept = [], frame = svg.getBoundingClientRect();
  for (const label of svg.querySelectorAll("[data-shift]")) {
    const a = label.getBoundingClientRect(), slack = a.height / 8;
    const hidden = a.left < frame.left || a.right > frame.right || kept.some(b =>
      a.left < b.right && b.left < a.right && a.top + slack < b.bottom && b.top + slack < a.bottom);
    label.setAttribute("visibility", hidden ? "hidden" : "visible");
    if (!hidden) kept.push(a);
  }
}
function show(svg, yaw, pitch) {
  const sin = Math.sin(yaw), cos = Math.cos(yaw), sx = sin < 0 ? -1 : 1, sy = cos < 0 ? -1 : 1;
  const project = text => {
    let [x, y, z] = numbers(text);
    if (Math.abs(x) === 2) x *= sx / 2;
    if (Math.abs(y) === 2) y *= sy / 2;
    const depth = x * sin + y * cos;
    return [UNIT * (x * cos - y * sin), UNIT * (depth * Math.sin(pitch) - z * Math.cos(pitch))];
  };
  for (const part of svg.querySelectorAll("[data-at],[data-through]")) {
    const {at, through, shift} = part.dataset;
    if (through) {
      part.setAttribute("d", "M" + through.split(",").map(project).join("L"));
    } else if (shift) {
      const [x, y] = project(at), [dx, dy] = numbers(shift);
      part.setAttribute("x", x + dx * sx * sy);
      part.setAttribute("y", y + dy);
    } else {
      part.setAttribute("transform", `translate(${project(at)})`);
    }
  }
  hideCollisions(svg);
}
function enliven(svg) {
  if (!svg.querySelector("[data-through]") || svg.classList.contains("bs-turnable")) return;
  let yaw = YAW, pitch = PITCH, last = null;
  const turn = (right, down) => {
    yaw -= right;
    pitch = Math.min(Math.max(pitch + down, 0), MAX_PITCH);
    show(svg, yaw, pitch);
  };
  svg.classList.add("bs-turnable");
  svg.setAttribute("tabindex", "0");
  svg.addEventListener("pointerdown", event => {
    if (event.button) return;
    last = event;
    svg.setPointerCapture(event.pointerId);
  });
  svg.addEventListener("pointermove", event => {
    if (!last) return;
    turn((event.clientX - last.clientX) / 120, (event.clientY - last.clientY) / 120);
    last = event;
  });
  svg.addEventListener("lostpointercapture", () => { last = null; });
  svg.addEventListener("keydown", event => {
    const step = {
      ArrowLeft: [-0.1, 0], ArrowRight: [0.1, 0], ArrowUp: [0, -0.06], ArrowDown: [0, 0.06],
      Home: [yaw - YAW, PITCH - pitch],
    }[event.key];
    if (!step || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    turn(...step);
  });
}
const start = () => document.querySelectorAll("svg.bs-figure").forEach(enliven);
if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
else start();
})();
"""
)


def draw_cube(
    canvas: Canvas,
    names: Sequence[str],
    scales: Sequence[Scale],
    marks: Sequence[tuple[_Place, Series]],
    query: _Place | None,
) -> None:
    def place(point: _Place) -> _Place:
        x, y, z = (2 * scale.share(value) - 1 for scale, value in zip(scales, point, strict=True))
        return x, -y, z  # y grows away from the reader, which makes the axes right-handed

    _draw_frame(canvas, names, scales)
    placed = sorted(((place(point), series) for point, series in marks), key=lambda m: _depth(m[0]))
    if len(placed) <= _MAX_STEMS:
        for (x, y, z), series in placed:
            _stroke(canvas, [(x, y, z), (x, y, -1)], series.colour, 0.5)
    if query:
        x, y, z = place(query)
        _stroke(canvas, [(x, y, z), (x, y, -1)], INK, 1, dash="4 3")
        _stroke(canvas, [(x, _NEAR, -1), (x, y, -1), (_NEAR, y, -1)], INK, 0.7, dash="2 3")
        placed.append(((x, y, z), STAR))
    for at, series in placed:
        canvas.marker(*_project(at), series, f' data-at="{_spell(at)}"')


def _spell(place: _Place) -> str:
    return " ".join(f"{round(value, 3):zg}" for value in place)


def _depth(place: _Place) -> float:
    return round(place[0] * math.sin(_YAW) + place[1] * math.cos(_YAW), 9)


def _project(place: _Place) -> Point:
    x, y, z = (max(-1, min(value, 1)) for value in place)
    down = _depth((x, y)) * math.sin(_PITCH) - z * math.cos(_PITCH)
    return _UNIT * (x * math.cos(_YAW) - y * math.sin(_YAW)), _UNIT * down


def _stroke(
    canvas: Canvas,
    places: Sequence[_Place],
    colour: str,
    weight: float,
    fill: str = "none",
    dash: str = "",
) -> None:
    through = f' data-through="{",".join(map(_spell, places))}"'
    canvas.path(
        polyline([_project(place) for place in places]), colour, weight, fill, dash, through
    )


def _label(canvas: Canvas, at: _Place, shift: Point, text: str, size: float, colour: str) -> None:
    x, y = _project(at)
    if canvas.is_free(x + shift[0], y + shift[1], measure(text, size) + 2, size * 1.2):
        data = f' data-at="{_spell(at)}" data-shift="{shift[0]:z.1f} {shift[1] + size * 0.35:z.1f}"'
        canvas.text(x + shift[0], y + shift[1], text, size=size, colour=colour, extra=data)


def _rule(axis: int, share: float) -> list[_Place]:
    """The line of one value across the floor and walls, starting from where its tick is written."""
    t = 2 * share - 1
    if axis == 0:
        return [(t, _NEAR, -1), (t, _FAR, -1), (t, _FAR, 1)]
    if axis == 1:
        return [(_NEAR, -t, -1), (_FAR, -t, -1), (_FAR, -t, 1)]
    return [(_FAR, _NEAR, t), (_FAR, _FAR, t), (_NEAR, _FAR, t)]


def _draw_frame(canvas: Canvas, names: Sequence[str], scales: Sequence[Scale]) -> None:
    _stroke(
        canvas, [(-1, -1, -1), (1, -1, -1), (1, 1, -1), (-1, 1, -1), (-1, -1, -1)], RULE, 1, WASH
    )
    found = [ticks(scale.low, scale.high, 5, far=scale.far) for scale in scales]
    room = [widest((text for _, text in own.marks), SMALL) for own in found]
    for axis, side in enumerate((-1.0, 1.0)):
        title = found[axis].title(names[axis], 150)
        shift = side * (min(room[axis], 40) / 2 + measure(title) / 2), 38
        _label(canvas, _rule(axis, 0.5)[0], shift, title, SIZE, INK)
    _label(canvas, (_FAR, _NEAR, 1), (-14, -20), found[2].title(names[2], 150), SIZE, INK)
    for axis, (side, down) in enumerate(((-0.7, 12), (1, 9), (-1, 0))):
        scale = scales[axis]
        for share in (0.0, 1.0):
            _stroke(canvas, _rule(axis, share), RULE, 1)
        if scale.far is not None:
            for share in (scale.break_share() - 0.01, scale.break_share() + 0.01):
                _stroke(canvas, _rule(axis, share), LINE, 0.8, dash="2 2")
        for value, text in found[axis].marks:
            rule = _rule(axis, scale.share(value))
            _stroke(canvas, rule, RULE, 0.7)
            _label(
                canvas, rule[0], (side * (measure(text, SMALL) / 2 + 6), down), text, SMALL, MUTED
            )
    edges = [(_FAR, _NEAR, 1), (_FAR, _NEAR, -1), (_NEAR, _NEAR, -1), (_NEAR, _FAR, -1)]
    _stroke(canvas, edges, MUTED, 1.1)
    # Room for the cube however it is turned.
    side_room = _UNIT * math.sqrt(2) + max(*room, 30) + 10
    height = _UNIT * (math.sqrt(2) * math.sin(_MAX_PITCH) + math.cos(_MAX_PITCH))
    canvas.cover(-side_room, -height - 6, side_room, height + 22)
