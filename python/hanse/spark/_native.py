"""The native submodule, under a name that has a stub."""

from hanse._core.spark import *  # noqa: F403
