"""What a request must pass before any of its body is read: its token's role and site, and its size."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import HTTPException, Request, Response
from fastapi.routing import APIRoute
from starlette.types import Message, Receive

from tensorloc.server.keyring import Holder

Handler = Callable[[Request], Coroutine[Any, Any, Response]]

RANKS = {"read": 0, "survey": 1, "admin": 2}
SMALL_BODY = 256_000


def needs(role: str, most_bytes: int = SMALL_BODY) -> dict[str, Any]:
    """A route's `openapi_extra`, so that the specification states the very rules that are enforced."""
    return {"x-role": role, "x-most-bytes": most_bytes, "security": [{"token": []}]}


class GuardedRoute(APIRoute):
    """A route that states no needs is the admin's. A dependency would run only once the body is in."""

    def __init__(self, *arguments: Any, openapi_extra: dict[str, Any] | None = None, **options: Any) -> None:
        super().__init__(*arguments, openapi_extra=needs("admin") | (openapi_extra or {}), **options)

    def get_route_handler(self) -> Handler:
        assert self.openapi_extra
        return guarded(super().get_route_handler(), self.openapi_extra)


def guarded(handler: Handler, rules: dict[str, Any]) -> Handler:
    """The handler behind the rules that `needs` gave. It finds the token's holder in `request.user`."""
    role, most_bytes = rules["x-role"], rules["x-most-bytes"]

    async def checking(request: Request) -> Response:
        scope = request.scope
        headers = dict(scope["headers"])
        scope["user"] = _admitted(request, headers.get(b"authorization", b""), role)
        if int(headers.get(b"content-length", 0)) > most_bytes:
            raise _too_large(most_bytes)
        if b"transfer-encoding" in headers:
            request = Request(scope, _counted(request.receive, most_bytes))
        return await handler(request)

    return checking


def _admitted(request: Request, authorization: bytes, role: str) -> Holder:
    scheme, _, secret = authorization.decode("latin-1").partition(" ")
    holder = request.app.state.service.keyring.holder(secret.strip()) if scheme.lower() == "bearer" else None
    if holder is None:
        cause = (
            "this token is wrong or was revoked" if secret else "send a token, as Authorization: Bearer TOKEN"
        )
        raise HTTPException(401, cause, {"WWW-Authenticate": "Bearer"})
    if RANKS[holder.role] < RANKS[role]:
        raise HTTPException(403, f"this needs the {role} role, and the token has the {holder.role} role")
    if holder.site is not None and request.path_params.get("site") not in (None, str(holder.site)):
        raise HTTPException(403, "this token is for another site")
    return holder


def _counted(receive: Receive, most_bytes: int) -> Receive:
    """For a body that is sent in chunks, whose length no header gives."""
    received = 0

    async def counting() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > most_bytes:
            raise _too_large(most_bytes)
        return message

    return counting


def _too_large(most_bytes: int) -> HTTPException:
    return HTTPException(413, f"the request is over {most_bytes:,} bytes, which is the limit here")
