"""Bayesian variable selection with a spike-and-slab prior: EMVS and SSVS."""

from .emvs import emvs_path, log_g
from .gibbs import SSVSResult, ssvs
from .priors import LogisticPrior, NetworkPrior
from .results import EMVSModel, EMVSPath

__all__ = [
    "EMVSModel",
    "EMVSPath",
    "LogisticPrior",
    "NetworkPrior",
    "SSVSResult",
    "emvs_path",
    "log_g",
    "ssvs",
]
