"""A model, and the choices that say how it is fitted."""

from dataclasses import dataclass, field, fields, replace

from modvr.core.digest import digest_of
from modvr.core.errors import ModvrError
from modvr.core.module import Module
from modvr.core.parameters import Fit
from modvr.core.protocol import STANDARD_PROTOCOL, Protocol
from modvr.core.trial import Trial
from modvr.core.words import named
from modvr.irl import registry
from modvr.irl.model import Model
from modvr.irl.splits import BY_CLIP, BY_SUBJECT, Split
from modvr.sim.modules import OF_ANY_ROOM
from modvr.sim.policies import Policy

OWN_SETTINGS = ("sparsity", "grid", "max_discount")
"""Besides the protocol's."""
SETTING_WORDS = {"sparsity": "λ (sparsity)", "grid": "grid of γ", "max_discount": "bound on γ (max_discount)"}


@dataclass(frozen=True)
class Method:
    model: str = registry.FULL_MODEL.name
    protocol: Protocol = STANDARD_PROTOCOL
    sparsity: float | None = None
    """λ in Eq. 10; None has cross-validation choose it."""
    grid: float | None = None
    """Search γ on a grid of this spacing, as the paper did, and not from several starts."""
    max_discount: float = 0.99
    """The paper's bound on γ. The poster's estimates were made with 0.9."""
    seed: int = 0
    """Of whatever is random in a fit."""
    pooled: bool = False
    """Whether one fit is made for everyone of a task, and not one for each person."""
    modules: tuple[Module, ...] = ()
    """Besides the room's own. A model that takes none passes over them."""
    definition: Model = field(default=registry.FULL_MODEL, repr=False)
    """The model itself, which travels with the method to other processes. By default it is found by name."""

    def __post_init__(self) -> None:
        if self.definition.name != self.model:
            object.__setattr__(self, "definition", registry.model_named(self.model))
        if self.sparsity is not None and not 0 <= self.sparsity <= 1e6:
            raise ModvrError(f"λ must be from 0 to a million, not {self.sparsity}")
        if self.grid is not None and not 0.001 <= self.grid <= 1:
            raise ModvrError(f"the grid's spacing must be from 0.001 to 1, not {self.grid}")
        if not 0.01 <= self.max_discount <= 0.9999:
            raise ModvrError(f"the bound on γ must be from 0.01 to 0.9999, not {self.max_discount}")
        if self.seed < 0:
            raise ModvrError(f"the seed must be 0 or more, not {self.seed}")
        if not all(isinstance(module, Module) for module in self.modules):
            raise ModvrError("modules must be a list of modvr.Module, or of their names")
        if len({module.name for module in self.modules}) < len(self.modules):
            raise ModvrError("two modules have the same name")
        if unused := self._unused_by(self.definition):
            raise ModvrError(
                f"the model {self.model} has no {SETTING_WORDS.get(unused[0], unused[0])} to set"
            )

    def _unused_by(self, model: Model) -> list[str]:
        """The settings that are not at their defaults, and that the model does not take."""
        own = [name for name in OWN_SETTINGS if getattr(self, name) != getattr(Method, name)]
        return [name for name in [*own, *self.protocol.departures()] if name not in model.settings]

    def with_model(self, model: str | Model) -> Method:
        """Another model, with those settings that still apply."""
        if isinstance(model, str):
            model = self.definition if model == self.model else registry.model_named(model)
        unused = self._unused_by(model)
        protocol = replace(
            self.protocol, **{name: getattr(Protocol, name) for name in unused if name not in OWN_SETTINGS}
        )
        own = {name: getattr(Method, name) for name in unused if name in OWN_SETTINGS}
        return replace(self, model=model.name, definition=model, protocol=protocol, **own)

    @property
    def modules_passed_over(self) -> str:
        """A sentence that names any modules which the model cannot take; or else nothing."""
        if not self.modules or "modules" in self.definition.settings:
            return ""
        which = named("module", [module.name for module in self.modules])
        return f"The model {self.model} takes no added modules, so it does not use the {which}."

    @property
    def has_own_code(self) -> bool:
        """Whether its model, or one of its modules, is a user's."""
        own_model = type(self.definition) is not type(registry.BUILT_IN.get(self.model))
        return own_model or any(module not in OF_ANY_ROOM.values() for module in self.modules)

    @property
    def digest(self) -> bytes:
        """Of its settings and its model's. It cannot cover a user's code, which may read anything."""
        settings = [getattr(self, one.name) for one in fields(self) if one.name != "definition"]
        return digest_of((settings, repr(sorted(vars(self.definition).items()))))

    def split_for(self, trial: Trial) -> Split:
        if trial.in_crowd:
            return BY_CLIP
        return BY_SUBJECT if self.pooled else self.definition.split

    @property
    def fit_s(self) -> float:
        """Roughly how long one fit takes."""
        return 1.0 if self.grid else self.definition.fit_s


PAPER = Method()


def model_of(fit: Fit) -> Model:
    return fit.definition or registry.model_named(fit.model, fit.plugins.get(fit.model))


def with_code(fit: Fit, method: Method = PAPER) -> Fit:
    """A fit that was saved or typed, with its model and its user-made modules: the method's, or plug-ins'."""
    definition = method.definition if method.model == fit.model else model_of(fit)
    rewarded = fit.parameters.values
    modules = {module.name: module for module in [*fit.modules, *method.modules] if module.name in rewarded}
    for name, plugin in fit.plugins.items():
        if name in rewarded and name not in modules:
            modules[name] = registry.optional_module_named(name, plugin)
    return replace(fit, definition=definition, modules=tuple(modules.values()))


def policy_of(fit: Fit) -> Policy:
    if fit.log is not None:
        raise ModvrError(
            f"the fit to the decision log {fit.log} is not in the room's units, so it cannot walk there"
        )
    return model_of(fit).policy(fit)
