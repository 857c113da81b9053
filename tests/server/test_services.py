from starlette.responses import Response
from starlette.testclient import TestClient

from finreason.server.services import _retry_for_browsers


def test_a_form_is_sent_again_while_the_database_is_busy():
    bodies = []

    async def busy_once(scope, receive, send):
        bodies.append((await receive())["body"])
        await Response("made", 503 if len(bodies) % 2 else 201)(scope, receive, send)

    client = TestClient(_retry_for_browsers(busy_once))
    reply = client.post("/", content=b"form", headers={"origin": "http://testserver"})
    assert (reply.status_code, reply.text, bodies) == (201, "made", [b"form"] * 2)
    assert client.post("/", content=b"run").status_code == 503  # Prefect's clients ask again
