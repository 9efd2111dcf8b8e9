"""What a key of a spec or a sheet may hold, and the base of their sections."""

from decimal import Decimal
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, GetPydanticSchema, TypeAdapter
from pydantic_core import core_schema

from bayesspec.language import LANGUAGES

RawNumber = int | Decimal | str
RawLabel = str | bool | int | Decimal


def _one_of(wanted: str, json_types: list[str], *types: type) -> GetPydanticSchema:
    """A plain check of type, with the one message `wanted` where a union would give several."""
    schema = core_schema.union_schema(
        [
            core_schema.int_schema(strict=True)
            if kind is int
            else core_schema.is_instance_schema(kind)
            for kind in types
        ],
        mode="left_to_right",
        custom_error_type="kind",
        custom_error_message=wanted,
    )
    return GetPydanticSchema(lambda *_: schema, lambda *_: {"type": json_types})


Numeric = Annotated[RawNumber, _one_of("keys.numeric", ["number", "string"], Decimal, str, int)]
Cell = Annotated[
    RawLabel, _one_of("keys.cell", ["string", "number", "boolean"], str, Decimal, bool, int)
]
# Tables nest as deeply as they have parents, so `spec.rows` checks what is inside these.
Rows = Annotated[Any, _one_of("keys.rows", ["number", "string", "object"], dict, Decimal, str, int)]
Contents = Annotated[Any, _one_of("keys.contents", ["array", "string", "object"], list, str, dict)]
LanguageCode = Annotated[
    str, GetPydanticSchema(lambda *_: core_schema.literal_schema(list(LANGUAGES)))
]
Names = Annotated[str | list[Any], _one_of("keys.names", ["string", "array"], str, list)]
Givens = Annotated[bool | list[Any], _one_of("keys.givens", ["boolean", "array"], bool, list)]
Prior = Annotated[str | dict[str, Any], _one_of("keys.prior", ["string", "object"], str, dict)]
Start = Annotated[
    Any,
    _one_of("keys.start", ["string", "number", "boolean", "object"], str, Decimal, bool, int, dict),
]
MethodName = Annotated[
    str | dict[str, Any], _one_of("methods.wanted", ["string", "object"], str, dict)
]
NumberOrM = Annotated[
    Any, _one_of("data.smoothing-wanted", ["number", "string", "object"], dict, Decimal, str, int)
]
Answer = Annotated[
    Any,
    _one_of(
        "keys.answer",
        ["number", "string", "boolean", "array", "object"],
        *(Decimal, str, bool, int, list, dict),
    ),
]


class SpecSection(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        """Within another section, this one's validator is built only once a file has it."""
        if handler.field_name:
            return core_schema.no_info_plain_validator_function(cls.model_validate)
        return handler(source)

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: Any, handler: Any) -> Any:
        is_unbuilt = schema["type"] == "function-plain"
        return handler(TypeAdapter(cls).core_schema if is_unbuilt else schema)


def or_just(key: str, *json_types: str) -> GetPydanticSchema:
    """A section that may be written as the value of this one key."""

    def core(source: Any, handler: Any) -> core_schema.CoreSchema:
        return core_schema.no_info_before_validator_function(
            lambda raw: raw if isinstance(raw, dict) else {key: raw}, handler(source)
        )

    return GetPydanticSchema(
        core, lambda schema, handler: {"anyOf": [{"type": list(json_types)}, handler(schema)]}
    )


def as_list(names: str | list[Any]) -> list[str]:
    return [names] if isinstance(names, str) else list(map(str, names))
