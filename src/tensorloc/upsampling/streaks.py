"""Streaks: a grid is walked in lines, so a row or column often runs louder or fainter than its neighbours."""

import numpy as np
import torch
from scipy.ndimage import convolve1d
from torch import Tensor
from torch.nn.functional import embedding_bag

REACH = 16
_SCALES = (3.0, 10.0)
_ACROSS = np.array([0.5, 1.0, 0.0, 1.0, 0.5])


class Streaks:
    """`offset` lists the cells along a place's row and then its column, and `along` sums them up."""

    def __init__(self, levels: Tensor, known: np.ndarray) -> None:
        grid = np.zeros((*known.shape, levels.shape[1]), np.float32)
        grid[known] = levels.cpu().numpy()
        excess = []
        for axis in 0, 1:
            total, weight = (
                convolve1d(x, _ACROSS, axis, mode="constant")[known] for x in (grid, 1.0 * known)
            )
            excess.append((grid[known] * weight[:, None] - total) / (weight[:, None] + 0.1))
        self.excess = torch.as_tensor(np.array(excess)).to(levels)
        steps = torch.cat([torch.arange(-REACH, 0), torch.arange(1, REACH + 1)]).to(levels.device)
        self.offset = torch.cat([torch.stack([0 * steps, steps], 1), torch.stack([steps, 0 * steps], 1)])
        self.kernels = [(-steps.abs() / scale).exp() for scale in _SCALES]

    def along(self, index: Tensor) -> Tensor:
        """Places x APs x 4 mean excesses, near and far along each line, of the cells `index` (-1: none)."""
        means = []
        for excess, line in zip(self.excess, index.chunk(2, 1), strict=True):
            for kernel in self.kernels:
                weights = kernel * (line >= 0)
                weights /= weights.sum(1, keepdim=True) + 0.1 * kernel.sum()
                means.append(embedding_bag(line.clamp(min=0), excess, mode="sum", per_sample_weights=weights))
        return torch.stack(means, 2)
