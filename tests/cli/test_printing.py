"""Printing works wherever standard output leads."""

import contextlib
import io

from modvr.cli.printing import say


def test_output_may_be_redirected_to_a_stream_with_no_encoding():
    with contextlib.redirect_stdout(io.StringIO()) as stream:
        say("22.6°")
    assert stream.getvalue() == "22.6°\n"
