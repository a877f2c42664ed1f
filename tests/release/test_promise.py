# SPDX-License-Identifier: MIT
"""The comparison that the other tests rely on allows additions, and nothing else."""

import pytest
from promise import differences, released_lines

SPAN = {"kind": "span", "end": 2**60, "output": True, "sizes": [1, 2], "warnings": ["old words"]}


def test_new_keys_new_kinds_and_new_words_are_allowed():
    now = [{"kind": "new"}, {**SPAN, "added": 1, "warnings": []}]
    assert not list(differences([SPAN], released_lines(now)))


@pytest.mark.parametrize(
    "now",
    [
        [],
        [SPAN, SPAN],
        [{**SPAN, "kind": "renamed"}],
        [{**SPAN, "end": 2**60 + 1}],
        [{**SPAN, "output": 1}],
        [{**SPAN, "sizes": [2, 1]}],
        [{**SPAN, "warnings": "one sentence"}],
        [{key: value for key, value in SPAN.items() if key != "warnings"}],
    ],
)
def test_a_lost_repeated_or_changed_part_is_a_difference(now):
    assert list(differences([SPAN], released_lines(now)))
