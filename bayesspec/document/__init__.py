"""A handout's content as a tree, and an author's Markdown and TeX read into it."""
