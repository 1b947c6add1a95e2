"""The Debian package, made from the build tree of the program under test."""

import subprocess
from pathlib import Path

import pytest

from peer.paths import REPRISE
from peer.process import run
from peer.reprise import Reprise


class UnpackedReprise(Reprise):
    def __init__(self, root):
        super().__init__(properties=root / "etc/reprise/server.properties")
        self.program = root / "usr/bin/reprise"

    def command(self):
        return [self.program, *super().command()[1:]]


@pytest.fixture(scope="module")
def deb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    run(["cpack", "--config", REPRISE.parent / "CPackConfig.cmake", "-B", folder])
    (made,) = folder.glob("reprise_*.deb")
    return made


def test_it_depends_on_its_libraries_and_holds_nothing_for_developers(deb):
    depends = run(["dpkg-deb", "--field", deb, "Depends"]).decode()
    names = {dependency.split()[0] for dependency in depends.split(",")}
    assert names >= {"adduser", "libc6", "libisal2", "libssl3", "libzstd1"}
    files = run(["dpkg-deb", "--contents", deb]).decode()
    assert "./usr/share/reprise/dashboard.json" in files
    assert "./usr/include" not in files
    assert "./var" not in files, "dpkg removes what a package owns"


def test_unpacked_it_serves_kcat_and_simulates(deb, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run(["dpkg-deb", "--extract", deb, tmp_path])
    with UnpackedReprise(tmp_path) as broker:
        kcat = ["kcat", "-b", broker.address, "-t", "greetings"]
        run([*kcat, "-P"], b"hello\n")
        assert run([*kcat, "-C", "-e", "-q"]) == b"hello\n"
    assert b"lost-write, as expected" in run([broker.program, "sim", "run", "split-brain"])


def test_installed_it_serves_as_its_own_user_and_a_purge_keeps_the_data(deb, tmp_path):
    trial = ["unshare", "--mount", "--net", "--pid", "--fork", "--mount-proc", "true"]
    if subprocess.run(trial, capture_output=True, check=False).returncode != 0:
        pytest.skip("this user may not make namespaces")
    script = Path(__file__).with_name("install_package.sh")
    assert b"lost-write, as expected" in run([script, deb, tmp_path])
