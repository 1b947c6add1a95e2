"""A producer and a group that work on while a test disturbs their cluster."""

import threading
from concurrent.futures import ThreadPoolExecutor

from confluent_kafka import Consumer, Producer

from peer.process import run, wait_until

PAUSE_BETWEEN_RECORDS = 0.005


class Load:
    """Runs within a `with` block. The records' values are 0, 1, 2 and so on."""

    def __init__(self, address, topic):
        self.topic = topic
        self._client = {"bootstrap.servers": address, "log_level": 0}
        self._sent = 0
        self._acknowledged = set()
        self._failures = []
        self._consumed = set()
        self._stop_producing = threading.Event()
        self._stop_consuming = threading.Event()
        self._threads = ThreadPoolExecutor()

    def __enter__(self):
        self._producing = self._threads.submit(self._produce)
        self._consuming = self._threads.submit(self._consume)
        self.await_progress()
        return self

    def __exit__(self, *_):
        self._stop_producing.set()
        self._stop_consuming.set()
        self._threads.shutdown()

    def await_progress(self):
        """Until all that is sent by now, and some more, is acknowledged and consumed."""
        self._await_first(self._sent + 100)

    def assert_nothing_is_lost(self, address):
        """Stops the producer. Returns the number of records."""
        self._stop_producing.set()
        self._producing.result()
        self._await_first(self._sent)

        lines = run(["kcat", "-b", address, "-C", "-t", self.topic, "-e", "-q", "-f", "%p %s\\n"])
        stored = {}
        for line in lines.splitlines():
            partition, value = line.split()
            stored.setdefault(partition, []).append(int(value))
        assert all(values == sorted(values) for values in stored.values()), "out of order"
        everything = sorted(value for values in stored.values() for value in values)
        assert everything == list(range(self._sent))
        return self._sent

    def _await_first(self, count):
        wanted = set(range(count))

        def have_arrived():
            assert not self._failures
            for work in (self._producing, self._consuming):
                if work.done():
                    work.result()
            return wanted <= self._acknowledged and wanted <= self._consumed

        wait_until(have_arrived, f"{count} records are acknowledged and consumed", pause=0.1)

    def _produce(self):
        settings = {"enable.idempotence": True, "sticky.partitioning.linger.ms": 0}
        producer = Producer(self._client | settings)
        while not self._stop_producing.wait(PAUSE_BETWEEN_RECORDS):
            producer.produce(self.topic, str(self._sent), on_delivery=self._on_delivery)
            self._sent += 1
            producer.poll(0)
        producer.flush(60)

    def _on_delivery(self, error, record):
        if error:
            self._failures.append(error)
        else:
            self._acknowledged.add(int(record.value()))

    def _consume(self):
        settings = {
            "group.id": "load",
            "auto.offset.reset": "earliest",
            "auto.commit.interval.ms": 200,
        }
        consumer = Consumer(self._client | settings)
        consumer.subscribe([self.topic])
        while not self._stop_consuming.is_set():
            for record in consumer.consume(1000, timeout=0.1):
                if not record.error():
                    self._consumed.add(int(record.value()))
        consumer.close()
