"""Answers that say in one line why a request was not carried out."""

import logging
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from tensorloc.runtime.errors import InputError

REFUSALS = (HTTPException, InputError, RequestValidationError, ClientDisconnect, OperationalError)


async def refusal(request: Request, error: Exception) -> Response:
    status, cause, headers = 422, str(error), None
    if isinstance(error, HTTPException):
        status, cause, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, RequestValidationError):
        cause = _fault(error.errors()[0])
    elif isinstance(error, OperationalError):  # a full disk, say
        logging.getLogger(__name__).error("The database failed: %s", error.orig)
        status, cause = 503, f"the server's database failed: {error.orig}"
    # JSON can spell half a surrogate pair, which UTF-8 cannot.
    return JSONResponse({"detail": cause.encode(errors="replace").decode()}, status, headers)


def _fault(fault: dict[str, Any]) -> str:
    if fault["type"] == "json_invalid":
        return f"the body is not JSON: {fault['ctx']['error']}"
    if isinstance(fault.get("input"), bytes) and tuple(fault["loc"]) == ("body",):
        return "send JSON with Content-Type: application/json"
    where = ".".join(str(part)[:40] for part in fault["loc"] if part not in ("body", "path")) or "the body"
    return " ".join(f"{where}: {fault['msg'].removeprefix('Value error, ')}".split())
