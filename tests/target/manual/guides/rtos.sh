# shellcheck shell=bash
# SPDX-License-Identifier: MIT
#
# The page's capture is a stored one from the real kernel. test_rtos.py compiles the page's code.

gzip -dc "$FLATRING/tests/cli/freertos/late.stream.gz" >trace.bin
