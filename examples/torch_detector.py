"""A small convolutional network, trained on the very blocks that it will be given.

python examples/torch_detector.py net.pt
drowsebench run smoke --detector examples/torch_detector.py:Convolutions --param weights=net.pt
"""

import sys

import numpy as np
import torch
from torch import nn

from drowsebench.bench import windows
from drowsebench.pipeline import Block, Decision
from drowsebench.scenarios import load_scenario
from drowsebench.synth import simulate


def network() -> nn.Module:
    layers = [nn.Conv1d(2, 8, 9, stride=3), nn.ReLU(), nn.Conv1d(8, 8, 5, stride=2), nn.ReLU()]
    return nn.Sequential(*layers, nn.AdaptiveAvgPool1d(1), nn.Flatten(), nn.Linear(8, 1))


def inputs(steering_deg: np.ndarray, offset_m: np.ndarray) -> torch.Tensor:
    """Rows of samples to a batch at 6 Hz, centred, with zeros where samples were lost."""
    batch = torch.tensor(np.stack([steering_deg[:, ::10] / 2, offset_m[:, ::10] * 4], axis=1), dtype=torch.float32)
    return (batch - batch.nanmean(dim=2, keepdim=True)).nan_to_num()


class Convolutions:
    channels = ("steering", "lane_offset")
    step_s = 10.0
    window_s = 60.0

    def __init__(self, weights: str) -> None:
        self.network, self.score = network(), 0.0
        self.network.load_state_dict(torch.load(weights))

    def update(self, block: Block) -> Decision:
        with torch.no_grad():
            chance = self.network(inputs(block["steering"][None], block["lane_offset"][None])).sigmoid().item()
        self.score += 0.1 * (chance - self.score)
        return Decision(alarm=self.score > 0.55, score=self.score)


if __name__ == "__main__":
    torch.manual_seed(0)
    drives = [simulate(load_scenario("ring-gradual"), driver, split="train") for driver in range(8)]
    cuts = [windows(drive, Convolutions.window_s, Convolutions.step_s) for drive in drives]
    x = torch.cat([inputs(cut["steering"], cut["lane_offset"]) for cut in cuts])
    y = torch.tensor(np.concatenate([cut.kss for cut in cuts]) >= 7.5, dtype=torch.float32)
    net = network()
    optimiser = torch.optim.Adam(net.parameters(), lr=0.01)
    for _ in range(300):
        batch = torch.randint(len(x), (64,))
        optimiser.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(net(x[batch])[:, 0], y[batch]).backward()
        optimiser.step()
    torch.save(net.state_dict(), sys.argv[1])
