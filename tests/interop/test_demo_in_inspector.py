# SPDX-License-Identifier: MIT
"""The demo's files, encoded on an emulated Cortex-M4, in the official verifier and Inspector."""

import inspector
import numpy as np
import spotter_model


def test_the_inspector_shows_each_layer_with_the_tensor_that_it_computed(flatring, demo):
    opened = inspector.open_and_print(demo / "trace.etdp")
    blocks = [block for block in opened.event_blocks if block.name.startswith("Execute")]
    spans = [event for event in flatring.events(demo / "trace.etdp") if event["kind"] == "span"]
    assert len(blocks) == 3

    for run, block in enumerate(blocks):
        rows = {event.name: event for event in block.events}
        for name, expected in spotter_model.infer(run).items():
            span = [span for span in spans if span.get("delegate_id") == name][run]
            assert list(rows[name].perf_data.raw) == [span["end"] - span["start"]]
            (tensor,) = rows[name].debug_data
            assert np.array_equal(tensor.numpy(), expected)
