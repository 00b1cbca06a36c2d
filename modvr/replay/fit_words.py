"""A fit's parameters in words, with the qualifications that must go wherever they go."""

from typing import Literal

from modvr.core.parameters import ModuleParameters


def is_identified(module: ModuleParameters, parameter: Literal["r", "γ"]) -> bool:
    """`not_identified` begins with the parameters that it is about, or with none if it is about both."""
    if not module.not_identified:
        return True
    named = module.not_identified.partition("not identified")[0].split()
    return bool(named) and parameter not in named
