"""Output that can't be written, and runs that are cut short. None may exit with 1, which means refuted."""

import os
import signal
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.common import EXAMPLES, run

COMMAND = [sys.executable, "-m", "symcausal"]
PROBLEM = EXAMPLES / "grading" / "problem.causal"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs signals, /dev/full and resource limits")


@on_linux
def test_a_full_disk_is_status_2_with_its_cause():
    with open("/dev/full", "w") as full:
        done = subprocess.run([*COMMAND, "equal", "1", "1"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "error: can't finish the output: No space left on device\n")


@on_linux
def test_a_closed_pipe_ends_the_run_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*COMMAND, "equal", "1", "1"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


@on_linux
@pytest.mark.parametrize("arguments", [["--help"], ["equal", "P(", "1"], ["nonsense"]])
def test_no_output_at_all_can_be_written(arguments):
    with open("/dev/full", "w") as full:
        assert subprocess.run([*COMMAND, *arguments], stdout=full, stderr=full).returncode == 2


def test_help_imports_no_command():
    listed = subprocess.run([sys.executable, "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True)
    assert b"identify" in listed.stdout and b"symcausal.api" not in listed.stderr


@on_linux
def test_ctrl_c_is_status_130():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    # A shell starts a background job with this signal ignored, and the child would inherit that.
    listening = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen([*COMMAND, "batch"], **pipes, **listening) as process:
        process.stdin.write(b'{"left": 1, "right": 1}\n')
        process.stdin.flush()
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, b"interrupted\n")


@on_linux
@pytest.mark.parametrize("files", [{}, {"graph.svg": "the old picture"}])
def test_a_failed_write_leaves_the_folder_as_it_was(tmp_path, files):
    import resource

    for name, text in files.items():
        (tmp_path / name).write_text(text)
    done = subprocess.run(
        [*COMMAND, "graph", "draw", "-g", "X -> Y", "-o", tmp_path / "graph.svg", *["--force"] * len(files)],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
    )
    assert done.returncode == 2 and b"can't write" in done.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


@on_linux
def test_force_writes_through_a_link_and_keeps_the_permissions(tmp_path):
    target = tmp_path / "target.dot"
    target.write_text("old")
    target.chmod(0o640)
    (tmp_path / "link.dot").symlink_to(target)
    run("graph", "convert", "-g", "X -> Y", "-o", tmp_path / "link.dot", "--force")
    assert "X -> Y" in target.read_text() and target.stat().st_mode & 0o777 == 0o640


def test_svg_is_well_formed_in_any_encoding():
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    svg = subprocess.check_output([*COMMAND, "graph", "draw", "-g", "âge -> 年齢"], env=environment)
    assert {"âge", "年齢"} <= set(ElementTree.fromstring(svg).itertext())


@on_linux
def test_a_file_that_kills_its_process_costs_no_other_its_row(tmp_path):
    script = """
import multiprocessing, os
from symcausal.api import report
from symcausal.cli import main
multiprocessing.set_start_method("fork")
check = report.check_source
report.check_source = lambda source, *rest, **more: (
    os._exit(9) if source.path == "2.causal" else check(source, *rest, **more)
)
main(["check", "1.causal", "2.causal", "3.causal", "--summary"])
"""
    for number in "123":
        (tmp_path / f"{number}.causal").write_text("P(y) = P(y)")
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    _, first, second, third = done.stdout.splitlines()
    assert done.returncode == 2 and "1 of 1" in first and "died" in second and "1 of 1" in third


def test_no_student_goes_without_a_row(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "ann.txt bo.pdf cy.causal cy.pdf di/answer.causal di/figure.png ed/scan.jpg data.bin".split():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("P(y|do(x)) = sum_z P(y|x,z) P(z)")
    result = run("check", ".", "--problem", PROBLEM, "--format", "csv")
    rows = [line.replace(os.sep, "/").split(",")[:2] for line in result.stdout.splitlines()[1:]]
    assert result.exit_code == 2 and dict(rows) == {
        "./ann.txt": "0",
        "./bo.pdf": "2",
        "./cy.causal": "0",
        "./di/answer.causal": "0",
        "./ed/scan.jpg": "2",
    }
