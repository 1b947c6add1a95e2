"""The outside clients on three nodes, across the death of their partition's leader."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from interop.batches import stored_batches
from interop.clients import CLIENTS, as_text, assert_same_text
from peer.process import wait_until
from peer.topics import place_topic


@pytest.mark.parametrize("client", CLIENTS, ids=lambda client: client.name)
def test_a_log_file_is_written_and_read_across_a_leaders_kill_9(cluster, log_text, client):
    leader = cluster.nodes[1]
    place_topic(leader, "logs", [[1, 2, 3]])
    cluster.wait_until_whole("logs")
    lines = log_text.splitlines()
    first, rest = as_text(lines[:1000]), as_text(lines[1000:])
    client.write(cluster, "logs", first)
    segment = leader.data / "logs-0" / f"{0:020}.log"
    size_before = segment.stat().st_size

    # A frozen follower holds back every acknowledgement. So the leader dies with requests open,
    # which the other follower may have copied, and the client must send them again.
    cluster.nodes[3].freeze()
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(client.write_once, cluster.nodes[2], "logs", rest)
        wait_until(lambda: segment.stat().st_size > size_before or writing.done(), "records arrive")
        leader.kill()
        cluster.nodes[3].thaw()
        writing.result()
    assert_same_text(client.read(cluster, "logs", len(lines)), log_text)

    leader.start()
    cluster.wait_until_whole("logs")
    copies = [stored_batches(node, "logs") for node in cluster.nodes.values()]
    assert copies[0] == copies[1] == copies[2]
