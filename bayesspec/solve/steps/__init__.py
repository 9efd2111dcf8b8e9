"""The working of a solution as data, and the derivations that all models share."""
