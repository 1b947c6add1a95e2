"""The page that `sim run --report` writes, as Chromium draws it."""

import subprocess

from peer.paths import REPRISE

HOSTILE = "</script><img src=x onerror=alert(1)>"


def draw(tmp_path, view=""):
    page = tmp_path / "run.html"
    command = [REPRISE, "sim", "run", "split-brain", "--set", f'description="{HOSTILE}"']
    subprocess.run([*command, "--report", page], check=True, capture_output=True)
    browser = ["chromium", "--headless", "--no-sandbox", "--disable-background-networking"]
    browser += ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"]
    browser += [f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom", page.as_uri() + view]
    document = subprocess.run(browser, check=True, capture_output=True, text=True).stdout
    return document[: document.index('<script id="trace"')]


def test_it_shows_lanes_curves_and_the_life_of_a_lost_record(tmp_path):
    drawn = draw(tmp_path)
    for text in ["broker 3", "consumer 0", "isolate", "epoch 1", "high watermark", "truncates it"]:
        assert f"{text}<" in drawn
    assert "<img" not in drawn
    assert "&lt;img src=x" in drawn


def test_the_address_chooses_the_view(tmp_path):
    drawn = draw(tmp_path, "#from=1&until=2&record=3")
    assert ">1.4s<" in drawn
    assert ">isolate<" not in drawn
    assert "delivered to consumer 0 from offset 3 of orders-0" in drawn
