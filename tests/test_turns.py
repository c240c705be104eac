import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from iris_core import turns

MANY = range(1000)


@pytest.fixture
def asked(monkeypatch):
    """Released once for each time that a thread asks a window, which answers only when the test does."""
    questions = threading.Semaphore(0)
    monkeypatch.setattr(turns, "_window", turns._Window())
    monkeypatch.setattr(turns, "_TURN_SECONDS", 0)
    monkeypatch.setattr(turns, "_LONGEST_WAIT_SECONDS", 60)
    turns.share_with(questions.release)
    return questions


def test_a_long_loop_goes_on_only_when_the_window_answers(asked):
    done = []
    with ThreadPoolExecutor(1) as thread:
        work = thread.submit(lambda: [done.append(item) for item in turns.in_turns(MANY)])
        for batches in (1, 2):
            assert asked.acquire(timeout=60)
            assert len(done) == batches * turns._ITEMS_BETWEEN_LOOKS
            turns.answer() if batches == 1 else turns.share_with(None)
        work.result()
    assert done == list(MANY)


def test_a_window_that_waits_for_the_work_is_asked_only_once(asked, monkeypatch):
    monkeypatch.setattr(turns, "_LONGEST_WAIT_SECONDS", 0.01)
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(list, turns.in_turns(MANY)).result() == list(MANY)
    assert [asked.acquire(blocking=False) for _ in range(2)] == [True, False]


def test_short_loops_and_the_windows_own_never_wait(asked):
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(list, turns.in_turns("few")).result() == ["f", "e", "w"]
    assert list(turns.in_turns(MANY)) == list(MANY)
    assert not asked.acquire(blocking=False)
