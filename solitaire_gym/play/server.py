"""The local server: loopback only, and deaf to other sites' pages."""

import json
import mimetypes
import secrets
import socket
import threading
import webbrowser
from pathlib import Path
from typing import Any, get_args

import anyio
import anyio.to_thread
import uvicorn
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from solitaire_gym.agents.solver.search import warm_up
from solitaire_gym.common.errors import InputError
from solitaire_gym.play.api import Endpoint, Lane, endpoints
from solitaire_gym.play.requests import GameRequest, MoveRequest
from solitaire_gym.play.shelf import Shelf
from solitaire_gym.play.views import refusal, view

HOST = "127.0.0.1"
MAX_REQUEST_BYTES = 256 * 1024
_MAX_WAITING = 3
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def make_app(port: int, shelf: Shelf | None = None) -> Starlette:
    """The page and its routes, for a server on this port of the loopback address."""
    # The system's own table may say otherwise, as Windows' often does of ".js", and a browser
    # refuses a script or a style sheet of the wrong type.
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    table = endpoints(shelf or Shelf())
    # Each lane searches on a thread of its own, so that moves are answered meanwhile.
    lanes = {lane: anyio.CapacityLimiter(1) for lane in get_args(Lane)}

    async def answer(request: Request) -> Response:
        if (endpoint := table.get(request.path_params["name"])) is None:
            return _refusal(404, "no such request")
        body = b""
        async for chunk in request.stream():
            if len(body := body + chunk) > MAX_REQUEST_BYTES:
                return _refusal(413, f"a request has at most {MAX_REQUEST_BYTES:,} bytes")
        lane = lanes.get(endpoint.lane)
        if lane and lane.statistics().tasks_waiting >= _MAX_WAITING:
            return _refusal(429, "still thinking; try again in a moment")
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(_cancel_on_leaving, request, tasks.cancel_scope)
            response = await anyio.to_thread.run_sync(_respond, endpoint, body, limiter=lane)
            tasks.cancel_scope.cancel()
            return response
        raise ClientDisconnect

    return Starlette(
        routes=[
            Route("/api/{name}", answer, methods=["POST"]),
            Mount("/", StaticFiles(directory=Path(__file__).parent / "static", html=True)),
        ],
        middleware=[Middleware(_guarded, port)],
        exception_handlers={ClientDisconnect: lambda *_: _refusal(400, "the page has left")},
    )


def serve(shelf: Shelf, port: int, browser: bool) -> None:
    """Serve the page until Ctrl-C.

    Args:
        shelf: The game that the page opens with, and its agents and records.
        port: The port to listen on, or 0 for any free one.
        browser: Whether to open the page in the default browser.

    Raises:
        InputError: If the port is taken.
    """
    name = shelf.variant.name
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise InputError(f"cannot listen on port {port}: {error.strerror}; try --port 0") from None
    with listener:
        port = listener.getsockname()[1]
        # Compile what a move needs now, or it would wait behind the compiling of a search.
        view(GameRequest(variant=name, deal="0", moves=["deal"]))
        refusal(MoveRequest(variant=name, deal="0", source="0", count=2))
        threading.Thread(target=warm_up, args=[name], daemon=True).start()
        address = f"http://{HOST}:{port}/?variant={name}"
        print(f"Playing at {address} (Ctrl-C stops the server)", flush=True)
        if browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        config = uvicorn.Config(
            make_app(port, shelf), log_level="warning", timeout_graceful_shutdown=1
        )
        uvicorn.Server(config).run([listener])


def _guarded(app: ASGIApp, port: int) -> ASGIApp:
    hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}
    # By this an open page notices a restart, after which the menus may differ.
    added = _HEADERS | {"Server-Run": secrets.token_hex(8)}

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(added)
            await send(message)

        if scope["type"] != "lifespan":
            host = (headers := Headers(scope=scope)).get("host")
            if host not in hosts or headers.get("origin", f"http://{host}") != f"http://{host}":
                await _refusal(403, "this server answers only its own page")(scope, receive, send)
                return
        await app(scope, receive, send_with_headers)

    return guard


async def _cancel_on_leaving(request: Request, work: anyio.CancelScope) -> None:
    """Once the body has been read, the only message left is that the page has stopped waiting."""
    await request.receive()
    work.cancel()


def _respond(endpoint: Endpoint, body: bytes) -> Response:
    try:
        asked = endpoint.request.model_validate_json(body)
    except ValidationError as error:
        fault = error.errors()[0]
        return _refusal(400, f"{'.'.join(map(str, fault['loc'])) or 'request'}: {fault['msg']}")
    try:
        return _json(200, endpoint.answer(asked))
    except InputError as error:
        return _refusal(400, str(error))


def _refusal(status: int, message: str) -> Response:
    return _json(status, {"error": message})


def _json(status: int, content: dict[str, Any]) -> Response:
    """In ASCII, which can also hold a name that is not UTF-8."""
    return Response(json.dumps(content), status, media_type="application/json")
