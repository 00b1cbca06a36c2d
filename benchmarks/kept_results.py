"""How soon whole-study statistics appear in a window that is opened again: `kept_results.py STUDY`.

Each chart is timed in a new process, from its being asked for to the whole of it being on show. The first
round fills an empty cache, and the later ones find it full.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from statistics import median

CHARTS = ("models", "angles", "parameters")
REOPENINGS = 3
GOAL_S = 1.0


def one_launch(folder: str, chart: str) -> dict[str, float]:
    from PyQt6.QtTest import QTest
    from PyQt6.QtWidgets import QApplication

    import modvr
    from modvr.gui.window import Window
    from modvr.replay.session import Session
    from modvr.replay.view import Scope

    app = QApplication([])
    window = Window(session := Session(modvr.load(folder)))
    window.show()
    while not window.settled:
        QTest.qWait(20)
    began = time.perf_counter()
    began_cpu = time.process_time()
    session.set_result(chart=chart, scope=Scope.STUDY)
    window.toggle_result()
    while window.results.worker.busy or window.result_view.picture is None:  # a partial chart does not count
        if window.settled and window.results.chart is None:
            sys.exit(window.results.remark)
        app.processEvents()
        time.sleep(0.005)
    window.result_view.repaint()
    taken = {"wall_s": time.perf_counter() - began, "cpu_s": time.process_time() - began_cpu}
    window.interrupt()
    return taken


def main(folder: str) -> None:
    def launched(chart: str) -> dict[str, float]:
        command = [sys.executable, __file__, folder, chart]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)

    print(f"chart        first, s   reopened, s   its CPU time, s   (the goal is {GOAL_S:g} s)")
    for chart in CHARTS:
        first = launched(chart)
        again = [launched(chart) for _ in range(REOPENINGS)]
        wall_s, cpu_s = (median(one[name] for one in again) for name in ("wall_s", "cpu_s"))
        print(f"{chart:12} {first['wall_s']:8.1f} {wall_s:13.2f} {cpu_s:17.2f}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) > 2:
        print(json.dumps(one_launch(*sys.argv[1:])))
    else:
        with tempfile.TemporaryDirectory() as os.environ["MODVR_DATA_DIR"]:
            main(sys.argv[1])
