"""Find the trials where the model does best and worst, and make a talk and a film of them.

    python examples/best_and_worst.py [STUDY]

Without a study it uses the simulated samples. It writes extremes.modvr and extremes.mp4 here.
"""

import json
import sys
from pathlib import Path

import modvr

SECONDS_EACH = 3

study = modvr.load(*sys.argv[1:])
ranked = modvr.evaluate(study).sort_values("route_gap_m").to_dict("records")
bookmarks = [
    {
        "trial": {name: row[name] for name in ("subject", "trial", "task")},
        "t": 10,
        "playing": True,
        "film_s": SECONDS_EACH,
        "view": {"caption": f"The {word} route: {row['route_gap_m']:.2f} m from the person's"},
    }
    for word, row in (("best", ranked[0]), ("worst", ranked[-1]))
]
places = [{"path": str(Path(path).resolve())} for path in sys.argv[1:]] or [
    {"path": ".", "within": "samples"}
]
talk = {"data": {"places": places}, "shown": bookmarks[0], "bookmarks": bookmarks}
Path("extremes.modvr").write_text(json.dumps({"format": "modvr-session", "version": 2, **talk}, indent=2))

modvr.render("extremes.modvr", "extremes.mp4", film=True, size=(1280, 720), overwrite=True)
print("Wrote extremes.mp4. To present the talk: modvr extremes.modvr, and press F5.")
