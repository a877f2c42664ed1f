# shellcheck shell=bash
# SPDX-License-Identifier: MIT
#
# Runs the page's code on a scripted clock, and leaves trace.ram and stream.bin.

sed -n '/^...cpp$/,/^...$/{//d;s/flatring::ports::host/scripted_port/;p}' \
  "$FLATRING/docs/guides/long-run.md" >page.hpp
c++ -std=c++17 -I. -I"$FLATRING/include" "$FLATRING/tests/target/manual/guides/long_run.cpp" -o app
./app ram >trace.ram
./app >stream.bin
