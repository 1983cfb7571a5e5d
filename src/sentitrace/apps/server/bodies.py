"""What a request's body may hold, and how it is read and checked."""

import asyncio
import json
from typing import Annotated, Literal, NoReturn, TypeVar

from fastapi import Request
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError
from starlette.requests import ClientDisconnect

from ...tokenization_tree.texts import Passage, as_passage
from .refusals import RefusalError

MAX_BODY_BYTES = 2 * 2**20
MAX_TEXTS = 1000
BODY_SECONDS = 30
_LONGEST_ECHO = 40
_SHAPE = 'Send a JSON object, such as {"inputs": "A text."}.'


def _whole_characters(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise ValueError(f"Character {error.start} is a lone surrogate, which is half of a character") from None
    return text


_Text = Annotated[str, AfterValidator(_whole_characters)]
_TEXT = TypeAdapter(_Text)


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


class Pair(_Strict):
    """For a model of pairs: a text, and the second text in whose light it is read."""

    text: _Text
    text_pair: _Text


def _text_or_pair(value: object) -> str | Pair:
    """Checks only the kind that arrived. A union would report a fault for each kind that it might have been."""
    if isinstance(value, dict):
        return Pair.model_validate(value)
    return _TEXT.validate_python(value, strict=True)


_Input = Annotated[str | Pair, BeforeValidator(_text_or_pair)]
_INPUTS = TypeAdapter(list[_Input])


def _one_or_many(inputs: object) -> str | Pair | list[str | Pair]:
    if isinstance(inputs, str | dict):
        return _text_or_pair(inputs)
    if not isinstance(inputs, list):
        raise ValueError("Input should be a string, or a list of strings")
    if len(inputs) > MAX_TEXTS:
        raise RefusalError(413, f"There are {len(inputs):,} texts; the limit is {MAX_TEXTS:,} a request.")
    return _INPUTS.validate_python(inputs, strict=True)


class ExplainParameters(_Strict):
    """The options of /explain."""

    aspects: Annotated[list[_Text], Field(fail_fast=True)] | None = Field(
        default=None,
        description="Terms to find, each with the sentiment of what is said about it. Only /explain shows them.",
    )


class ClassifyParameters(ExplainParameters):
    """The options of the Hub's text-classification task."""

    top_k: int | None = Field(
        default=None, ge=1, description="How many classes to give for each text. By default, all."
    )
    function_to_apply: Literal["softmax"] | None = Field(
        default=None, description="The scores are always probabilities."
    )


class _Inputs(_Strict):
    inputs: Annotated[
        str | Pair | Annotated[list[str | Pair], Field(max_length=MAX_TEXTS)],
        BeforeValidator(_one_or_many),
        Field(description="A text or a pair, or a list of them."),
    ]

    @property
    def texts(self) -> list[Passage]:
        listed = self.inputs if isinstance(self.inputs, list) else [self.inputs]
        return [as_passage(item.model_dump() if isinstance(item, Pair) else item) for item in listed]


class ExplainBody(_Inputs):
    """Texts to explain."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"inputs": ["Great sound, but the battery is poor."], "parameters": {"aspects": ["battery"]}}]
        }
    )
    parameters: ExplainParameters | None = None


class ClassifyBody(_Inputs):
    """Texts to classify."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"inputs": "Great sound.", "parameters": {"top_k": 2}}]})
    parameters: ClassifyParameters | None = None


_Body = TypeVar("_Body", bound=BaseModel)


async def read_body(request: Request, shape: type[_Body]) -> _Body:
    """The body, read as JSON whatever its content type says: `curl -d` calls everything a form."""
    try:
        async with asyncio.timeout(BODY_SECONDS):
            content = await _receive(request)
    except TimeoutError:
        message = f"The body did not arrive in {BODY_SECONDS} seconds."
        raise RefusalError(408, message, {"Connection": "close"}) from None
    try:
        return shape.model_validate(_parse(content))
    except ValidationError as error:
        raise RefusalError(422, _first_fault(error)) from None


async def _receive(request: Request) -> bytearray:
    too_large = f"The body is over the limit of {MAX_BODY_BYTES:,} bytes. Send the texts in several requests."
    if int(request.headers.get("Content-Length", 0)) > MAX_BODY_BYTES:
        raise RefusalError(413, too_large, is_early=True)
    content = bytearray()
    has_more = True
    while has_more:
        message = await request.receive()
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        content += message.get("body", b"")
        has_more = message.get("more_body", False)
        if len(content) > MAX_BODY_BYTES:
            raise RefusalError(413, too_large, is_early=has_more)
    return content


def _refuse_constant(name: str) -> NoReturn:
    raise RefusalError(400, f'The body is not JSON, which has no {name}. Send "" for a missing text.')


def _parse(content: bytearray) -> object:
    try:
        parsed = json.loads(content.decode("utf-8-sig"), parse_constant=_refuse_constant)
    except UnicodeDecodeError as error:
        raise RefusalError(400, f"The body is not UTF-8: {error.reason} at byte {error.start:,}.") from None
    except json.JSONDecodeError as error:
        raise RefusalError(400, f"The body is not JSON. {error}. {_SHAPE}") from None
    except RecursionError:
        raise RefusalError(400, f"The body's JSON is nested too deeply. {_SHAPE}") from None
    except ValueError:
        raise RefusalError(400, "The body's JSON has a number with too many digits.") from None
    if not isinstance(parsed, dict):
        raise RefusalError(422, f"The body is not an object. {_SHAPE}")
    return parsed


def _first_fault(error: ValidationError) -> str:
    """Where the first fault is, and what. It repeats no value, and only the start of a name."""
    fault = error.errors(include_url=False, include_input=False)[0]
    steps = [f"[{step}]" if isinstance(step, int) else f".{step[:_LONGEST_ECHO]}" for step in fault["loc"]]
    place = "".join(steps).removeprefix(".") or "A name in the body"
    messages = {
        "missing": f"It is missing. {_SHAPE}",
        "extra_forbidden": "This route has no such field. /docs lists those that it has.",
        "model_type": "Input should be an object.",
    }
    if fault["type"] == "missing" and len(steps) > 1:
        return f'{place}: It is missing. A pair is {{"text": ..., "text_pair": ...}}.'
    message = messages.get(fault["type"], f"{fault['msg'].removeprefix('Value error, ')}.")
    return f"{place}: {message}"
