"""Hanse: banks train one fraud model without pooling data.

Keyword options are named like the flags of the `hanse` command, with underscores.
"""

import importlib
from typing import TYPE_CHECKING

from hanse._core import Error as Error
from hanse._core import version

__version__ = version

if TYPE_CHECKING:
    from hanse._audit import Audit as Audit
    from hanse._audit import verify_audit as verify_audit
    from hanse._estimators import FraudClassifier as FraudClassifier
    from hanse._estimators import PrivateFraudClassifier as PrivateFraudClassifier
    from hanse._jobs import Analyst as Analyst
    from hanse._jobs import Job as Job
    from hanse._model import Card as Card
    from hanse._model import FittedModel as FittedModel
    from hanse._model import Model as Model
    from hanse._model import fit as fit
    from hanse._model import score as score
    from hanse._results import Results as Results
    from hanse._simulation import sample as sample
    from hanse._simulation import simulate as simulate
    from hanse._transactions import Profile as Profile
    from hanse._transactions import Recurring as Recurring
    from hanse._transactions import profile as profile
    from hanse._transactions import recurring as recurring
else:
    # Each name is imported when it is first used, so that the command does not wait for pandas and scikit-learn.
    _NAMES = {
        "_audit": ["Audit", "verify_audit"],
        "_estimators": ["FraudClassifier", "PrivateFraudClassifier"],
        "_jobs": ["Analyst", "Job"],
        "_model": ["Card", "FittedModel", "Model", "fit", "score"],
        "_results": ["Results"],
        "_simulation": ["sample", "simulate"],
        "_transactions": ["Profile", "Recurring", "profile", "recurring"],
    }
    _MODULES = {name: module for module, names in _NAMES.items() for name in names}
    __all__ = ["Error", *_MODULES]

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'hanse' has no attribute '{name}'")
        return getattr(importlib.import_module(f"hanse.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
