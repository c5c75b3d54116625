"""Who the service lets in, and how it bounds their demands. Every server here is the test's own."""

import io
import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack
from http.client import HTTPResponse

import httpx
import pytest
from fastapi import Request
from PIL import Image
from shipping.serving import serving

import tellapart
from tellapart.errors import SettingError
from tellapart.web.guards import BodyLimit, new_app
from tellapart.web.listening import LOOPBACK, listen
from tellapart.web.service.admitting import Queue, token_for
from tellapart.web.service.app import create_app

TOKEN = "sixteen-letters-or-more"
FORM = b'--b\r\nContent-Disposition: form-data; name="photos"; filename="a.png"\r\n\r\n'


@pytest.fixture(scope="module")
def client(colour_model):
    with serving(create_app(tellapart.load(colour_model()), queued=2)) as client:
        yield client


@pytest.fixture
def files():
    Image.new("RGB", (8, 8)).save(file := io.BytesIO(), "PNG")
    return {"photos": file.getvalue()}


def begin(client, header, path="/predict"):
    """A connection on which a request's headers have been sent, and none of its body."""
    connection = socket.create_connection((LOOPBACK, client.base_url.port), timeout=120)
    start = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: multipart/form-data; boundary=b\r\n"
    connection.sendall(f"{start}{header}\r\n\r\n".encode())
    return connection


def status_on(connection):
    with HTTPResponse(connection) as response:
        response.begin()
        return response.status


def test_a_long_body_gets_413_before_it_ends(client):
    with begin(client, f"Content-Length: {64 * 2**20 + 1}") as connection:
        assert status_on(connection) == 413
    with begin(client, "Transfer-Encoding: chunked") as connection:
        for chunk in (FORM, *[bytes(2**20)] * 64):
            connection.sendall(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        assert status_on(connection) == 413


def test_a_malformed_form_or_too_many_parts_is_the_clients_mistake(client, files):
    for kind in ("multipart/form-data", "multipart/form-data; boundary=b"):
        for body in (b"junk", FORM, FORM.replace(b'name="photos"; ', b"") + b"x\r\n--b--"):
            assert client.post("/predict", content=body, headers={"Content-Type": kind}).is_client_error
    for parts, status in {100: 200, 101: 422, 1001: 400}.items():
        assert client.post("/predict", files=[*files.items()] * parts).status_code == status


def test_a_full_queue_gets_503_until_its_clients_leave(client, files):
    with ExitStack() as stack:
        for _ in range(2):
            connection = stack.enter_context(begin(client, "Content-Length: 999\r\nExpect: 100-continue"))
            assert b"100 Continue" in connection.recv(100)
        refused = client.post("/predict", files=files)
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
        assert client.get("/health").json() == {"status": "ok"}
    assert any(client.post("/predict", files=files).is_success for _ in range(1000))


def test_a_stalled_body_gets_408_and_queued_bytes_are_bounded():
    app = new_app()

    @app.post("/")
    async def read(request: Request):
        return len(await request.body())

    stalling = BodyLimit(app, limit_mb=1, grace_s=0.05)
    with serving(stalling) as client, begin(client, "Content-Length: 9", "/") as connection:
        assert status_on(connection) == 408
    with serving(Queue(app, requests=9, megabytes=1)) as client:
        statuses = [client.post("/", content=bytes(size)).status_code for size in (2**20, 2**20 + 1, 2**20)]
        assert statuses == [200, 503, 200]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "localhost.example"},
        {"Host": "[::1"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
    ],
)
def test_another_sites_page_cannot_use_it(client, files, headers):
    assert client.post("/predict", files=files, headers=headers).status_code == 403
    assert client.get("/model", headers=headers).status_code == 403


def test_any_address_but_loopback_needs_a_sound_token(tmp_path, monkeypatch):
    monkeypatch.delenv("TELLAPART_TOKEN", raising=False)
    assert [token_for(host, None) for host in ("127.0.0.1", "::1", "localhost")] == [None] * 3
    for host in ("0.0.0.0", "::", "", "192.0.2.1", "localhost.example"):
        with pytest.raises(SettingError, match="needs a token"):
            token_for(host, None)
    (tmp_path / "token").write_text(f"{TOKEN}\n")
    assert token_for("0.0.0.0", tmp_path / "token") == TOKEN
    for weak in ("", "short", "é" * 20):
        monkeypatch.setenv("TELLAPART_TOKEN", weak)
        with pytest.raises(SettingError, match="A token is"):
            token_for("127.0.0.1", None)


def test_answers_are_not_held_back_for_an_acknowledgement():
    with listen() as listener, socket.create_connection(listener.getsockname()), listener.accept()[0] as ours:
        assert ours.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_a_taken_port_is_named():
    with listen() as first:
        port = first.getsockname()[1]
        with pytest.raises(SettingError, match=f"Port {port} is taken"):
            listen(port=port)
        with listen(port=port, or_any_port=True) as second:
            assert second.getsockname()[1] != port


def test_the_command_takes_its_token_from_the_environment(colour_model, files):
    command = [sys.executable, "-m", "tellapart", "serve", colour_model(), "--port", "0", "--json"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, env=os.environ | {"TELLAPART_TOKEN": TOKEN}
    ) as server:
        try:
            address = json.loads(b"".join(server.stdout.readline() for _ in range(4)))["address"]
            assert address.startswith("http://127.0.0.1:")
            with httpx.Client(base_url=address, timeout=None, trust_env=False) as client:
                for given, status in {b"": 401, b"Bearer \xe9": 401, f"Bearer {TOKEN}".encode(): 200}.items():
                    headers = {"Authorization": given}
                    assert client.post("/predict", files=files, headers=headers).status_code == status
                    assert client.get("/model", headers=headers).status_code == status
                assert client.get("/health").is_success
                assert "HTTPBearer" in client.get("/openapi.json").json()["components"]["securitySchemes"]
        finally:
            server.terminate()
