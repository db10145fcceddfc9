"""TSCN, the generator: LISTA-T, three fully connected layers and the fine dictionary."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn
from torch.nn.functional import relu, softplus

from tensorloc.gan.lista import ListaT
from tensorloc.gan.patches import FAINT, MIDDLE, PIXELS, Neighbourhoods, Patches
from tensorloc.sparse.coupled import CoupledDictionaries
from tensorloc.tensor.algebra import circulant

ATOMS = 8
WIDTH = 64
_ENTRIES_AT_ONCE = 2**14


@dataclass(frozen=True, eq=False)
class Generated:
    """For each patch, the level expected in its middle, and how a measurement there would stray from it."""

    level: Tensor
    codes: Tensor
    straying: Tensor

    def draw(self, random: torch.Generator) -> tuple[Tensor, Tensor]:
        """The chance that each AP is heard, and a level that it might then be heard at."""
        loss, shift, up, down = self.straying.unbind(1)
        # An AP that is missed now and then is louder when heard, so that its mean power stays as expected.
        expected = self.level.detach().clamp(min=0).square()
        when_heard = expected + 4 * loss.clamp(-10, 3).exp()
        noise = torch.randn(len(expected), generator=random).to(expected)
        stray = shift / 2 + noise * softplus(torch.where(noise > 0, up, down) - 0.5)
        return expected / when_heard, (when_heard.sqrt() + stray).abs() + FAINT


class Scn(nn.Module):
    """A sparse coding network: LISTA codes each coarse patch, and the fine dictionary gives its middle."""

    def __init__(self, dictionaries: CoupledDictionaries, steps: int = 2) -> None:
        super().__init__()
        self.lista = ListaT(
            torch.tensor(dictionaries.coarse, dtype=torch.float32), dictionaries.penalty, steps
        )
        self.fine = nn.Parameter(torch.tensor(dictionaries.fine, dtype=torch.float32))

    def forward(self, patches: Patches) -> Generated:
        codes = self.lista(patches.values)
        return Generated(patches.first + self.middle(codes), codes, codes.new_zeros(len(codes), 4))

    def middle(self, codes: Tensor) -> Tensor:
        return codes @ circulant(self.fine)[MIDDLE]

    @torch.no_grad()
    def generate(
        self, near: Neighbourhoods, kept: float = 1.0, random: torch.Generator | None = None
    ) -> Tensor:
        """Places x APs of levels, with the share `kept` of the correction to the first estimate.

        They are the expected levels; or, given `random`, levels as a survey might measure them.
        """
        levels = near.first.clone() if random is None else near.first.clamp(max=0)
        at_once = max(16, _ENTRIES_AT_ONCE // levels.shape[1])
        for start in range(0, len(near), at_once):
            patches = Patches.of(near[start : start + at_once])
            generated = self(patches)
            level = patches.first.lerp(generated.level, kept)
            if random is not None:
                chance, level = replace(generated, level=level).draw(random)
                level = level * (torch.rand(len(level), generator=random).to(level) < chance)
            levels[start + patches.place, patches.ap] = level
        return levels


class Tscn(Scn):
    """A sparse coding network whose code is reweighted by three fully connected layers.

    All APs share the weights, so their number and order do not matter. They also share what they see at
    a place, since a wall is the same wall to all of them.
    """

    def __init__(self, dictionaries: CoupledDictionaries) -> None:
        super().__init__(dictionaries)
        code = self.fine[0].numel()
        self.layers = nn.ModuleList(
            [nn.Linear(code + 2, WIDTH), nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, code + 1)]
        )
        self.straying = nn.Linear(WIDTH, 4)
        self.sampling = nn.Linear(PIXELS, WIDTH)
        self.gather = nn.Linear(WIDTH + 2 * PIXELS, WIDTH)
        self.share = nn.Sequential(
            nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH + code)
        )
        self.lines: Lines | None = None
        # Untrained, the layers change nothing, which leaves sparse coding over the coupled dictionaries.
        for parameter in (
            *self.layers[-1].parameters(),
            *self.share[-1].parameters(),
            *self.straying.parameters(),
        ):
            nn.init.zeros_(parameter)

    def forward(self, patches: Patches) -> Generated:
        codes = self.lista(patches.values)
        first = patches.first[:, None]
        hidden = self.layers[0](torch.cat([codes, first / 3 - 1, 2 * (-first.abs()).exp()], 1))
        hidden = relu(hidden + self.sampling(patches.support).index_select(0, patches.place))

        roughness = patches.pool(patches.values.square()).sqrt()
        seen = self.gather(torch.cat([patches.pool(hidden), roughness, patches.support], 1))
        if self.lines:
            seen = seen + self.lines.seen(patches)
        hint, shared_gain = self.share(seen).split([WIDTH, codes.shape[1]], 1)

        hidden = relu(self.layers[1](hidden) + hint.index_select(0, patches.place))
        gain, shift = self.layers[2](hidden).split([codes.shape[1], 1], 1)
        reweighted = codes * (gain + (1 + shared_gain).index_select(0, patches.place))
        correction = self.middle(reweighted) + shift[:, 0]
        if self.lines:
            correction = correction + self.lines.correction(patches, hidden)
        return Generated(patches.first + correction, codes, self.straying(hidden))


class Lines(nn.Module):
    """What a grid's hole can learn from its row and column: walls and streaks run on from the fine parts."""

    def __init__(self, rows: int, columns: int) -> None:
        super().__init__()
        self.rows, self.columns = (nn.Parameter(torch.zeros(count, WIDTH)) for count in (rows, columns))
        self.streakiness, self.trust = nn.Linear(4, WIDTH), nn.Linear(WIDTH, 4)

    def seen(self, patches: Patches) -> Tensor:
        assert patches.cell is not None and patches.streaks is not None
        row, column = patches.cell.T
        streakiness = self.streakiness(3 * patches.pool(patches.streaks.square()).sqrt())
        return self.rows.index_select(0, row) + self.columns.index_select(0, column) + streakiness

    def correction(self, patches: Patches, hidden: Tensor) -> Tensor:
        return (self.trust(hidden) * patches.streaks).sum(1)
