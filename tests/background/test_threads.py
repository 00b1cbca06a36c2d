from contextlib import ExitStack

from threadpoolctl import threadpool_limits

from modvr.background.threads import _thread_pools, one_thread


def threads():
    return {pool["num_threads"] for pool in _thread_pools().select(user_api="blas").info()}


def test_the_limit_lasts_until_the_last_of_two_overlapping_fits_has_ended():
    with threadpool_limits(2, user_api="blas"), ExitStack() as second:
        before = threads()
        with one_thread():
            second.enter_context(one_thread())
        assert threads() <= {1}
        second.close()
        assert threads() == before
