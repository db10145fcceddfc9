"""Sparse coding under the t-product: ISTA-T, dictionary learning and coupled super-resolution."""

from tensorloc.sparse.coding import objective, sparse_code
from tensorloc.sparse.coupled import CoupledDictionaries, learn_coupled, super_resolve
from tensorloc.sparse.dictionary import LearnedDictionary, learn_dictionary

__all__ = [
    "CoupledDictionaries",
    "LearnedDictionary",
    "learn_coupled",
    "learn_dictionary",
    "objective",
    "sparse_code",
    "super_resolve",
]
