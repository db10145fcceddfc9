"""Timing that is fair on a busy machine: the contenders take turns, and each keeps its best."""

import time


def race(*contenders, seconds=0.5, clock=time.perf_counter):
    """Each function's best time and its result, over as many turns as fit in `seconds`."""
    best, results = [float("inf")] * len(contenders), [None] * len(contenders)
    end = clock() + seconds
    while clock() < end:
        for index, contender in enumerate(contenders):
            start = clock()
            results[index] = contender()
            best[index] = min(best[index], clock() - start)
    return list(zip(best, results, strict=True))
