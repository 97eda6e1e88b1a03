"""Write ResNet-50, with seeded weights, to standard output in one of torch-mlir's forms."""

from __future__ import annotations

import argparse
from typing import Any

import torch
from torch import nn
from torch_mlir import fx

# The number of blocks in each stage, and the channels in the middle of each block.
STAGES = [(3, 64), (4, 128), (6, 256), (3, 512)]


def normalized_convolution(inputs: int, outputs: int, size: int, stride: int = 1) -> Any:
    convolution = nn.Conv2d(inputs, outputs, size, stride, padding=size // 2, bias=False)
    norm = nn.BatchNorm2d(outputs)
    # A new batch norm holds only zeros and ones, which a trained one does not.
    for vector in (norm.weight, norm.bias, norm.get_buffer("running_mean")):
        nn.init.normal_(vector, std=0.3)
    nn.init.uniform_(norm.get_buffer("running_var"), 0.5, 1.5)
    return nn.Sequential(convolution, norm)


class Bottleneck(nn.Module):
    def __init__(self, inputs: int, width: int, stride: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(
            normalized_convolution(inputs, width, 1),
            nn.ReLU(),
            normalized_convolution(width, width, 3, stride),
            nn.ReLU(),
            normalized_convolution(width, 4 * width, 1),
        )
        self.shortcut = nn.Identity()
        if inputs != 4 * width:
            self.shortcut = normalized_convolution(inputs, 4 * width, 1, stride)

    def forward(self, x: Any) -> Any:
        return torch.relu(self.branch(x) + self.shortcut(x))


def resnet50() -> Any:
    layers = [normalized_convolution(3, 64, 7, 2), nn.ReLU(), nn.MaxPool2d(3, 2, padding=1)]
    channels = 64
    for stage, (blocks, width) in enumerate(STAGES):
        for block in range(blocks):
            layers.append(Bottleneck(channels, width, 2 if stage > 0 and block == 0 else 1))
            channels = 4 * width
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(channels, 1000))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("form", choices=["torch", "linalg-on-tensors", "tosa"])
    form = parser.parse_args().form
    torch.manual_seed(0)
    print(fx.export_and_import(resnet50().eval(), torch.zeros(1, 3, 224, 224), output_type=form))


if __name__ == "__main__":
    main()
