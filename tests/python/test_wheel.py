"""What the wheel holds beside the module."""

import importlib.metadata
import re
import signal
import subprocess
import sys
from pathlib import Path

import flatring
from span_script import script_fixture  # noqa: F401

PACKAGE = Path(flatring.__file__).parent
# Those that the manylinux standard lets a wheel expect of every system.
SYSTEM = {"libc", "libm", "libgcc_s", "libstdc++", "libz"}


def test_there_is_one_version(command):
    assert command("--version").stdout.split() == ["flatring", flatring.__version__]
    assert importlib.metadata.version("flatring") == flatring.__version__


def test_the_headers_are_all_there(programs, root):
    def files(folder):
        return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.h*")}

    printed = subprocess.check_output([programs / "flatring-config", "--include-dir"], text=True)
    assert printed == flatring.get_include() + "\n"
    assert files(Path(flatring.get_include())) == files(root / "include") != {}


def test_the_module_and_the_command_take_their_libraries_from_the_wheel():
    for binary in (*PACKAGE.glob("_host*.so"), PACKAGE / "bin/flatring-command"):
        listing = subprocess.check_output(["ldd", binary], text=True)
        found = dict(re.findall(r"(\S+?)\.so\S* => (\S+)", listing))
        outside = {name for name, path in found.items() if "/flatring.libs/" not in path}
        assert outside <= SYSTEM and outside != found.keys(), listing


def test_the_command_ends_quietly_when_its_reader_does(command, script):
    core = script(ring=1 << 18).run()
    for _ in range(5000):
        core.span("work", 1)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([command.path, "events", core.save()], **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", -signal.SIGPIPE)


def test_a_users_program_is_checked_against_the_types(tmp_path):
    (tmp_path / "user.py").write_text(
        "import flatring\n"
        "capture = flatring.load('a', clock_hz=1)\n"
        "size: int = len(capture.spans().columns) + capture.tensors()[0].array.size\n"
        "wrong: str = capture.summary()\n"
    )

    def mypy(*arguments):
        command = [sys.executable, "-m", "mypy", "--strict", "--no-error-summary", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    [finding] = mypy("user.py").stdout.splitlines()
    assert finding.startswith("user.py:4: error: Incompatible types")
    package = mypy("--package", "flatring")
    assert package.returncode == 0, package.stdout + package.stderr
