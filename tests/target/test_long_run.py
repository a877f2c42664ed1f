# SPDX-License-Identifier: MIT
"""The device's statistics under QEMU: at any instruction of fold(), and after a million runs."""

from single_step import Stepper

CONVS = [1_500_000_000, 1_500_000_000, 900, 1_600_000_000, 70_000]


def test_an_image_taken_at_any_instruction_of_fold_has_exact_figures(flatring, firmware, tmp_path):
    program = firmware("long_run")
    with Stepper(program, tmp_path, "stepped") as processor:
        for runs in range(1, len(CONVS) + 1):
            processor.run_to("begin_steps")
            images = [processor.read_and_step()]
            while images[-1][0] == 0:  # stepped.finished
                image = processor.read_and_step()
                if image != images[-1]:
                    images.append(image)
            assert len(images) > 30
            path = tmp_path / f"steps{runs}.ram"
            path.write_bytes(b"".join(images))
            summary = flatring.json(
                "summary", path, "--no-join", "--pick", "all", "--elf", program.elf
            )
            assert len(summary["traces"]) == len(images) and summary["health"]["damaged"] == 0

            # The summary adds up the images, each of which must give the same.
            rows = {row["name"]: row for row in summary["lifetime"]}
            convs = CONVS[:runs]
            truth = {"conv": convs, "dense": [40] * runs, "infer": [conv + 40 for conv in convs]}
            for name, durations in truth.items():
                figures = [rows[name][key] for key in ("count", "total", "min", "max")]
                totals = [len(images) * runs, len(images) * sum(durations)]
                assert figures == [*totals, min(durations), max(durations)], (runs, name)
            extras = (
                rows.get("extra", {"count": 0})["count"] + summary["lifetime_health"]["table_full"]
            )
            assert extras == (len(images) if runs == len(CONVS) else 0)
            assert summary["lifetime_health"]["missed"] == 0
            assert summary["worst_run"]["duration"] == max(convs) + 40
            assert not any("longest run" in text for text in summary["lifetime_health"]["warnings"])


def test_one_image_tells_of_a_million_runs_through_4_kib(flatring, firmware, tmp_path):
    firmware("long_run").run(tmp_path)
    random, truth = 1, []
    for run in range(1_000_000):
        random = (random * 1664525 + 1013904223) % 2**32
        conv = 20_000 + (random >> 20) + (random >> 17 if run % 64 == 0 else 0)
        truth.append(conv + (90_000 if run == 654_321 else 5_000 + (random >> 12 & 255)))
    image = tmp_path / "million.ram"
    summary = flatring.json("summary", image)
    assert summary["runs"]["complete"] < 64
    assert summary["health"]["checked"] and summary["lifetime_health"]["whole"]
    row = summary["lifetime"][0]
    assert (row["name"], row["count"], row["total"]) == ("infer", len(truth), sum(truth))
    assert (row["min"], row["max"]) == (min(truth), max(truth))
    p99 = sorted(truth)[989_999]
    assert abs(row["p99"] - p99) <= p99 * row["error_percent"] / 100 < p99 * 0.07

    explained = flatring.json("explain", "infer", image)
    assert (explained["run"], explained["duration"]) == (654_321, max(truth))
    assert "dense" in explained["causes"][0]["name"] and explained["causes"][0]["time"] == 90_000
