import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings

import modvr
from tests.helpers import ROOT

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True, scope="session")
def private_folder_for_shared_fixtures(tmp_path_factory):
    """Fixtures that outlast a test are made before that test has a data folder of its own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MODVR_DATA_DIR", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(autouse=True)
def private_surroundings(monkeypatch, tmp_path_factory):
    """No test can reach the public address, or touch the user's data folder or cache."""
    monkeypatch.setenv("MODVR_STUDY_URL", "unreachable://")
    monkeypatch.setenv("MODVR_DATA_DIR", str(tmp_path_factory.mktemp("data")))
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture(scope="session")
def shared():
    folder = Path(os.environ.get("MODVR_REFERENCE_DATA") or ROOT.parent / "shared")
    if not (folder / "data" / "study").is_dir():
        reason = f"the reference data is not in {folder}; set MODVR_REFERENCE_DATA"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return folder


@pytest.fixture(scope="session")
def study(shared):
    return modvr.load(shared / "data" / "study")


@pytest.fixture(scope="session")
def reference(shared):
    return pd.read_csv(shared / "reference" / "paper-model.csv").set_index(["subject", "trial"])


@pytest.fixture(scope="session")
def samples():
    return modvr.load()


@pytest.fixture
def mirror(shared, monkeypatch):
    """The study on a loopback server. `faults` maps a file's name to a status, or to a way of spoiling it."""

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            fault = server.faults.get(self.path.lstrip("/"))
            if fault is None:
                return super().do_GET()
            if isinstance(fault, int):
                return self.send_error(fault)
            self.send_response(200)
            self.send_header("Content-Length", "5" if fault == "wrong" else "5000")
            self.end_headers()
            return self.wfile.write(b"other")

        def log_message(self, *arguments):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=shared / "data" / "study"))
    server.asked, server.faults = [], {}
    monkeypatch.setenv("MODVR_STUDY_URL", f"http://127.0.0.1:{server.server_port}")
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()
