"""The names of the methods, apart from their code so that the command's help loads nothing heavy."""

from typing import Literal

Method = Literal["tgan", "sparse", "trilinear", "kriging", "scn", "srgan"]
