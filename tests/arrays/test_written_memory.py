"""Structs that the library thinks longer, lists that it changes, and memory that it keeps."""

import array
import gc
import weakref

import numpy as np
import pytest
from kit import algebra as a

ONES = 0x01010101


def test_a_struct_stands_for_its_first_member():
    choices = a.Choice(2, method=(6,))
    assert a.sum_ids(choices, 1) == a.sum_ids(choices[1]) == a.sum_ids(a.Answer(choice=choices[0])) == 6
    with pytest.raises(ValueError, match="holds 1 items, but count is 2"):
        a.sum_ids(choices, 2)
    with pytest.raises(TypeError, match="expected Method, not Statistics"):
        a.sum_ids(a.Statistics(), 1)


def test_a_single_struct_has_room_to_spare():
    alone, several, plain = a.Statistics(), a.Statistics(3), np.zeros(3, "i4")
    for target in (alone, several[1], plain[1:2]):
        a.get_statistics(target)
    assert alone.calls == ONES
    assert [each.calls for each in several] == plain.tolist() == [0, ONES, 0]


def test_an_array_of_structs_that_are_too_short_is_refused():
    assert a.list_statistics(1).calls == ONES
    for arguments in [(3,), (a.Statistics(3), 3)]:
        with pytest.raises(ValueError, match="longer than its header's"):
            a.list_statistics(*arguments)


@pytest.mark.parametrize("values", [[1, 0, 3], np.array([1, 0, 3], "u8"), array.array("q", [1, 0, 3])], ids=type)
def test_what_the_function_changes_is_written_back(values):
    a.double(values)
    assert list(values) == [2, 0, 6]


def test_memory_that_outlives_the_call_stays_until_it_is_released():
    log = np.zeros(8, "u1")
    watcher = weakref.ref(log)
    outcome, job = a.create_job([log, 8])
    del log
    gc.collect()
    assert outcome == 0
    a.run_job(job)
    assert (outcome, bytes(watcher()[:4])) == (42, b"done")
    a.destroy_job(job)
    assert int(outcome) == 42
    assert watcher() is None


def test_an_array_sees_what_is_written_later():
    log = np.zeros(8, "u1")
    options = np.array([log.ctypes.data, 8], "u8")
    _, job = a.create_job(options)
    a.run_job(job)
    a.destroy_job(job)
    assert options[1] == len(b"done\0")
