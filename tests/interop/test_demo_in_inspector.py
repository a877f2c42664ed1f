# SPDX-License-Identifier: MIT
"""The demo's files, encoded on an emulated Cortex-M4, in the official verifier and Inspector."""

import inspector
import numpy as np
import spotter_model


def test_the_inspector_shows_each_layer_with_the_tensor_that_it_computed(flatring, demo):
    opened = inspector.open_and_print(demo / "trace.etdp", reference_output=None)
    (block,) = [block for block in opened.event_blocks if block.name == "Execute"]
    rows = {event.name: event for event in block.events}
    spans = [event for event in flatring.events(demo / "trace.etdp") if event["kind"] == "span"]

    for name in spotter_model.LAYERS:
        ticks = [span["end"] - span["start"] for span in spans if span.get("delegate_id") == name]
        assert list(rows[name].perf_data.raw) == ticks
        (tensor,) = rows[name].debug_data
        assert np.array_equal(tensor.numpy(), spotter_model.infer(0)[name])
