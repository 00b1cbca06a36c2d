"""The four tasks of the published study, which its files give only by number."""

from modvr.core.tasks import Instruction
from modvr.core.trial import Label

INSTRUCTIONS: dict[Label, Instruction] = {
    1: Instruction("follow the path", "path only", ("path",)),
    2: Instruction("follow and avoid", "avoid", ("path", "obstacle")),
    3: Instruction("follow and collect", "collect", ("path", "target")),
    4: Instruction("follow, avoid and collect", "avoid, collect", ("path", "target", "obstacle")),
}


def study_instruction(task: Label) -> Instruction:
    return INSTRUCTIONS.get(task, Instruction())
