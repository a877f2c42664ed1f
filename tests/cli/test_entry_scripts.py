# SPDX-License-Identifier: MIT
"""The entry scripts' set-up and last line, with stand-ins for the package manager."""

import shutil
import subprocess

import pytest


@pytest.fixture
def machine(root, tmp_path):
    """Runs set-up functions on a machine whose only programs are basic ones and those given."""
    programs = tmp_path / "bin"
    programs.mkdir()
    for name in ("awk", "cat", "dirname", "env", "mv", "sort", "xargs", "echo"):
        (programs / name).symlink_to(shutil.which(name))

    def run(commands, **stand_ins):
        for name, body in stand_ins.items():
            write_script(programs / name.replace("_", "-"), body)
        return subprocess.run(
            [shutil.which("bash"), "-c", f"source '{root}/tools/scripts/setup.sh'; {commands}"],
            env={"PATH": str(programs), "HOME": str(tmp_path)},
            capture_output=True,
            text=True,
            check=False,
        )

    return run


def write_script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def debian_without(*packages, user=0):
    return {
        "id": f"echo {user}",
        "apt_get": 'echo "apt-get $*"',
        "dpkg_query": f"case $4 in {'|'.join(packages)}) exit 1;; esac; echo installed",
    }


def test_the_demo_says_what_it_needs_and_installs_only_that(machine):
    result = machine("install_packages demo", **debian_without("meson", "clang-tidy", "chromium"))
    notice, _update, install = result.stderr.splitlines()
    assert notice == "Installing with apt-get: meson"
    assert install.startswith("apt-get install") and install.endswith("-recommends meson")


@pytest.mark.parametrize(
    ("level", "expected"), [("check", "clang-tidy"), ("interop", "chromium clang-tidy")]
)
def test_an_ordinary_user_installs_through_sudo(machine, level, expected):
    debian = debian_without("clang-tidy", "chromium", user=1000)
    result = machine(f"install_packages {level}", sudo='echo "sudo $*"', **debian)
    install = result.stderr.splitlines()[-1]
    assert install.startswith("sudo ") and install.endswith(f"-recommends {expected}")


def test_without_sudo_it_stops_with_the_command_to_run(machine):
    result = machine("install_packages demo", **debian_without("meson", user=1000))
    assert result.returncode == 2
    assert result.stderr.endswith("As root, run: apt-get install meson\n")


def test_nothing_happens_when_nothing_is_missing(machine):
    result = machine("install_packages interop", **debian_without("nothing"))
    assert (result.returncode, result.stderr) == (0, "")


def test_another_system_gets_a_list(machine):
    result = machine("install_packages demo")
    assert result.returncode == 0
    assert "qemu-system-arm" in result.stderr


def test_an_environment_is_refreshed_only_when_its_requirements_change(machine, tmp_path):
    write_script(tmp_path / "env" / "bin" / "python", "true")

    def installs(requirements):
        (tmp_path / "needs.txt").write_text(requirements)
        result = machine(f"prepare_environment '{tmp_path}/env' '{tmp_path}/needs.txt'")
        assert result.returncode == 0, result.stderr
        return "Installing" in result.stderr

    assert [installs(text) for text in ("a==1\n", "# why\na==1\n", "a==2\n")] == [True, False, True]


@pytest.mark.parametrize(
    ("check", "code", "last_line"),
    [
        ("echo 7 passed, 0 failed", 0, "7 passed, 0 failed"),
        ("echo 5 passed, 2 failed; exit 1", 1, "5 passed, 2 failed"),
        ("echo cannot install; exit 2", 1, "0 passed, 1 failed"),
    ],
)
def test_ci_ends_with_a_true_count(root, tmp_path, check, code, last_line):
    shutil.copytree(root / ".ci", tmp_path / ".ci")
    write_script(tmp_path / "tools" / "check", check)
    result = subprocess.run([tmp_path / ".ci" / "run"], capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout.splitlines()[-1]) == (code, last_line)
