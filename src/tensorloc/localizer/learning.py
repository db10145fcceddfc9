"""Training the localizer."""

import torch
from torch import Tensor

from tensorloc.localizer.lessons import IMPOSSIBLE, Lessons
from tensorloc.localizer.network import Localizer
from tensorloc.progress import Progress, silent

BATCH = 32
BLUR = 0.8  # cells around the true place that count as right
DISTANCE_WEIGHT = 0.6


def loss(logits: Tensor, lessons: Lessons) -> Tensor:
    """Cross-entropy against a blurred true place, plus a term for the error of the posterior mean."""
    log_posterior = torch.log_softmax(logits, dim=1)
    closeness = lessons.offset.square().sum(dim=2) / (-2 * BLUR**2) - 6 * lessons.wrong_floor
    closeness = closeness + IMPOSSIBLE * (lessons.log_prior == IMPOSSIBLE)
    shortlisted = closeness.amax(dim=1) > -5
    surprise = -(torch.softmax(closeness, dim=1) * log_posterior.clamp(min=-30)).sum(dim=1)
    error = (log_posterior.clamp(min=-30).exp()[:, None] @ lessons.offset).norm(dim=(1, 2))
    return (surprise * shortlisted + DISTANCE_WEIGHT * torch.log1p(error / 3)).mean()


def learn(
    localizer: Localizer, lessons: Lessons, steps: int, rate: float, seed: int, progress: Progress = silent
) -> None:
    random = torch.Generator().manual_seed(seed)
    optimizer = torch.optim.Adam(localizer.parameters(), rate, fused=True)
    # The warm-up, a tenth of the cycle, has to last more than one step.
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rate, total_steps=max(steps, 20), pct_start=0.1)
    for step in range(steps):
        batch = lessons.take(torch.randint(len(lessons.pairs), (BATCH,), generator=random))
        optimizer.zero_grad()
        loss(localizer(batch.pairs.float(), batch.log_prior), batch).backward()
        torch.nn.utils.clip_grad_norm_(localizer.parameters(), 2.0)
        optimizer.step()
        schedule.step()
        if step % 20 == 19 or step == steps - 1:
            progress("Training the localizer", step + 1, steps)
