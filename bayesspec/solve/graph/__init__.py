"""A network's arrows, with no numbers: d-separation."""
