# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# The set-up that the entry scripts share. Source it; it changes to the top of the checkout.
#
#   install_packages LEVEL                the Debian packages of tools/packages/*.txt, for
#                                         demo, windows, check or interop
#   prepare_lint_environment              ruff and mypy, in $lint_environment
#   prepare_interop_environment           ExecuTorch and other peers, in $interop_environment
#   build_command                         the flatring command, in $FLATRING_BUILD
#   $python                               the Python that sees the packages installed here

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit 2

export FLATRING_BUILD=${FLATRING_BUILD:-$PWD/build/native}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/flatring
lint_environment=$cache/lint
interop_environment=$cache/interop

has_apt() { command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; }

# The python3 on PATH may be pyenv's or Conda's, which does not see Debian's packages.
python=python3
if has_apt; then python=/usr/bin/python3; fi

say() { printf '%s\n' "$*" >&2; }

# Prints the packages that a level needs, one a line.
packages_for() {
  local list
  for list in tools/packages/*.txt; do
    case $1:${list##*/} in
      demo:build.txt | demo:demo.txt) ;;
      windows:build.txt | windows:interop-mingw.txt) ;;
      demo:* | windows:* | check:interop*) continue ;;
    esac
    awk '{ sub(/#.*/, "") } NF { print $1 }' "$list"
  done | sort -u
}

install_packages() {
  local package missing=() as_root=()
  if ! has_apt; then
    say "This is not Debian or Ubuntu, so nothing will be installed. If a step fails, install your"
    say "system's equivalents of: $(packages_for "$1" | xargs)"
    return
  fi
  for package in $(packages_for "$1"); do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  [[ ${#missing[@]} -gt 0 ]] || return 0

  if [[ $(id -u) != 0 ]]; then
    if ! command -v sudo >/dev/null; then
      say "Packages are missing and there is no sudo. As root, run: apt-get install ${missing[*]}"
      exit 2
    fi
    as_root=(sudo)
  fi
  say "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  # One unreachable source must not stop an installation that the others can serve.
  "${as_root[@]}" apt-get update -qq >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# prepare_environment FOLDER REQUIREMENTS...: does nothing while the requirements stay the same.
prepare_environment() {
  local folder=$1 wanted
  shift
  wanted=$(awk '{ sub(/(^|[ \t])#.*/, "") } NF' "$@" | sort -u)
  if ! "$folder/bin/python" -m pip --version >/dev/null 2>&1; then
    "$python" -m venv --clear "$folder"
  fi
  [[ $wanted != "$(cat "$folder/installed.txt" 2>/dev/null)" ]] || return 0

  say "Installing from PyPI into $folder: ${wanted//$'\n'/ }"
  printf '%s\n' "$wanted" >"$folder/wanted.txt"
  "$folder/bin/python" -m pip install --quiet -r "$folder/wanted.txt" >&2
  mv "$folder/wanted.txt" "$folder/installed.txt"
}

prepare_lint_environment() { prepare_environment "$lint_environment" tools/packages/lint.pip; }

prepare_interop_environment() {
  prepare_environment "$interop_environment" tests/interop/requirements/*.txt
}

# Runs a command, and shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || {
    say "$output"
    exit 2
  }
}

build_command() {
  [[ -f $FLATRING_BUILD/build.ninja ]] || quietly meson setup "$FLATRING_BUILD"
  say "Building the flatring command in ${FLATRING_BUILD#"$PWD"/}"
  if [[ -t 2 ]]; then
    ninja -C "$FLATRING_BUILD" tools/flatring/flatring >&2
  else
    quietly ninja -C "$FLATRING_BUILD" tools/flatring/flatring
  fi
}
