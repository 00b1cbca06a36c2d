"""Finding models and modules by name: the built-in ones, those of plug-ins, and those that are installed.

Code is run only when the user asks for it, or has installed it. A saved file can only name what it needs.
"""

import inspect
import re
import runpy
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from modvr.core.errors import InputError, ModvrError, describe
from modvr.core.module import Module
from modvr.irl.bayesian.model import BayesianModel
from modvr.irl.keep_heading import KeepHeadingModel
from modvr.irl.model import Model
from modvr.irl.modular.model import BinaryRewardModel, FixedDiscountModel, FullModel, SparseModel
from modvr.irl.social_force import SocialForceModel
from modvr.irl.steering import SteeringModel
from modvr.irl.walker.model import WalkerModel
from modvr.sim.modules import OF_ANY_ROOM

ENTRY_POINTS = "modvr.plugins"
FULL_MODEL: Model = FullModel()
WALKER = WalkerModel()
BAYESIAN = BayesianModel()
BASELINE = KeepHeadingModel()
BUILT_IN: dict[str, Model] = {
    model.name: model
    for model in (
        FULL_MODEL,
        WALKER,
        SteeringModel(),
        SocialForceModel(),
        SparseModel(),
        BinaryRewardModel(),
        FixedDiscountModel(0.1, "#b4cdec"),
        FixedDiscountModel(0.5, "#6d9bd6"),
        FixedDiscountModel(0.99, "#2a5ea8"),
        BAYESIAN,
        BASELINE,
    )
}


@dataclass(frozen=True)
class Plugin:
    """What a plug-in holds, by name."""

    models: dict[str, Model] = field(default_factory=dict)
    modules: dict[str, Module] = field(default_factory=dict)


loaded = Plugin()
"""All that the plug-in files of this process hold. Their modules are part of every fit."""


def load_plugin(path: Path) -> Plugin:
    if not path.is_file():
        raise InputError(path, "there is no such plug-in file")
    try:
        plugin = _plugin_of(list(runpy.run_path(str(path), run_name="modvr_plugin").values()), path.name)
    except Exception as error:
        cause = describe(error).removeprefix("unexpected ")
        raise InputError(path, f"this plug-in failed: {cause}") from error
    if not plugin.models and not plugin.modules:
        raise InputError(path, "this plug-in defines no modvr.Module and no modvr.Model")
    loaded.models.update(plugin.models)
    loaded.modules.update(plugin.modules)
    return plugin


@cache
def installed() -> Plugin:
    """What packages offer through entry points. Each names a module, a model, or a file of them."""
    from importlib.metadata import entry_points

    found = Plugin()
    for entry in entry_points(group=ENTRY_POINTS):
        try:
            offered = entry.load()
            plugin = _plugin_of(
                list(vars(offered).values()) if inspect.ismodule(offered) else [offered], entry.name
            )
        except Exception as error:
            raise ModvrError(f"the installed plug-in {entry.name} failed: {describe(error)}") from error
        found.models.update(plugin.models)
        found.modules.update(plugin.modules)
    return found


def _plugin_of(things: list[object], source: str) -> Plugin:
    instances = [one for one in things if isinstance(one, Model) and not _is_built_in(type(one))]
    classes = [
        one for one in things if inspect.isclass(one) and issubclass(one, Model) and hasattr(one, "name")
    ]
    made = {type(model) for model in instances}
    instances += [one() for one in classes if one not in made and not _is_built_in(one)]
    plugin = Plugin()
    for model in instances:
        check_own_model(model)
        model.source = source
        plugin.models[model.name] = model
    modules = [one for one in things if isinstance(one, Module) and one.distances]
    plugin.modules.update({module.name: replace(module, source=source) for module in modules})
    return plugin


def _is_built_in(kind: type) -> bool:
    return any(kind is type(model) for model in BUILT_IN.values())


def check_own_model(model: Model) -> None:
    """Its name goes in commands, in saved files and in the names of a report's files."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,39}", name := str(getattr(model, "name", ""))):
        raise ModvrError(f"a model's name must be one short word in lower case, not {name!r}")
    if name in BUILT_IN and type(model) is not type(BUILT_IN[name]):
        raise ModvrError(f"the name {name!r} is taken by one of modvr's own models")


def models() -> dict[str, Model]:
    return BUILT_IN | installed().models | loaded.models


def optional_modules() -> dict[str, Module]:
    """Those that can be added to a fit by name."""
    return OF_ANY_ROOM | installed().modules | loaded.modules


def model_named(name: str, plugin: str | None = None) -> Model:
    """`plugin` is the one that a saved file says it came from."""
    if name in BUILT_IN:  # which spares most commands the search for installed packages
        return BUILT_IN[name]
    if name not in models():
        raise ModvrError(_missing("model", name, plugin, list(models())))
    return models()[name]


def optional_module_named(name: str, plugin: str | None = None) -> Module:
    """A name that a saved file gives to a user's module never stands for a built-in one."""
    modules = optional_modules() if plugin is None else installed().modules | loaded.modules
    if name not in modules:
        raise ModvrError(_missing("module", name, plugin, list(modules)))
    return modules[name]


def _missing(what: str, name: str, plugin: str | None, known: list[str]) -> str:
    if plugin is None:
        return f"there is no {what} called {name!r}; choose from: {', '.join(known)}"
    origin = f"the plug-in {plugin}" if plugin else "a script"
    option = "modules=" if what == "module" else "model="
    return f"it needs the {what} {name!r}, from {origin}; give that with --plugin, or in Python with {option}"
