"""The SRGAN baseline (Ledig et al., 2017), sized for radio maps: each AP's map is an image.

Its input is already on the fine grid, so it has no upscaling layers, and its content loss is the squared
error, as VGG's features mean nothing here.
"""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from tensorloc.gan.discriminator import reverse_gradient
from tensorloc.gan.training import descend, seeded
from tensorloc.upsampling.holes import Holes

CHANNELS = 16
BLOCKS = 3
CROP = 24
BATCH = 12
MOST_STEPS = 1800
ADVERSITY = 1e-3
_REHEARSALS = 8


def _conv(inputs: int, outputs: int, stride: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, 3, stride, padding=1)


class Srgan(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.head = nn.Sequential(_conv(3, CHANNELS), nn.PReLU())
        self.blocks = nn.ModuleList(
            nn.Sequential(_conv(CHANNELS, CHANNELS), nn.ReLU(), _conv(CHANNELS, CHANNELS))
            for _ in range(BLOCKS)
        )
        self.tail = _conv(CHANNELS, 1)
        nn.init.zeros_(self.tail.weight)
        self.discriminator = nn.Sequential(
            _conv(1, 8, 2), nn.LeakyReLU(0.2), _conv(8, 16, 2), nn.LeakyReLU(0.2), _conv(16, 1)
        )

    def forward(self, kriged: Tensor, known: Tensor) -> Tensor:
        """Both are images x 1 x rows x columns."""
        detail = kriged - nn.functional.avg_pool2d(kriged, 3, 1, 1, count_include_pad=False)
        inputs = torch.cat([3 * detail, kriged / 3, known], 1)
        features = self.head(inputs.contiguous(memory_format=torch.channels_last))
        for block in self.blocks:
            features = features + block(features)
        return kriged + self.tail(features) * (1 - known)


class SrganFiller:
    def __init__(self, holes: Holes, seed: int = 0, effort: float = 1.0) -> None:
        self.holes, self.rng = holes, np.random.default_rng(seed)
        self.steps = max(1, round(effort * np.clip(holes.levels.numel() / 100, 100, MOST_STEPS)))
        with seeded(seed):
            self.network = Srgan().to(holes.device)

    def train(self) -> Iterator[int]:
        """Yields the steps done, of `steps`."""
        rehearsals = [
            torch.stack([*map(self._images, self.holes.rehearsal(self.rng))]) for _ in range(_REHEARSALS)
        ]
        rows, columns = (min(CROP, *(r.shape[axis] for r in rehearsals)) for axis in (3, 4))

        def crop() -> Tensor:
            for _ in range(5):  # An AP that is not heard in a crop teaches nothing.
                images = rehearsals[self.rng.integers(_REHEARSALS)]
                ap, _, row, column = self.rng.integers(
                    np.array(images.shape[1:]) - [0, 0, rows - 1, columns - 1]
                )
                part = images[:, ap, :, row : row + rows, column : column + columns]
                if part[1].mean() > 0.05:
                    break
            return part

        def loss() -> Tensor:
            shown, kriged, answer = torch.stack([crop() for _ in range(BATCH)], 1)
            output = self.network(kriged, (~shown.isnan()).float())
            real = torch.where(answer.isnan(), output.detach(), answer)
            content = (output - real).square().sum() / (shown.isnan() & ~answer.isnan()).sum()
            # The discriminator learns at full strength; only the generator's side is weighted down.
            fake = reverse_gradient(output.detach().lerp(output, ADVERSITY))
            measured, generated = self.network.discriminator(torch.cat([real, fake])).chunk(2)
            return content + (softplus(-measured) + softplus(generated)).mean()

        return descend(self.network, loss, self.steps, 4e-3)

    @torch.no_grad()
    def filled(self) -> np.ndarray:
        known = torch.as_tensor(self.holes.known, device=self.holes.device)
        images = [
            self.network(ap, known.float()[None, None]) for ap in self._images(self.holes.kriged()).split(1)
        ]
        return self.holes.filled(torch.cat(images)[:, 0, ~known].T)

    def _images(self, dbm: np.ndarray) -> Tensor:
        return self.holes.to_levels(dbm).permute(2, 0, 1)[:, None]
