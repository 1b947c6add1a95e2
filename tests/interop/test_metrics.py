"""/metrics, as Prometheus' own tool, the dashboard and the manual see it."""

import json
import re
from pathlib import Path

import pytest
from confluent_kafka import Consumer, TopicPartition

from interop.secured import SecuredCluster
from interop.watching import WatchedNode
from peer.process import run, wait_until
from peer.topics import create_topic

ROOT = Path(__file__).resolve().parents[2]
DASHBOARD = ROOT / "real/deploy/dashboard.json"
METRIC_NAME = re.compile(r"\b(?:kafka|reprise)_[a-z_]+\b")


@pytest.fixture(scope="module")
def node():
    """It has five records, and a group with an awkward name that has read two."""
    with WatchedNode({"offsets.topic.num.partitions": 1}) as started:
        create_topic(started, "orders")
        run(["kcat", "-b", started.address, "-P", "-t", "orders"], b"1\n2\n3\n4\n5\n")
        consumer = Consumer({"bootstrap.servers": started.address, "group.id": 'a "b"\\\n'})
        consumer.commit(offsets=[TopicPartition("orders", 0, 2)], asynchronous=False)
        consumer.close()
        yield started


def queries_of_the_dashboard():
    panels = json.loads(DASHBOARD.read_text())["panels"]
    return [target["expr"] for panel in panels for target in panel["targets"]]


def test_promtool_accepts_the_page(node):
    status, page = node.get("/metrics")
    assert status == 200
    run(["promtool", "check", "metrics"], page.encode())


def test_lag_is_reported_under_kafka_exporters_name(node):
    labels = r'consumergroup="a \"b\"\\\\x0a",topic="orders",partition="0"'
    assert node.samples()[f"kafka_consumergroup_lag{{{labels}}}"] == 3


def test_lag_adds_up_over_nodes_that_log_in_to_each_other():
    with SecuredCluster() as cluster:
        cluster.reprise("topic", "create", "orders", "--partitions", "3")
        for partition in "012":
            cluster.reprise("produce", "orders", "--partition", partition, stdin=b"a\nb\n")
        cluster.reprise("group", "reset", "billing", "--to", "earliest", "--topic", "orders")

        def total_lag():
            samples = [item for node in cluster.nodes.values() for item in node.samples().items()]
            return sum(value for name, value in samples if "kafka_consumergroup_lag{" in name)

        wait_until(lambda: total_lag() == 6, "the lag is six", timeout=60, pause=0.5)


def test_the_dashboard_uses_only_metrics_that_are_served(node):
    served = {series.partition("{")[0] for series in node.samples()}
    used = set(METRIC_NAME.findall(DASHBOARD.read_text()))
    assert used
    assert used <= served


def test_the_dashboards_queries_are_promql(tmp_path):
    queries = [query.replace("$__rate_interval", "1m") for query in queries_of_the_dashboard()]
    rules = [{"record": f"query:{i}", "expr": query} for i, query in enumerate(queries)]
    file = tmp_path / "rules.json"
    file.write_text(json.dumps({"groups": [{"name": "dashboard", "rules": rules}]}))
    assert f"{len(rules)} rules found".encode() in run(["promtool", "check", "rules", file])


def test_the_manual_lists_every_metric_and_no_other(node):
    served = set(re.findall(r"^# TYPE (\S+)", node.get("/metrics")[1], re.MULTILINE))
    lines = (ROOT / "docs/metrics.md").read_text().splitlines()
    rows = [line for line in lines if line.startswith("|")]
    assert set(METRIC_NAME.findall("\n".join(rows))) == served
