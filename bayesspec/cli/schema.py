"""`bayesspec schema`."""

import json
from argparse import Namespace
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from bayesspec.spec.schema import Spec
from bayesspec.spec.sheet import SheetSpec


class _ForToml(GenerateJsonSchema):
    """TOML has no null: a key that is optional is just left out."""

    def nullable_schema(self, schema: Any) -> dict[str, Any]:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: Any) -> dict[str, Any]:
        if schema.get("default") in (None, "", [], {}):
            return self.generate_inner(schema["schema"])
        return super().default_schema(schema)

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def run(arguments: Namespace) -> int:
    schema = (SheetSpec if arguments.sheet else Spec).model_json_schema(schema_generator=_ForToml)
    print(json.dumps({"$schema": _ForToml.schema_dialect, **schema}, indent=2))
    return 0
