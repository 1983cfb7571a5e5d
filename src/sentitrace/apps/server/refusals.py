"""The answer to a request that cannot be served."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress

from fastapi.responses import JSONResponse
from starlette.types import Receive, Scope, Send

_LINGER_SECONDS = 5


class RefusalError(Exception):
    """Ends a request with a status, and a message for its sender. `is_early` says that more of its body is to come."""

    def __init__(
        self, status: int, message: str, headers: Mapping[str, str] | None = None, *, is_early: bool = False
    ) -> None:
        super().__init__(message)
        self.status = status
        self.headers = headers
        self.is_early = is_early

    def response(self) -> JSONResponse:
        """The status, with the message under "error", as the Hub's servers put it."""
        kind = _EarlyResponse if self.is_early else JSONResponse
        return kind({"error": str(self)}, self.status, self.headers)


class _EarlyResponse(JSONResponse):
    """Answers at once, and then discards the rest of the body for a while.

    Many clients read nothing until they have sent everything. If the connection closed first, they would see a reset
    in place of the answer.
    """

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": self.status_code, "headers": self.raw_headers})
        await send({"type": "http.response.body", "body": self.body, "more_body": True})
        with suppress(TimeoutError):
            async with asyncio.timeout(_LINGER_SECONDS):
                while (await receive()).get("more_body"):
                    pass
        await send({"type": "http.response.body"})
