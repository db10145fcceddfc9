"""Timing that is fair on a busy machine: the contenders take turns, and each keeps its best."""

import time


def race(*contenders, seconds=0.5):
    """Each function's best time and its result, over as many turns as fit in `seconds`."""
    best, results = [float("inf")] * len(contenders), [None] * len(contenders)
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        for index, contender in enumerate(contenders):
            start = time.perf_counter()
            results[index] = contender()
            best[index] = min(best[index], time.perf_counter() - start)
    return list(zip(best, results, strict=True))
