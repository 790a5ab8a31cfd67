"""Callers that never finish a header. The shared service gives them one second."""

import socket
import time

import pytest

from tests.support.service import solve_request

WHOLE = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
HALF = b"GET /healthz HTTP/1.1\r\nHost: loc"


def connect(service):
    return socket.create_connection((service.http.base_url.host, service.http.base_url.port), timeout=30)


def read_answer(connection):
    answer = b""
    while not answer.endswith(b"}"):
        part = connection.recv(4096)
        assert part, "the connection was closed"
        answer += part
    return answer


def test_a_connection_without_a_whole_header_is_closed_and_an_idle_one_is_not(service):
    with (
        connect(service) as idle,
        connect(service) as silent,
        connect(service) as half,
        connect(service) as half_after_a_request,
        connect(service) as blank_after_a_request,
    ):
        half.sendall(HALF)
        for connection, rest in (idle, b""), (half_after_a_request, HALF), (blank_after_a_request, b"\r\n"):
            connection.sendall(WHOLE)
            read_answer(connection)
            connection.sendall(rest)
        for connection in silent, half, half_after_a_request, blank_after_a_request:
            assert connection.recv(1) == b""
        idle.sendall(WHOLE)
        assert read_answer(idle).startswith(b"HTTP/1.1 200")


def test_a_header_that_trickles_in_gets_no_more_time(service):
    with connect(service) as connection, pytest.raises(ConnectionError):
        connection.sendall(HALF)
        for _ in range(300):
            connection.sendall(b"a")
            time.sleep(0.1)


def test_an_endless_header_is_refused(service):
    with connect(service) as connection:
        connection.sendall(HALF.ljust(64 * 1024 + 1, b"a"))
        assert connection.recv(4096).startswith(b"HTTP/1.1 400")


def test_an_answer_may_take_longer_than_a_header(service):
    assert service.http.post("/solve", json=solve_request(50, time_limit=1.2)).is_success
