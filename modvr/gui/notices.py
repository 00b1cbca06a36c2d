"""What the status bar says of a study that has opened, and of the trial on show."""

from pathlib import Path

from modvr.core.errors import InputError
from modvr.core.trial import Study, Trial
from modvr.core.words import counted


def about_study(study: Study) -> str:
    simulated = all(trial.simulated for trial in study)
    noun = "walk" if all(trial.in_crowd for trial in study) else "trial"
    text = f"{counted(len(study), f'simulated {noun}' if simulated else noun)} open."
    if study.problems:
        text += f" Not opened: {_briefly(study.problems[0])}"
        if more := len(study.problems) - 1:
            text += f" (and {more} more)"
    elif study.cautions:
        text += f" Check {_briefly(study.cautions[0])}"
    elif simulated:
        text += " For real recordings, choose File > Download and open the real study."
    return text


def about_findings(trial: Trial) -> str:
    """Nothing for a sound recording."""
    text = ""
    if len(trial.findings) == 1:
        text = f"This recording {trial.findings[0]}."
    elif trial.findings:
        kinds = ", ".join(dict.fromkeys(finding.kind for finding in trial.findings))
        text = f"Found in this recording: {kinds}. For details, click “to check” under the trials."
    return text


def _briefly(problem: InputError) -> InputError:
    """Without its folders, which would push the cause out of the status bar."""
    return InputError(Path(problem.path.name), problem.cause, problem.line)
