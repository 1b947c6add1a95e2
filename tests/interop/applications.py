"""One application, written with each of five clients. Its commands are:

produce BROKERS TOPIC
    Sends each line of the input as a key and its value.
consume BROKERS TOPIC GROUP
    Prints each committed value, and commits its offset, until the input ends.
copy BROKERS TOPIC GROUP TARGET
    Copies records and commits their offsets in transactions, until the input ends. Before each
    transaction it aborts one in which "aborted " precedes each value.

GROUP_PROTOCOL in the environment is "classic" or "consumer".
"""

import sys
from collections.abc import Callable
from typing import NamedTuple

from interop.programs import SOURCES, Running, go_program, java_program
from peer.process import run


class Application(NamedTuple):
    name: str
    program: Callable
    protocol: str = "classic"

    def __str__(self):
        return f"{self.name}-{self.protocol}"

    def produce(self, brokers, topic, lines):
        text = "".join(f"{line}\n" for line in lines)
        run([*self.program(), "produce", brokers.address, topic], stdin=text.encode())

    def consume(self, brokers, topic, group):
        return self._start("consume", brokers.address, topic, group)

    def copy(self, brokers, topic, group, target):
        return self._start("copy", brokers.address, topic, group, target)

    def _start(self, *arguments):
        return Running([*self.program(), *arguments], {"GROUP_PROTOCOL": self.protocol})


def in_python(name):
    return Application(name, lambda: [sys.executable, SOURCES / "python_application.py", name])


JAVA = Application("java", lambda: java_program("Application"))
CONFLUENT_KAFKA = in_python("confluent-kafka")

# Each client, with each group protocol that it has.
APPLICATIONS = [
    JAVA,
    JAVA._replace(protocol="consumer"),
    CONFLUENT_KAFKA,
    CONFLUENT_KAFKA._replace(protocol="consumer"),
    in_python("kafka-python"),
    Application("sarama", lambda: go_program("sarama")),
    Application("kafkajs", lambda: ["node", SOURCES / "node/application.js"]),
]
