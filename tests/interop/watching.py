"""A node's HTTP side, as probes and Prometheus see it."""

import urllib.error
import urllib.request

from peer.broker import free_port
from peer.questions import HOST
from peer.reprise import Reprise

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class WatchedNode(Reprise):
    def __init__(self, settings=None):
        self.http_address = f"{HOST}:{free_port()}"
        super().__init__({"http.listener": self.http_address, **(settings or {})})

    def get(self, path):
        """The status, which is None if nothing listens, and the text."""
        try:
            with DIRECT.open(f"http://{self.http_address}{path}", timeout=60) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as refusal:
            return refusal.code, refusal.read().decode()
        except OSError as error:
            return None, str(error)

    def says(self, route):
        return self.get(f"/health/{route}")[0] == 200

    def samples(self):
        """By series, such as 'kafka_topic_partitions{topic="orders"}'."""
        status, page = self.get("/metrics")
        assert status == 200, page
        lines = [line.rpartition(" ") for line in page.splitlines() if not line.startswith("#")]
        return {series: float(value) for series, _, value in lines}
