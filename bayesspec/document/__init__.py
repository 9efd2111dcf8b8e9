"""A handout's content as a tree, and an author's Markdown and TeX read into it."""

from typing import Literal, get_args

Edition = Literal["solution", "student", "key", "practice"]
EDITIONS: tuple[Edition, ...] = get_args(Edition)
Extent = Literal["full", "brief"]
EXTENTS: tuple[Extent, ...] = get_args(Extent)
