"""Hides what two sound brokers need not share: wording, ids, ports, times and lists' order."""

import time

NO_TOPIC_ID = "AAAAAAAAAAAAAAAAAAAAAA"

LEFT_OUT = ("errorMessage", "batchIndexErrorMessage", "documentation", "port")
TEN_MINUTES = 600_000


class Masks:
    """Members and producers are numbered as the broker names them, so each stays itself."""

    def __init__(self):
        self._members = {}
        self._producers = {}

    def learn(self, response):
        if not isinstance(response, dict):
            return
        if member := response.get("memberId"):
            self._members.setdefault(member, f"member {len(self._members) + 1}")
        if (producer := response.get("producerId", -1)) >= 0:
            self._producers.setdefault(producer, f"producer {len(self._producers) + 1}")

    def apply(self, value, field=""):
        """A list that is a field's value is sorted. Other lists and tuples keep their order."""
        if isinstance(value, dict):
            return {
                self.apply(name): self.apply(item, str(name))
                for name, item in value.items()
                if name not in LEFT_OUT
            }
        if isinstance(value, list):
            items = [self.apply(item) for item in value]
            return sorted(items, key=repr) if field else items
        if type(value) is tuple:
            return tuple(self.apply(item) for item in value)
        if field in ("topicId", "clusterId") and value not in (None, "", NO_TOPIC_ID):
            return "an id"
        if field == "producerId":
            return self._producers.get(value, value)
        if isinstance(value, str):
            return self._members.get(value, value)
        return "about now" if _is_about_now(value) else value


def _is_about_now(value):
    return isinstance(value, int) and abs(value - time.time() * 1000) < TEN_MINUTES
