"""Where the build leaves things."""

import os
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "build"

# REPRISE_PROGRAM chooses another build, such as build/sanitize/reprise.
REPRISE = Path(os.environ.get("REPRISE_PROGRAM", BUILD / "release/reprise")).resolve()
BENCH_LOAD = Path(os.environ.get("BENCH_LOAD", BUILD / "release/tests/bench/bench_load"))
KAFKA_JARS = BUILD / "kafka"
