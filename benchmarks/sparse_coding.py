"""Time `tensorloc.sparse_code` beside SPORCO's FISTA on the block-circulant matrix, both in float32.

    python benchmarks/sparse_coding.py [--rows 16] [--atoms 32] [--largest 4e5]

SPORCO is given its matrix and step ready made, and ours is timed from the raw arrays. SPORCO runs twice:
as it comes, and with `FastSolve`, which drops the statistics that it keeps on each iteration.
Times are one thread's processor time.
"""

import argparse
import itertools
import time

import numpy as np
from side_by_side import race
from sporco.pgm.bpdn import BPDN

from tensorloc.sparse import objective, sparse_code
from tensorloc.tensor import block_circulant, t_product
from tensorloc.tensor.threads import one_thread

PENALTY, ITERATIONS = 0.05, 50


@one_thread()
def compare(m, r, k, n):
    random = np.random.default_rng(0)
    dictionary = random.standard_normal((m, r, k), np.float32)
    dictionary /= np.linalg.norm(dictionary, axis=(0, 2), keepdims=True)
    planted = random.standard_normal((r, n, k), np.float32) * (random.random((r, n, k)) < 0.05)
    signals = t_product(dictionary, planted) + 0.01 * random.standard_normal((m, n, k), np.float32)

    matrix = block_circulant(dictionary)
    stacked = np.ascontiguousarray(signals.transpose(2, 0, 1).reshape(k * m, n))
    lipschitz = np.linalg.norm(np.fft.fft(dictionary), 2, axis=(0, 1)).max() ** 2
    settings = {"MaxMainIter": ITERATIONS, "L": lipschitz, "RelStopTol": 0}
    (ours, codes), (theirs, peer_codes), (bare, _) = race(
        lambda: sparse_code(signals, dictionary, PENALTY, ITERATIONS, device="cpu"),
        lambda: BPDN(matrix, stacked, PENALTY, BPDN.Options(settings)).solve(),
        lambda: BPDN(matrix, stacked, PENALTY, BPDN.Options(settings | {"FastSolve": True})).solve(),
        clock=time.process_time,
    )
    assert codes.dtype == peer_codes.dtype == np.float32
    reached = objective(signals, dictionary, codes, PENALTY)
    peer_reached = objective(signals, dictionary, peer_codes.reshape(k, r, n).transpose(1, 2, 0), PENALTY)
    gap = 100 * (reached / peer_reached - 1)
    print(f"| {k} | {n:,} | {ours:.4f} | {theirs / ours:.1f} | {bare / ours:.1f} | {gap:+.5f}% |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=16)
    parser.add_argument("--atoms", type=int, default=32)
    parser.add_argument("--largest", type=float, default=4e5, help="skip cases with more tube x signals")
    args = parser.parse_args()
    print(
        "| Tube | Signals | tensorloc, s | SPORCO / ours | FastSolve / ours | Objective |\n"
        + "|---" * 6
        + "|"
    )
    for k, n in itertools.product((4, 8, 16, 32, 128), (100, 1000, 10_000, 100_000)):
        if k * n <= args.largest:
            compare(args.rows, args.atoms, k, n)
