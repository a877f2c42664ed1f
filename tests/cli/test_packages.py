"""A traced program builds and runs outside the checkout, in each way of getting flatring."""

import json
import os
import re
import shutil
import subprocess
import tarfile

import manual
import pytest

PROGRAM = """
#include <cstdio>
#include <flatring/flatring.hpp>
#include <flatring/ports/host.hpp>

struct config : flatring::default_config { using port = flatring::ports::host; };
flatring::storage<config> memory;
flatring::tracer<config> trace;

int main() {
  trace.attach(memory, config::port::clock_hz);
  { FLATRING_SPAN(trace, "outside", 7); }
  std::FILE* file = std::fopen("trace.etdp", "wb");
  const auto sink = [&](const uint8_t* bytes, size_t size) { std::fwrite(bytes, 1, size, file); };
  return flatring::write_etdump(trace, sink).ok() && std::fclose(file) == 0 ? 0 : 1;
}
"""

FIRMWARE = """
#include <flatring/flatring.hpp>
#include <flatring/ports/cortex_m.hpp>

struct config : flatring::default_config { using port = flatring::ports::cortex_m_dwt; };
flatring::tracer<config> trace;
void work() { FLATRING_SPAN(trace, "work"); }
"""

MESON_PROJECT = """
project('outside', 'cpp', default_options: ['cpp_std=c++17'])
{target}('outside', 'main.cpp', dependencies: dependency('flatring'))
"""

# It asks for C++11, so that it builds only if the target raises that.
CMAKE_PROJECT = """
cmake_minimum_required(VERSION 3.18)
project(outside CXX)
set(CMAKE_CXX_STANDARD 11)
{get_flatring}
add_executable(outside main.cpp)
target_link_libraries(outside PRIVATE flatring::flatring)
"""


def run(*command, cwd, **environment):
    result = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=os.environ | environment,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def prefix(build, tmp_path_factory):
    """What `meson install` puts down, moved to another place."""
    destination = tmp_path_factory.mktemp("installed")
    run("meson", "install", "--no-rebuild", "--destdir", destination, cwd=build)
    return next(destination.glob("**/bin/flatring")).parent.parent


@pytest.fixture(scope="module")
def repository(root, tmp_path_factory):
    """The source as it is now, committed to a repository of its own."""
    folder = tmp_path_factory.mktemp("source") / "flatring"
    shutil.copytree(root, folder, ignore=shutil.ignore_patterns(".git", "build"))
    run("git", "init", "-q", "-b", "main", cwd=folder)
    run("git", "add", "-A", cwd=folder)
    run(
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
        "commit",
        "-qm",
        "Test",
        cwd=folder,
    )
    return folder


@pytest.fixture
def project(tmp_path, prefix):
    class Project:
        folder = tmp_path

        def check(self, program):
            run(program, cwd=tmp_path)
            event = json.loads(
                run(prefix / "bin/flatring", "events", "--json", "trace.etdp", cwd=tmp_path)
            )
            assert (event["name"], event["instruction"]) == ("outside", 7)

        def cmake(self, get_flatring, *options):
            (tmp_path / "CMakeLists.txt").write_text(
                CMAKE_PROJECT.format(get_flatring=get_flatring)
            )
            run("cmake", "-B", "out", "-G", "Ninja", *options, cwd=tmp_path)
            run("cmake", "--build", "out", cwd=tmp_path)
            self.check(tmp_path / "out/outside")

        def meson(self, *options, target="executable"):
            (tmp_path / "meson.build").write_text(MESON_PROJECT.format(target=target))
            log = run(
                "meson", "setup", "out", "--force-fallback-for=flatring", *options, cwd=tmp_path
            )
            assert "Run-time dependency" not in log, "the subproject looked for a host library"
            run("ninja", "-C", "out", cwd=tmp_path)

        def wrap(self, repository):
            (block,) = manual.blocks_for(__file__)
            text = block.text.replace("URL", repository.as_uri())
            (tmp_path / "subprojects/flatring.wrap").write_text(text)

    (tmp_path / "main.cpp").write_text(PROGRAM)
    (tmp_path / "subprojects").mkdir()
    return Project()


def test_pkg_config_finds_the_installed_headers(project, prefix):
    flags = run(
        "pkg-config",
        "--define-prefix",
        "--cflags",
        "flatring",
        cwd=project.folder,
        PKG_CONFIG_LIBDIR=str(prefix / "share/pkgconfig"),
    )
    assert flags.split() == [f"-I{prefix / 'include'}"]
    run("c++", "-std=c++17", *flags.split(), "main.cpp", "-o", "outside", cwd=project.folder)
    project.check(project.folder / "outside")


def test_find_package_finds_the_installed_headers(project, prefix):
    project.cmake(
        "find_package(flatring 999 QUIET)\n"
        'if(flatring_FOUND)\n  message(FATAL_ERROR "any version will do")\nendif()\n'
        "find_package(flatring 0.1 REQUIRED)",
        f"-DCMAKE_PREFIX_PATH={prefix}",
    )


def test_fetch_content_takes_a_git_url(project, repository):
    project.cmake(
        "include(FetchContent)\n"
        f"FetchContent_Declare(flatring GIT_REPOSITORY {repository.as_uri()}\n"
        "  GIT_TAG main SOURCE_SUBDIR tools/cmake)\n"
        "FetchContent_MakeAvailable(flatring)"
    )


def test_add_subdirectory_takes_a_checkout(project, repository):
    project.cmake(f"add_subdirectory({repository / 'tools/cmake'} flatring)")


def test_a_meson_wrap_takes_a_git_url(project, repository):
    project.wrap(repository)
    project.meson()
    project.check(project.folder / "out/outside")


def test_a_meson_wrap_works_in_a_cross_build(project, repository, root, require):
    require("arm-none-eabi-g++")
    (project.folder / "main.cpp").write_text(FIRMWARE)
    project.wrap(repository)
    project.meson("--cross-file", root / "tools/cross/cortex-m0.ini", target="static_library")
    assert "T _Z4workv" in run("arm-none-eabi-nm", "out/liboutside.a", cwd=project.folder)


def test_the_release_archive_serves_as_a_subproject(project, repository):
    release = project.folder / "release"
    run("meson", "setup", release, "-Dcommand=false", cwd=repository)
    run("meson", "dist", cwd=release)
    with tarfile.open(next((release / "meson-dist").glob("flatring-*.tar.xz"))) as archive:
        archive.extractall(project.folder)
    unpacked = next(project.folder.glob("flatring-*"))
    run("meson", "setup", project.folder / "whole", cwd=unpacked)  # finds every source file
    unpacked.rename(project.folder / "subprojects/flatring")
    project.meson()
    project.check(project.folder / "out/outside")


@pytest.mark.parametrize("hidden", [{"CXX": "absent"}, {"PKG_CONFIG_LIBDIR": "absent"}])
def test_a_build_that_lacks_something_says_what_to_install(root, tmp_path, hidden):
    result = subprocess.run(
        ["meson", "setup", tmp_path, root],
        env=os.environ | {"CMAKE": "absent"} | hidden,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert result.returncode == 1
    assert re.search("apt-get install g[+][+] .* libfmt-dev", result.stdout[-1000:]), result.stdout
