"""A pytest fixture to copy: three simulated brokers for each test, and a hand on their faults."""

import json
import os
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest

Json = dict[str, Any]


@dataclass(frozen=True)
class Cluster:
    bootstrap_servers: str
    http: str

    def fault(self, fault: Json) -> Json:
        """Takes the keys of a [[fault]], and returns the state."""
        return self._call("faults", json.dumps(fault).encode())

    def heal(self) -> Json:
        return self._call("heal", b"")

    def state(self) -> Json:
        return self._call("state", None)

    def _call(self, route: str, body: bytes | None) -> Json:
        direct = build_opener(ProxyHandler({}))
        try:
            with direct.open(f"{self.http}/api/v1/sim/{route}", body, timeout=30) as response:
                return dict(json.load(response))
        except HTTPError as refusal:
            raise ValueError(json.load(refusal)["error"]) from None


@pytest.fixture
def cluster() -> Iterator[Cluster]:
    command = [os.environ.get("REPRISE_PROGRAM", "reprise"), "sim", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as served:
        assert served.stdout
        try:
            yield Cluster(**json.loads(served.stdout.readline()))
        finally:
            served.terminate()
            print(served.stdout.read())  # The story, which pytest shows if the test has failed.
