from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route
from starlette.testclient import TestClient

from finreason.server.services import _retry_while_busy


def test_a_form_is_sent_again_while_the_database_is_busy(monkeypatch):
    """As in Prefect, an error handler makes the 503. test_ui.py locks a real server's database."""
    monkeypatch.setattr("finreason.server.services._PAUSES_WHILE_BUSY", (0, 0, None))
    bodies = []

    async def busy_once(request):
        bodies.append(await request.body())
        if len(bodies) != 2:
            raise TimeoutError
        return Response("made", 201)

    handlers = {Exception: lambda request, error: Response("busy", 503)}
    app = Starlette(routes=[Route("/", busy_once, methods=["POST"])], exception_handlers=handlers)
    client = TestClient(_retry_while_busy(app), raise_server_exceptions=False)
    reply = client.post("/", content=b"form")
    assert (reply.status_code, reply.text, bodies) == (201, "made", [b"form"] * 2)
    assert client.post("/", content=b"run").status_code == 503  # in the end
    assert bodies[2:] == [b"run"] * 3
