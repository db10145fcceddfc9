"""The t-product algebra of `m x n x k` tensors, whose tubes lie on the last axis. Knows nothing of Wi-Fi."""

from tensorloc.tensor.algebra import block_circulant, t_identity, t_product, t_transpose
from tensorloc.tensor.svd import t_svd, tubal_rank, tube_norms

__all__ = ["block_circulant", "t_identity", "t_product", "t_svd", "t_transpose", "tubal_rank", "tube_norms"]
