"""Kafka Streams counts words exactly once, while brokers and the application are killed."""

import random
from collections import Counter, defaultdict
from contextlib import ExitStack

from interop.applications import CONFLUENT_KAFKA
from interop.clients import read_topic
from interop.groups import Group
from interop.programs import Running, java_program
from peer.process import wait_until
from peer.topics import create_topic

WORDS = [f"word{number}" for number in range(40)]
LINES_A_ROUND, WORDS_A_LINE = 1500, 6


def read_counts(cluster):
    """Every committed count of each word, in order."""
    counts = defaultdict(list)
    for word, count in map(str.split, read_topic(cluster, "counts", layout="%k %s")):
        counts[word].append(int(count))
    return counts


def test_word_counts_are_exact(wire, group_cluster, tmp_path):
    cluster, group = group_cluster, Group(wire, group_cluster, "word-count")
    for topic in ("lines", "counts"):
        create_topic(cluster.nodes[1], topic, partitions=3, replicas=3)
    draw, lines = random.Random(1), []

    def count_until_busy(application):
        """Returns with some of a new round's lines committed, and their words on the way."""
        before = len(lines)
        lines.extend(" ".join(draw.choices(WORDS, k=WORDS_A_LINE)) for _ in range(LINES_A_ROUND))
        CONFLUENT_KAFKA.produce(cluster, "lines", lines[before:])
        group.wait_for(lambda: group.committed("lines") > before, "is busy", application)

    with ExitStack() as started:

        def start():
            command = [*java_program("WordCount"), cluster.address, tmp_path]
            return started.enter_context(Running(command))

        application = start()
        for node_id, node in cluster.nodes.items():
            count_until_busy(application)
            node.kill()
            # The application lives through the first death, and shares the others.
            if node_id > 1:
                application.kill()
                application = start()
            count_until_busy(application)
            node.start()
            cluster.wait_until_whole()

        expected = Counter(word for line in lines for word in line.split())

        def has_counted_all():
            application.check()
            return sum(map(len, read_counts(cluster).values())) >= expected.total()

        wait_until(has_counted_all, "every word is counted", pause=1)
        application.stop()

    counts = read_counts(cluster)
    assert counts.keys() == expected.keys()
    for word, count in expected.items():
        assert counts[word] == list(range(1, count + 1)), word
