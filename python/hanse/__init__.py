"""Hanse: banks train one fraud model without pooling data."""

from hanse._core import Error
from hanse._core import version as __version__

__all__ = ["Error", "__version__"]
