"""Fetching files over connections that are kept open, and trying again after a passing failure."""

import math
import threading
from pathlib import Path

import requests
from requests.adapters import HTTPAdapter
from urllib3 import BaseHTTPResponse, Retry

from modvr.core.errors import CancelledError, ModvrError

TIMEOUT_S = 20
RETRIES = 4
CONNECTING_RETRIES = 2
"""Fewer, so that a computer with no network is told so within seconds."""
BACKOFF_S = 1.0
"""The first retry is at once. The others wait 2, 4 and 8 times as long as this."""
LONGEST_WAIT_S = 120
PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
BROKEN = (requests.ConnectionError, requests.Timeout, requests.exceptions.ChunkedEncodingError)


class Fetcher:
    """A downloader for pooch, which several threads may share."""

    def __init__(self) -> None:
        self._stopping = threading.Event()
        self._retry = _retry_until(self._stopping)
        self._session = requests.Session()
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(max_retries=self._retry))

    def __call__(self, url: str, path: str, _store: object) -> None:
        retry = self._retry
        while True:
            with self._session.get(url, timeout=TIMEOUT_S, stream=True) as response:
                response.raise_for_status()
                try:
                    Path(path).write_bytes(response.content)
                    return
                except BROKEN:  # requests retries only until the headers have come
                    if not retry.total:
                        raise
            retry = retry.increment("GET", url)
            retry.sleep()

    def stop_waiting(self) -> None:
        """Whatever waits to try again, now or later, gives up."""
        self._stopping.set()

    def close(self) -> None:
        self._session.close()


def _retry_until(stopping: threading.Event) -> Retry:
    class StoppableRetry(Retry):
        def sleep(self, response: BaseHTTPResponse | None = None) -> None:
            asked_s = self.get_retry_after(response) if response else None
            if asked_s and asked_s > LONGEST_WAIT_S:
                raise ModvrError(f"the server asks for a wait of {math.ceil(asked_s / 60)} minutes")
            if stopping.wait(asked_s or self.get_backoff_time()):
                raise CancelledError

    return StoppableRetry(
        total=RETRIES,
        connect=CONNECTING_RETRIES,
        backoff_factor=BACKOFF_S,
        status_forcelist=PASSING_STATUSES,
        raise_on_status=False,
    )


def cause_of(error: BaseException) -> str:
    """Why a file could not be fetched, in words."""
    if isinstance(error, ModvrError):
        return str(error)
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code} {error.response.reason}"
    if isinstance(error, requests.exceptions.SSLError):
        return "no secure connection was made; name a proxy's own certificate in REQUESTS_CA_BUNDLE"
    if isinstance(error, BROKEN):
        return "the connection failed"
    if isinstance(error, OSError):
        return error.strerror or str(error)
    return "what arrived does not have the published checksum"
