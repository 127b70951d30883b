"""The local server: loopback only, and deaf to other sites' pages."""

import mimetypes
import socket
import threading
import webbrowser
from pathlib import Path

import anyio
import anyio.to_thread
import uvicorn
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from solitaire_gym.agents.solver.search import warm_up
from solitaire_gym.common.errors import InputError
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.play.api import ENDPOINTS, GameRequest, view

HOST = "127.0.0.1"
MAX_REQUEST_BYTES = 256 * 1024
_MAX_WAITING = 3
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def make_app(port: int) -> Starlette:
    """The page and its routes, for a server on this port of the loopback address."""
    # The system's own table may say otherwise, as Windows' often does of ".js", and a browser
    # refuses a script or a style sheet of the wrong type.
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}
    # One search at a time, on a thread of its own, so that moves are answered meanwhile.
    thinker = anyio.CapacityLimiter(1)

    async def guard(request: Request, proceed: RequestResponseEndpoint) -> Response:
        host = request.headers.get("host")
        if host not in hosts or request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return _refusal(403, "this server answers only its own page")
        response = await proceed(request)
        response.headers.update(_HEADERS)
        return response

    async def answer(request: Request) -> Response:
        endpoint = ENDPOINTS.get(request.path_params["name"])
        if endpoint is None:
            return _refusal(404, "no such request")
        body = b""
        async for chunk in request.stream():
            if len(body := body + chunk) > MAX_REQUEST_BYTES:
                return _refusal(413, f"a request has at most {MAX_REQUEST_BYTES:,} bytes")
        if endpoint.thinks and thinker.statistics().tasks_waiting >= _MAX_WAITING:
            return _refusal(429, "still thinking; try again in a moment")
        try:
            asked = endpoint.request.model_validate_json(body)
            limiter = thinker if endpoint.thinks else None
            return JSONResponse(
                await anyio.to_thread.run_sync(endpoint.answer, asked, limiter=limiter)
            )
        except ValidationError as error:
            fault = error.errors()[0]
            return _refusal(400, f"{'.'.join(map(str, fault['loc'])) or 'request'}: {fault['msg']}")
        except InputError as error:
            return _refusal(400, str(error))

    return Starlette(
        routes=[
            Route("/api/{name}", answer, methods=["POST"]),
            Mount("/", StaticFiles(directory=Path(__file__).parent / "static", html=True)),
        ],
        middleware=[Middleware(BaseHTTPMiddleware, dispatch=guard)],
    )


def serve(variant: str, port: int, browser: bool) -> None:
    """Serve the page until Ctrl-C.

    Args:
        variant: The game that the page opens with.
        port: The port to listen on, or 0 for any free one.
        browser: Whether to open the page in the default browser.

    Raises:
        InputError: If the variant is unknown or the port is taken.
    """
    name = find_variant(variant).name
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise InputError(f"cannot listen on port {port}: {error.strerror}; try --port 0") from None
    with listener:
        port = listener.getsockname()[1]
        view(GameRequest(variant=name, deal="0"))  # Compile the engine before the page asks.
        threading.Thread(target=warm_up, args=[name], daemon=True).start()
        address = f"http://{HOST}:{port}/?variant={name}"
        print(f"Playing at {address} (Ctrl-C stops the server)", flush=True)
        if browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        config = uvicorn.Config(make_app(port), log_level="warning", timeout_graceful_shutdown=1)
        uvicorn.Server(config).run([listener])


def _refusal(status: int, message: str) -> Response:
    return JSONResponse({"error": message}, status)
