"""An export in a child process, which leaves the window free and safe.

The job goes to the child's standard input, and reports come back as lines of JSON. Closing that pipe
cancels the export, so the child also cleans up and leaves if the window dies.
"""

import json
import os
import pickle
import subprocess
import sys

from modvr.core.errors import CancelledError, ModvrError, describe
from modvr.core.progress import Progress
from modvr.export.job import Export


def render_in_child(job: Export, progress: Progress) -> None:
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdin and child.stdout
        pickle.dump(job, child.stdin)
        child.stdin.close()
        for line in child.stdout:
            report = json.loads(line)
            if isinstance(report, str):
                raise ModvrError(report)
            progress(*report)
    if child.returncode:
        raise ModvrError(f"the export stopped unexpectedly (exit status {child.returncode})")


def _serve() -> None:
    reports = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # whatever a library prints is not a report

    def report(content: object) -> None:
        try:
            os.write(reports, json.dumps(content).encode() + b"\n")
        except OSError:
            raise CancelledError from None

    from modvr.export.render import render

    try:
        render(pickle.load(sys.stdin.buffer), lambda done, total: report([done, total]))
    except (CancelledError, KeyboardInterrupt):
        sys.exit(1)
    except Exception as error:
        report(describe(error))


if __name__ == "__main__":
    _serve()
