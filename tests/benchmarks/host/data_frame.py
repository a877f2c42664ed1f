# SPDX-License-Identifier: MIT
"""Reads a capture, or its CSV export, into a data frame.

Prints the CPU seconds that this took after the imports, then the rows and the sum of their times.
"""

import sys
import time

import pandas as pd

path = sys.argv[1]
if path.endswith(".csv"):
    started = time.process_time()
    spans = pd.read_csv(path)
else:
    import flatring

    started = time.process_time()
    spans = flatring.load(path).spans()
print(time.process_time() - started, len(spans), spans["duration"].sum(), spans["self"].sum())
