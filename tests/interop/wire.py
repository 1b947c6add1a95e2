"""Single requests, encoded and decoded by Kafka's own message classes (see Wire.java)."""

import base64
import contextlib
import itertools
import json
import socket
import struct
import subprocess

from interop.programs import java_program
from peer.process import DIES_WITH_US
from peer.questions import HOST

CLOSED = "the broker closed the connection"

SIZE = struct.Struct(">i")


class Wire:
    def __init__(self):
        self._process = subprocess.Popen(
            [*DIES_WITH_US, *java_program("Wire")], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.communicate(timeout=120)

    def call(self, broker, api, version, request):
        """The response as dicts and lists, with errors by name; or CLOSED."""
        with Connection(self, broker) as connection:
            connection.send(api, version, request)
            return connection.receive()

    def versions(self, broker):
        """The range of versions that a broker advertises, by the name of the API."""
        advertised = self.call(broker, "ApiVersions", 0, {})["apiKeys"]
        return {
            api["apiKey"]: range(api["minVersion"], api["maxVersion"] + 1) for api in advertised
        }

    def translate(self, **call):
        line = json.dumps(call, default=lambda data: base64.b64encode(data).decode())
        self._process.stdin.write(line.encode() + b"\n")
        self._process.stdin.flush()
        outcome = json.loads(self._process.stdout.readline(), object_hook=_with_bytes)
        assert "failure" not in outcome, f"{call['api']} v{call['version']}: {outcome['failure']}"
        return outcome["result"]


class Connection:
    """Takes any number of requests, and gives their responses in order."""

    def __init__(self, wire, broker, source=HOST):
        self._wire = wire
        self._socket = socket.create_connection(
            (HOST, broker.port), timeout=60, source_address=(source, 0)
        )
        self._input = self._socket.makefile("rb")
        self._correlation_ids = itertools.count(7)
        self._unanswered = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._input.close()
        self._socket.close()

    def send(self, api, version, request, edit=bytes):
        """`edit` may change the bytes of the header and the body before they leave."""
        about = {"api": api, "version": version, "correlationId": next(self._correlation_ids)}
        message = edit(self._wire.translate(**about, request=request))
        if request.get("acks") != 0:
            self._unanswered.append(about)
        # A broker that has hung up is noticed by receive().
        with contextlib.suppress(ConnectionError):
            self._socket.sendall(SIZE.pack(len(message)) + message)

    def receive(self):
        try:
            size = self._input.read(SIZE.size)
            if not size:
                return CLOSED
            answer = self._input.read(*SIZE.unpack(size))
        except ConnectionError:
            return CLOSED
        return self._wire.translate(**self._unanswered.pop(0), bytes=answer)


def at_version(version):
    """An edit that makes a request's header name another version."""
    return lambda message: message[:2] + struct.pack(">h", version) + message[4:]


def _with_bytes(fields):
    return base64.b64decode(fields["base64"]) if "base64" in fields else fields
