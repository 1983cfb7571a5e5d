"""The routes, and their OpenAPI description."""

import asyncio
import hmac
from collections.abc import Mapping
from typing import Any, Literal

from fastapi import FastAPI, Request, Response
from pydantic import BaseModel, Field
from pydantic.json_schema import JsonSchemaMode, models_json_schema
from pydantic_core import to_json
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from ... import __version__
from ...inference.explanation import Explanation
from .batching import Batcher, Job
from .bodies import BODY_SECONDS, MAX_BODY_BYTES, MAX_TEXTS, ClassifyBody, ClassifyParameters, ExplainBody, read_body
from .refusals import RefusalError

_SCHEMA_ADDRESS = "#/components/schemas/{model}"
_REFUSALS = {
    400: "The body is not JSON in UTF-8.",
    401: "The server has a token, and the request lacks it.",
    408: f"The body took over {BODY_SECONDS} seconds to arrive.",
    413: f"The body has over {MAX_BODY_BYTES:,} bytes, or over {MAX_TEXTS:,} texts.",
    422: "A field is missing, unknown or wrong.",
    500: "The model failed on this request.",
    503: "The queue is full. Retry-After says when to try again.",
}


class ScoredClass(BaseModel):
    """A class and its probability. Both are null for a text that is blank or over the limit."""

    label: str | None
    score: float | None


class Health(BaseModel):
    """The model is ready."""

    status: Literal["ok"]


class Refusal(BaseModel):
    """Why a request was not served."""

    error: str = Field(examples=["inputs[2]: Input should be a valid string."])


class _App(FastAPI):
    """The routes read their own bodies, after the token and within the limits, so FastAPI must be told of both."""

    def openapi(self) -> dict[str, Any]:
        description = super().openapi()
        bodies: list[tuple[type[BaseModel], JsonSchemaMode]] = [
            (ExplainBody, "validation"),
            (ClassifyBody, "validation"),
        ]
        _, schemas = models_json_schema(bodies, ref_template=_SCHEMA_ADDRESS)
        description["components"]["schemas"].update(schemas["$defs"])
        description["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        return description


def _operation(body: type[BaseModel], token: str | None) -> dict[str, object]:
    schema = {"$ref": _SCHEMA_ADDRESS.format(model=body.__name__)}
    return {
        "requestBody": {"required": True, "content": {"application/json": {"schema": schema}}},
        "security": [] if token is None else [{"token": []}],
    }


def build_app(batcher: Batcher, token: str | None = None) -> FastAPI:
    """The application. With a token, the two POST routes ask for it."""
    app = _App(
        title="sentitrace",
        summary="The sentiment of a text, and the reasons.",
        version=__version__,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={RefusalError: _refuse, HTTPException: _refuse_route, ClientDisconnect: _drop},
    )
    refusals: dict[int | str, dict[str, object]] = {
        status: {"model": Refusal, "description": meaning} for status, meaning in _REFUSALS.items()
    }

    @app.post(
        "/explain", response_model=list[Explanation], responses=refusals, openapi_extra=_operation(ExplainBody, token)
    )
    async def explain(request: Request) -> Response:
        """Each text's whole result, in order. It is a list even for one text."""
        _check_token(request.headers, token)
        body = await read_body(request, ExplainBody)
        aspects = body.parameters.aspects if body.parameters else None
        results = await _answer(request, batcher, Job(body.texts, aspects or [], _as_json))
        return Response(results, media_type="application/json")

    @app.post(
        "/", response_model=list[list[ScoredClass]], responses=refusals, openapi_extra=_operation(ClassifyBody, token)
    )
    async def classify(request: Request) -> Response:
        """The Hub's text-classification task: for each text, a list of its classes, the most probable first."""
        _check_token(request.headers, token)
        body = await read_body(request, ClassifyBody)
        parameters = body.parameters or ClassifyParameters()

        def write(result: Explanation) -> bytes:
            return _as_json(_ranked_classes(result, parameters.top_k))

        results = await _answer(request, batcher, Job(body.texts, [], write))
        if isinstance(body.inputs, list) and _is_inference_client(request.headers):
            results = b"[%b]" % results
        return Response(results, media_type="application/json")

    @app.get("/health")
    async def health() -> Health:
        """The server listens only once the model is ready. This needs no token."""
        return Health(status="ok")

    return app


def _ranked_classes(result: Explanation, count: int | None) -> list[ScoredClass]:
    """A regression has only its value, and a blank text has nothing."""
    probabilities = result.probabilities
    if not probabilities:
        return [ScoredClass(label=result.label, score=result.score)]
    ranked = sorted(probabilities, key=probabilities.__getitem__, reverse=True)
    return [ScoredClass(label=label, score=probabilities[label]) for label in ranked[:count]]


def _is_inference_client(headers: Mapping[str, str]) -> bool:
    """`InferenceClient` returns only an answer's first item. Given a list, it would drop every text but the first."""
    return "hf_hub/" in headers.get("User-Agent", "")


def _as_json(value: object) -> bytes:
    """For an explanation, this is `to_dict` as JSON, without the time that building the dicts would take."""
    return to_json(value, inf_nan_mode="null")


def _check_token(headers: Mapping[str, str], token: str | None) -> None:
    if token is None:
        return
    scheme, _, given = headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not hmac.compare_digest(given.strip().encode(), token.encode()):
        message = "The token is missing or wrong. Send it in the header 'Authorization: Bearer TOKEN'."
        raise RefusalError(401, message, {"WWW-Authenticate": "Bearer"}, is_early=True)


async def _answer(request: Request, batcher: Batcher, job: Job) -> bytes:
    """Run a job, unless its client leaves first."""
    answering = asyncio.create_task(batcher.answer(job))
    # Once the body has been read, the only message left to receive is the disconnection.
    leaving = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([answering, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not answering.done():
            raise ClientDisconnect
        return answering.result()
    except asyncio.CancelledError:
        # Only a second Ctrl-C does this. Uvicorn would print a traceback for each open request.
        raise RefusalError(503, "The server was stopped before it could answer.") from None
    finally:
        answering.cancel()
        leaving.cancel()


async def _refuse(_: Request, refusal: RefusalError) -> Response:
    return refusal.response()


async def _refuse_route(_: Request, error: HTTPException) -> Response:
    message = f"{error.detail}. The routes are POST /explain, POST /, GET /health and GET /docs."
    return RefusalError(error.status_code, message, error.headers, is_early=True).response()


async def _drop(*_: object) -> Response:
    """Nobody is left to read this."""
    return Response(status_code=400)
