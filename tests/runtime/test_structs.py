"""Struct classes: their fields, views, copies, and what they keep alive."""

import copy
import gc
import pickle
import subprocess
import sys
import weakref

import numpy as np
import pytest
from kit import gadget as g


def test_c_sees_every_kind_of_field():
    scene = g.Scene(
        name="hall",
        color=g.Color.BLUE,
        origin=(1, 2),
        matrix=[[1, 2, 3], [4, 5, 6]],
        low=7,
        signed_bits=-16,
        wide=2**60 - 1,
        as_float=1.0,
        title="".join(["ti", "tle"]),
        path=[g.Point(x=1), g.Point(x=2)],
    )
    scene.corners[1].x = 9
    scene.from_.depth = 3
    gc.collect()
    assert g.describe(scene)[1] == f"hall 2 2 9 6 7 -16 {2**60 - 1} {0x3F800000} 3 title 3"
    assert (scene.name, scene.title, scene.path_length, scene.matrix[1, 0]) == ("hall", "title", 2, 4)
    assert (scene.low, scene.signed_bits, scene.wide, scene.visible) == (7, -16, 2**60 - 1, False)
    assert scene.color is g.Color.BLUE
    assert "origin=Point(x=1.0, y=2.0)" in repr(scene)


@pytest.mark.parametrize(
    ("field", "value", "error"),
    [
        ("low", 8, OverflowError),
        ("signed_bits", 16, OverflowError),
        ("as_int", 2**31, OverflowError),
        ("name", "12345678", ValueError),
        ("name", "a\0", ValueError),
        ("matrix", [[1] * 4] * 2, ValueError),
        ("matrix", [[2**15]], OverflowError),
        ("origin", g.Config(), TypeError),
        ("corners", [(0, 0)] * 3, ValueError),
        ("data", "text", TypeError),
        ("colour", 1, AttributeError),
    ],
)
def test_a_bad_value_changes_nothing(field, value, error):
    scene = g.Scene()
    with pytest.raises(error):
        setattr(scene, field, value)
    assert scene == g.Scene()


def test_views_keep_their_owner_alive():
    corner, matrix = g.Scene(corners=[(1, 2), (3, 4)]).corners[1], g.Scene(matrix=[[1], [2]]).matrix
    gc.collect()
    assert (corner.y, matrix[0, 0]) == (4, 1)


def test_a_nested_view_outlives_every_name_for_its_struct():
    play = g.Play()
    alive, origin = weakref.ref(play), play.opening.origin
    play.opening.origin.x = 3
    del play
    others = [g.Play() for _ in range(9)]
    gc.collect()
    origin.y = 4
    assert (alive().opening.origin.x, alive().opening.origin.y) == (3, 4)
    assert all(other == g.Play() for other in others)
    del origin
    assert alive() is None


def test_reading_a_nested_struct_makes_no_cycle():
    gc.disable()
    try:
        play = g.Play()
        watched = [weakref.ref(each) for each in (play, play.opening, play.opening.origin)]
        del play
        assert [each() for each in watched] == [None] * 3
    finally:
        gc.enable()


@pytest.mark.parametrize("is_set_first", [False, True])
def test_a_nested_view_saves_its_struct_and_targets_from_a_dead_cycle(is_set_first):
    play, data = g.Play(), np.zeros(4)
    target = weakref.ref(data)
    if is_set_first:
        play.opening.data = data
    origin = play.opening.origin
    play.opening.data = data
    cycle = [play]
    cycle.append(cycle)
    del play, data, cycle
    gc.collect()
    origin.x = 5
    assert (origin.x, target() is not None) == (5, True)
    del origin
    gc.collect()
    assert target() is None


def test_a_subclass_with_a_finalizer_keeps_its_views_valid():
    ended = []

    class Noted(g.Scene):
        def __del__(self):
            ended.append(True)

    origin = Noted(origin=(1, 2)).origin
    assert (origin.y, ended) == (2, [])
    del origin
    assert ended == [True]


def test_multidimensional_arrays_keep_their_rows():
    assert g.Scene(matrix=[[1], [2, 3]]).matrix.tolist() == [[1, 0, 0], [2, 3, 0]]


def test_pointer_fields_pin_their_targets_also_in_copies():
    data = bytearray(4)
    scene = copy.copy(
        g.Scene(data=data, title="abc", visitor=lambda value, title, _: value + len(title), arguments=(1, 20))
    )
    gc.collect()
    assert (scene.data, g.visit_scene(scene)) == (g.address_of(data), 23)
    with pytest.raises(BufferError):
        data.append(0)


def test_initial_values_come_from_the_compiler():
    assert (g.Config().size, g.Config().magic, g.Config(2)[1].limit) == (16, 0xCAFE, -1)
    assert g.Stamped_v2().version == 8 | 2 << 24
    assert (g.Grid().x, g.cells((5,)), g.cells({"y": 3})) == (1, 5, 3)
    assert g.get_config().limit == 5
    config = g.Config(limit=10)
    assert (g.get_config(config), config.limit) == (None, 16)


def test_by_value():
    assert g.scale(g.Point(x=1, y=2), 3) == g.scale(1 + 2j, 3) == g.Point(x=3, y=6)
    for wrong, error in [
        (g.Point(2), ValueError),
        (b"short", ValueError),
        (5, TypeError),
        (g.Config(), TypeError),
        ((1, 2, 3), TypeError),
    ]:
        with pytest.raises(error, match="argument 'point'"):
            g.scale(wrong, 1)


def test_binary_handles_survive_bytes_and_pickle():
    raw = bytes([0, 255, 0, 7] * 4)
    for handle in (g.Id.from_bytes(raw), g.echo_id(raw), pickle.loads(pickle.dumps(g.Id(internal=raw)))):
        assert bytes(handle) == handle.internal == raw


def test_unions_and_alignment():
    assert g.Value(real=1).bytes == b"\0\0\x80?"
    assert {g.Map().ptr % 128 for _ in range(50)} == {0}
    storage = g.Map(2)
    with pytest.raises(ValueError, match="aligned to 128"):
        g.Map.from_buffer(memoryview(storage)[8:136])


def test_a_flexible_array_runs_to_the_end_of_its_memory():
    assert g.Blob.from_buffer(bytearray(b"\1\0\0\0" + b"0123456789")).data == b"0123456789"


def test_views_of_foreign_memory():
    values = np.zeros(3, g.Point.dtype)
    g.Point.from_data(values)[1].y = 5
    g.Point.from_ptr(values.ctypes.data, 3, owner=values)[2] = (6, 7)
    assert values.tolist() == [(0, 0), (0, 5), (6, 7)]
    assert g.Point.from_buffer(values).y.tolist() == [0, 5, 7]
    frozen = g.Point.from_ptr(values.ctypes.data, readonly=True)
    with pytest.raises(ValueError, match="read-only"):
        frozen.x = 1
    with pytest.raises(ValueError, match="address 0"):
        g.Point.from_ptr(0)
    with pytest.raises(IndexError):
        g.Point(2)[2]


def test_the_dtype_matches_the_layout():
    scene = g.Scene(name="n", corners=[(0, 0), (3, 4)], matrix=[[0], [0, 8]])
    record = np.frombuffer(scene, g.scene_dtype)[0]
    assert (record["name"], record["corners"][1]["y"], record["matrix"][1, 1]) == (b"n", 4, 8)


def test_numpy_is_optional():
    code = "import sys; sys.modules['numpy'] = None; from kit.gadget import *"
    code += "; print(scale((1, 2), 2), hasattr(Point, 'dtype'))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "Point(x=2.0, y=4.0) False\n"


def test_an_address_lets_go_of_what_a_pointer_held():
    scene, points = g.Scene(), g.Point(2)
    scene.path = 4096
    scene.path, watcher = points, weakref.ref(points)
    del points
    assert scene.path == watcher().ptr
    scene.path = 2**40 + 8
    assert (watcher(), scene.path) == (None, 2**40 + 8)
