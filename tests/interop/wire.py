"""Single requests, encoded and decoded by Kafka's own message classes (see Wire.java)."""

import base64
import json
import subprocess
from pathlib import Path

from peer.java import QUICK_START, class_path
from peer.process import DIES_WITH_US, run

CLOSED = "the broker closed the connection"


class Wire:
    def __init__(self, classes):
        source = Path(__file__).with_name("Wire.java")
        strict = ["-Xlint:all,-path,-classfile", "-Werror", "-proc:none"]
        run(["javac", *strict, "-cp", class_path(), "-d", classes, source])
        self._process = subprocess.Popen(
            [*DIES_WITH_US, "java", *QUICK_START, "-cp", f"{classes}:{class_path()}", "Wire"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.communicate(timeout=120)

    def call(self, broker, api, version, request):
        """The response as dicts and lists, with errors by name; or CLOSED."""
        call = {"port": broker.port, "api": api, "version": version, "request": request}
        line = json.dumps(call, default=lambda data: base64.b64encode(data).decode())
        self._process.stdin.write(line.encode() + b"\n")
        self._process.stdin.flush()
        outcome = json.loads(self._process.stdout.readline(), object_hook=_with_binary_records)
        assert "failure" not in outcome, f"{api} v{version} to {broker.name}: {outcome['failure']}"
        return outcome.get("response", CLOSED)

    def versions(self, broker):
        """The range of versions that a broker advertises, by the name of the API."""
        advertised = self.call(broker, "ApiVersions", 0, {})["apiKeys"]
        return {
            api["apiKey"]: range(api["minVersion"], api["maxVersion"] + 1) for api in advertised
        }


def _with_binary_records(fields):
    if isinstance(fields.get("records"), str):
        fields["records"] = base64.b64decode(fields["records"])
    return fields
