"""Where the build leaves things."""

import os
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "build"

# REPRISE_PROGRAM chooses another build, such as build/sanitize/reprise.
REPRISE = Path(os.environ.get("REPRISE_PROGRAM", BUILD / "release/reprise")).resolve()
BENCH_LOAD = Path(os.environ.get("BENCH_LOAD", BUILD / "release/tests/bench/bench_load"))
SOAK_JUDGE = BUILD / "release/tests/soak/soak_judge"
KAFKA_JARS = BUILD / "kafka"
