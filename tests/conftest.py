import os
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings

import modvr
from modvr.background.importing import collect_garbage_seldom
from tests.helpers import ROOT

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")
collect_garbage_seldom()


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
    """Data that is missing by accident fails a CI run. One that cannot have the data has to say so."""
    setting = os.environ.get("MODVR_REFERENCE_DATA")
    if setting == "none":
        pytest.skip("MODVR_REFERENCE_DATA says that there is no reference data")
    folder = Path(setting or ROOT.parent / "shared")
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
    """The study on a loopback server.

    `faults` maps a file's name to a status, or to a way of spoiling it; or to a list of such, which are met
    once each. A status comes with `retry_after`, if that is set.
    """

    class Handler(SimpleHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def setup(self):
            super().setup()
            server.connections.append(self.client_address)

        def do_GET(self):
            server.asked.append(self.path)
            server.times.setdefault(self.path, []).append(time.monotonic())
            fault = server.faults.get(self.path.lstrip("/"))
            if isinstance(fault, list):
                fault = fault.pop(0) if fault else None
            self.close_connection = fault in ("cut", "dropped")
            if fault is None:
                super().do_GET()
            elif fault != "dropped":
                self.send_response(fault if isinstance(fault, int) else 200)
                if server.retry_after:
                    self.send_header("Retry-After", server.retry_after)
                self.send_header("Content-Length", "5000" if fault == "cut" else "5")
                self.end_headers()
                self.wfile.write(b"other")

        def log_message(self, *arguments):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=shared / "data" / "study"))
    server.asked, server.connections, server.faults, server.times = [], [], {}, {}
    server.retry_after = None
    monkeypatch.setattr("modvr.io.fetching.BACKOFF_S", 0)
    monkeypatch.setenv("MODVR_STUDY_URL", f"http://127.0.0.1:{server.server_port}")
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()
