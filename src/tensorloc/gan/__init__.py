"""TGAN: the generator TSCN, the discriminator, and their training on hidden measurements."""

from tensorloc.gan.lista import ListaT
from tensorloc.gan.refinement import Refinement, refine
from tensorloc.gan.training import Tgan

__all__ = ["ListaT", "Refinement", "Tgan", "refine"]
