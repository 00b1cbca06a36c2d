import subprocess
import sys

from tests.helpers import PATIENCE_S

LOST_IN_A_FINALISER = """
import signal, time
from modvr.background.interrupts import interrupt_once

class Interrupted:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)

interrupt_once()
try:
    Interrupted()
    for _ in range(6000):
        time.sleep(0.01)
except KeyboardInterrupt:
    print("stopped")
"""


def test_a_ctrl_c_that_python_drops_still_stops_the_work_quietly():
    done = subprocess.run(
        [sys.executable, "-c", LOST_IN_A_FINALISER], capture_output=True, text=True, timeout=PATIENCE_S
    )
    assert (done.stdout, done.stderr) == ("stopped\n", "")
