"""The examples of docs/examples do what the manual says, and the client works against Kafka."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from peer.java import class_path, java
from peer.paths import BUILD, REPRISE

EXAMPLES = Path(__file__).resolve().parents[2] / "docs/examples"
SEEDS = 20


def sweep(folder, language, command):
    serve = [REPRISE, "sim", "serve", EXAMPLES / language / "pipeline.toml", "--json"]
    serve += ["--seeds", f"1..{SEEDS}", "--jobs", "5", "--repeats", "0", "--", *command]
    printed = subprocess.run(serve, cwd=folder, stdout=subprocess.PIPE, text=True).stdout
    runs = [line for line in map(json.loads, printed.splitlines()) if "seed" in line]
    assert len(runs) == SEEDS
    return runs


def pipeline(language, name, folder):
    if language == "python":
        return [sys.executable, EXAMPLES / f"python/{name}.py"]
    source = EXAMPLES / f"java/{name.title()}.java"
    subprocess.run(["javac", "-cp", class_path(), "-d", folder, source], check=True)
    return java(name.title(), log_level="error", classes=folder)


@pytest.mark.timeout(900)
@pytest.mark.parametrize(
    ("language", "anomaly"), [("python", "unprocessed"), ("java", "duplicate")]
)
def test_the_wrong_pipeline_is_caught(tmp_path, record_property, language, anomaly):
    runs = sweep(tmp_path, language, pipeline(language, "wrong", tmp_path))
    caught = [run for run in runs if anomaly in [one["kind"] for one in run["anomalies"]]]
    record_property(f"wrong {language} pipeline", f"caught on {len(caught)} of {SEEDS} seeds")
    assert len(caught) >= SEEDS / 2


@pytest.mark.timeout(900)
@pytest.mark.parametrize("language", ["python", "java"])
def test_the_right_pipeline_passes(tmp_path, language):
    runs = sweep(tmp_path, language, pipeline(language, "right", tmp_path))
    assert [
        (run["seed"], run["anomalies"], run["unmet"]) for run in runs if not run["passed"]
    ] == []


def test_the_fixture_works(tmp_path):
    command = [sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider", EXAMPLES / "python"]
    variables = os.environ | {"REPRISE_PROGRAM": str(REPRISE)}
    assert subprocess.run(command, cwd=tmp_path, env=variables).returncode == 0


def test_our_client_passes_its_tests_against_kafka(kafka):
    variables = os.environ | {"REPRISE_TEST_SERVERS": kafka.address}
    program = BUILD / "release/tests/real/test_real_client"
    assert subprocess.run([program], env=variables).returncode == 0
