"""A fit's parameters in words, with the qualifications that must go wherever they go."""

from dataclasses import replace
from typing import Literal

from modvr.core.parameters import Fit, ModuleParameters, Parameters
from modvr.irl.method import model_of
from modvr.replay.edits import Edit
from modvr.replay.values import module_title

NOT_IDENTIFIED = "not identified"
Parameter = Literal["r", "γ"]


def is_identified(module: ModuleParameters, parameter: Parameter) -> bool:
    """`not_identified` begins with the parameters that it is about, or with none if it is about both."""
    if not module.not_identified:
        return True
    named = module.not_identified.partition(NOT_IDENTIFIED)[0].split()
    return bool(named) and parameter not in named


def fit_lines(fit: Fit, *, intervals: bool = False) -> list[str]:
    """A line for each module, and one for whatever else the model has fitted.

    A value that is not identified is never given. With `intervals`, the reason is.
    """
    lines = [_module_line(fit, module, intervals) for module in fit.parameters]
    model = model_of(fit)
    others = [model.describe(fit), *(f"{title} {value}" for title, value in model.tabulate(fit).items())]
    if rest := ", ".join(filter(None, others)):
        lines.append(rest[0].upper() + rest[1:])
    if fit.converged is False:
        lines.append("The fit did not converge.")
    return lines


def as_tuned(fitted: Fit, edit: Edit) -> Fit:
    """With an edit's parameters. One that the edit left alone is still as uncertain as it was."""

    def tuned(module: ModuleParameters) -> ModuleParameters:
        was = fitted.parameters[module.name] if module.name in fitted.parameters.values else module
        same_reward = module.reward == was.reward
        same_discount = module.discount == was.discount
        if same_reward and same_discount:
            return was
        kept: dict[Parameter, bool] = {"r": same_reward, "γ": same_discount}
        doubtful = [name for name, same in kept.items() if same and not is_identified(was, name)]
        return replace(module, not_identified=f"{doubtful[0]} {NOT_IDENTIFIED}" if doubtful else None)

    fit = edit.applied_to(fitted)
    return replace(fit, parameters=Parameters(tuple(map(tuned, fit.parameters))))


def _module_line(fit: Fit, module: ModuleParameters, intervals: bool) -> str:
    text = fit.describe(module)

    def value(parameter: Parameter, figure: str, interval: str) -> str:
        if not is_identified(module, parameter):
            return f"{parameter} {NOT_IDENTIFIED}"
        figure += f" (95% interval {interval})" if intervals and interval else ""
        return f"{parameter} {figure}".replace("-", "−")

    parts = [value("r", text.reward, text.reward_interval)]
    if module.reward:
        parts.append(value("γ", text.discount, text.discount_interval))
    if intervals and module.reward and is_identified(module, "γ"):
        parts.append(f"value halves in {text.halves_in}")
    reason = text.caveat.partition(": ")[2] if intervals else ""
    return f"{module_title(module.name)}: {', '.join(parts)}" + (f" ({reason})" if reason else "")
