"""What stands before every route: the checks of origin, size and rate, and the headers that confine the pages."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .addresses import Addresses
from .limits import Limits, RateLimiter, Refusal, refusal_of

_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src 'self' blob:; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-cache",
}


def address_of(scope: Scope) -> str:
    """Return the address that a request comes from."""
    return (scope.get("client") or ("",))[0]


class Guard:
    """ASGI middleware that refuses a request before a route sees it."""

    def __init__(self, app: ASGIApp, addresses: Addresses, limits: Limits) -> None:
        self._app, self._addresses, self._limits = app, addresses, limits
        self._requests = RateLimiter(limits.requests, "requests")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)

        async def send_confined(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            self._requests.spend(address_of(scope))
            if scope.get("method") not in ("GET", "HEAD") and self._addresses.is_foreign(Headers(scope=scope)):
                cause = "this request comes from a foreign origin; if that is the server's own, start it with --url"
                raise Refusal("origin", cause, 403)
            if scope.get("method") == "POST":
                MutableHeaders(scope=scope)["content-type"] = "application/json"  # whatever curl and the like call it
                receive = await self._whole_body(receive)
        except Refusal as refusal:
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close"})
            return await JSONResponse(refusal_of(refusal), refusal.status)(scope, receive, send_confined)
        return await self._app(scope, receive, send_confined)

    async def _whole_body(self, receive: Receive) -> Receive:
        """Read a body up to the limit, and return what gives it again."""
        body, has_more = b"", True
        while has_more:
            message = await receive()
            body, has_more = body + message.get("body", b""), message.get("more_body", False)
            if len(body) > (most := self._limits.message_bytes):
                raise Refusal("too_large", f"the body is larger than the limit of {most:,} bytes", 413)
        unread = [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        return receive_again
