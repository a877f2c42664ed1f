# SPDX-License-Identifier: MIT
"""Exports the test models with PyTorch, each as a .pte and an ETRecord. Weights are seeded.

Usage: models.py FOLDER
"""

import copy
import sys
from pathlib import Path

import torch
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.devtools import generate_etrecord
from executorch.exir import to_edge, to_edge_transform_and_lower
from torch import nn
from torch._higher_order_ops.map import map as map_rows


def cnn(channels=4):
    return nn.Sequential(
        nn.Conv2d(1, channels, 3),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Flatten(),
        nn.Linear(channels * 9, 5),
        nn.Softmax(dim=1),
    )


class PartlyDelegated(nn.Module):
    """XNNPACK has no cumulative sum, so that stays on the CPU between two delegate calls."""

    def __init__(self):
        super().__init__()
        self.first = nn.Linear(8, 16)
        self.second = nn.Linear(16, 4)

    def forward(self, x):
        return torch.sigmoid(self.second(torch.cumsum(torch.relu(self.first(x)), dim=1)))


class Branches(nn.Module):
    """Takes one of two branches, by the sign of the input, and has three outputs."""

    def forward(self, x):
        y = torch.cond(x.sum() > 0, lambda x: x.sin() + x, lambda x: x.cos(), (x,))
        return y, y.argmax(dim=1), y > 0.5


class Loop(nn.Module):
    """Runs the same instructions once for each row."""

    def forward(self, x):
        return map_rows(lambda row: row.tanh() * row, x)


def save(folder, name, methods, partitioner=None):
    programs = {
        method: torch.export.export(model.eval(), (torch.ones(shape),))
        for method, (model, shape) in methods.items()
    }
    record = folder / f"{name}.etrecord"
    if partitioner:
        edge = to_edge_transform_and_lower(
            programs, partitioner=[partitioner], generate_etrecord=True
        )
        program = edge.to_executorch()
        program.get_etrecord().save(str(record))
    else:
        edge = to_edge(programs)
        graph = copy.deepcopy(edge)
        program = edge.to_executorch()
        generate_etrecord(str(record), graph, program)
    (folder / f"{name}.pte").write_bytes(program.buffer)


def main(folder):
    torch.manual_seed(1)
    image = (1, 1, 8, 8)
    save(folder, "cnn", {"forward": (cnn(), image)})
    save(folder, "wider_cnn", {"forward": (cnn(channels=6), image)})
    save(folder, "xnnpack", {"forward": (PartlyDelegated(), (2, 8))}, XnnpackPartitioner())
    save(folder, "branches", {"forward": (Branches(), (2, 3))})
    save(folder, "two_methods", {"forward": (nn.Sigmoid(), (2,)), "squash": (nn.Tanh(), (4,))})
    save(folder, "loop", {"forward": (Loop(), (3, 4))})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
