"""The least that a program on pydantic costs: its import, ten small models, one validation."""

from pydantic import create_model

models = [
    create_model(f"Model{number}", name=str, size=(int, 0), tags=(list[str], []))
    for number in range(10)
]
models[0].model_validate({"name": "floor"})
