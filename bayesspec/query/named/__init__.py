"""Measures whose arguments are no quantities, but name classes, actions or the nodes of a graph."""

from bayesspec.query.named.nodes import bind_separated
from bayesspec.query.named.options import bind_classes, bind_decide, bind_risk

# Each takes the binder, the call, its arguments, and those after its bar.
BINDERS = {
    **dict.fromkeys(["accuracy", "precision", "recall", "f1", "confusion"], bind_classes),
    "risk": bind_risk,
    "decide": bind_decide,
    "separated": bind_separated,
}
