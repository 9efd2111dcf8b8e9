"""The steps of a chain or a process in words."""

from bayesspec.handout.chance.narrator import ChanceNarrator

narrator = ChanceNarrator
