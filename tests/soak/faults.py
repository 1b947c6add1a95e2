"""Each fault is a context: it strikes on the way in, says what it did, and heals on the way out."""

import os
import random
import shutil
import signal
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from peer.process import PeerError, run
from soak.site import CLIENTS_ADDRESS, Node, Site

# It suffers all else, but its process is never ended, so a leak in it has time to show.
SURVIVOR = 3


def any_node(site: Site, draw: random.Random) -> Node:
    return draw.choice(list(site.nodes.values()))


def mortals(site: Site) -> list[Node]:
    return [node for node in site.nodes.values() if node.id != SURVIVOR]


@contextmanager
def kill(site: Site, draw: random.Random) -> Iterator[str]:
    victims = draw.sample(mortals(site), draw.choice([1, 1, 2]))
    for node in victims:
        node.kill()
    yield "kill -9: " + ", ".join(f"node {node.id}" for node in victims)
    for node in victims:
        node.start()


@contextmanager
def stop(site: Site, draw: random.Random) -> Iterator[str]:
    node = draw.choice(mortals(site))
    node.process.terminate()
    yield f"a clean stop: node {node.id}"
    if (status := node.process.wait(timeout=60)) != 0:
        raise PeerError(f"node {node.id} has stopped with status {status}")
    node.start()


@contextmanager
def pause(site: Site, draw: random.Random) -> Iterator[str]:
    node = any_node(site, draw)
    node.process.send_signal(signal.SIGSTOP)
    yield f"a pause: node {node.id}"
    node.process.send_signal(signal.SIGCONT)


@contextmanager
def partition(site: Site, draw: random.Random) -> Iterator[str]:
    node = any_node(site, draw)
    peers = [other.address for other in site.nodes.values() if other is not node]
    strangers = ", ".join(draw.choice([peers, [*peers, CLIENTS_ADDRESS], [draw.choice(peers)]]))
    ways = draw.choice([["input", "output"], ["input", "output"], ["input"], ["output"]])
    rules = ["add table ip cut"]
    for way in ways:
        side = "saddr" if way == "input" else "daddr"
        rules.append(f"add chain ip cut {way} {{ type filter hook {way} priority 0; }}")
        rules.append(f"add rule ip cut {way} ip {side} {{ {strangers} }} drop")
    run(node.inside(["nft", "; ".join(rules)]))
    yield f"a partition: node {node.id} drops its {' and '.join(ways)} with {strangers}"
    run(node.inside(["nft", "delete table ip cut"]))


@contextmanager
def fill_disk(site: Site, draw: random.Random) -> Iterator[str]:
    node = any_node(site, draw)
    # Below the reserve, below half of it, and nothing at all.
    left = draw.choice([50_000_000, 10_000_000, 0])
    ballast = node.disk / "ballast"
    with ballast.open("wb") as file:
        size = 0
        # The node writes meanwhile, so the last steps are small.
        while (more := shutil.disk_usage(node.disk).free - left) > 0:
            step = max(more // 2, min(more, 4096))
            try:
                os.posix_fallocate(file.fileno(), size, step)
            except OSError:
                break
            size += step
    yield f"a full disk: node {node.id} has {left:,} bytes left"
    ballast.unlink()


def strike(site: Site, draw: random.Random) -> AbstractContextManager[str]:
    fault = draw.choice([kill, kill, stop, pause, partition, partition, fill_disk])
    return fault(site, draw)
