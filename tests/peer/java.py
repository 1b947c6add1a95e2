"""Kafka's jars, fetched once into the build folder, and the commands that run them."""

import functools
import shutil
import sys
from pathlib import Path

from peer.paths import KAFKA_JARS
from peer.process import Command, run

POM = Path(__file__).with_name("pom.xml")

# For a JVM whose start costs more than its work.
QUICK_START = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx512m")


@functools.cache
def class_path() -> str:
    fetched_for = KAFKA_JARS / "pom.xml"
    if not fetched_for.exists() or fetched_for.read_bytes() != POM.read_bytes():
        print("fetching Apache Kafka's jars with Maven", file=sys.stderr)
        shutil.rmtree(KAFKA_JARS, ignore_errors=True)
        maven: Command = ["mvn", "--batch-mode", "--quiet", "--file", POM]
        goal = ["dependency:copy-dependencies", f"-DoutputDirectory={KAFKA_JARS}"]
        run([*maven, *goal], timeout=900)
        shutil.copy(POM, fetched_for)
    return f"{KAFKA_JARS}/*"


def kafka_version() -> str:
    class_path()
    jar = next(KAFKA_JARS.glob("kafka-clients-*.jar"))
    return jar.stem.removeprefix("kafka-clients-")


def java(
    main_class: str,
    options: Command = QUICK_START,
    log_level: str = "warn",
    classes: Path | None = None,
) -> Command:
    return [
        "java",
        *options,
        "-Dfile.encoding=UTF-8",
        f"-Dorg.slf4j.simpleLogger.defaultLogLevel={log_level}",
        "-Dorg.slf4j.simpleLogger.showDateTime=true",
        "-cp",
        f"{classes}:{class_path()}" if classes else class_path(),
        main_class,
    ]


def tool(name: str, *arguments: str | Path) -> Command:
    """The command for one of Kafka's own tools, such as TopicCommand."""
    return [*java(f"org.apache.kafka.tools.{name}"), *arguments]
