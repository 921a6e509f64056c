"""A pointer field's target lasts wherever the pointer is copied to, and its count never exceeds it."""

import array
import copy
import ctypes
import gc
import pickle
import subprocess
import sys
import weakref

import numpy as np
import pytest
from kit import gadget as g

SIZE = g.Scene().nbytes


def watched_scene():
    """Return a scene, and a weak reference to the array that only it keeps alive."""
    data = np.zeros(4)
    return g.Scene(data=data), weakref.ref(data)


def is_alive(watcher):
    gc.collect()
    return watcher() is not None


def into_element(scene):
    scenes = g.Scene(3)
    scenes[1:][1] = scene
    return scenes[2]


def through_numpy(scene):
    return g.Scene.from_data(np.frombuffer(scene, g.Scene.dtype).copy())


@pytest.mark.parametrize(
    "duplicate",
    [
        copy.copy,
        copy.deepcopy,
        g.Scene.from_bytes,
        into_element,
        through_numpy,
        lambda scene: g.Scene.from_bytes(memoryview(scene).tobytes()),
        lambda scene: g.Scene.from_buffer(bytearray(scene)),
        lambda scene: copy.copy(g.Scene.from_ptr(scene.ptr)),
        lambda scene: copy.copy(g.Play(opening=scene)).opening,
        lambda scene: copy.copy(g.Play(acts=[{}, scene]).acts[1:]),
        lambda scene: g.Play(opening=bytearray(scene)).opening,
        lambda scene: g.Scene(data=scene.data),
    ],
)
def test_a_copy_keeps_the_target_and_then_lets_go(duplicate):
    scene, watcher = watched_scene()
    made = duplicate(scene)
    del scene
    assert is_alive(watcher)
    assert made.data == watcher().ctypes.data
    del made
    assert not is_alive(watcher)


def test_the_bytes_of_a_struct_keep_its_targets():
    scene, watcher = watched_scene()
    data = bytes(scene)
    del scene
    assert is_alive(watcher)
    assert g.Scene.from_bytes(data).data == watcher().ctypes.data
    assert type(pickle.loads(pickle.dumps(data))) is type(bytes(g.Scene())) is bytes


@pytest.mark.parametrize(
    ("make", "view"),
    [
        (lambda: np.zeros(2, g.Scene.dtype), lambda memory: g.Scene.from_data(memory[1:])),
        (lambda: bytearray(SIZE), g.Scene.from_buffer),
        (lambda: bytearray(SIZE), lambda memory: g.Scene.from_data(np.frombuffer(memory, g.Scene.dtype))),
        (lambda: array.array("B", bytes(SIZE)), g.Scene.from_buffer),
        (lambda: (ctypes.c_char * SIZE)(), g.Scene.from_buffer),
        (g.Scene, g.Scene.from_buffer),
        (g.Scene, lambda memory: g.Scene.from_ptr(memory.ptr, owner=memory)),
    ],
)
def test_a_target_lasts_as_long_as_the_memory_and_not_the_view(make, view):
    memory, data = make(), np.zeros(4)
    view(memory).data, watcher = data, weakref.ref(data)
    del data
    assert is_alive(watcher)
    del memory
    assert not is_alive(watcher)


def test_in_memory_of_no_known_owner_a_target_lasts_until_it_is_replaced():
    memory, data = g.Scene(), np.zeros(4)
    g.Scene.from_ptr(memory.ptr).data, watcher = data, weakref.ref(data)
    del data
    assert is_alive(watcher)
    g.Scene.from_ptr(memory.ptr).data = None
    assert not is_alive(watcher)


def test_a_pointer_that_is_set_to_its_own_address_keeps_its_target():
    scene, watcher = watched_scene()
    scene.data = scene.data
    assert is_alive(watcher)


def test_a_view_of_what_a_field_points_to_keeps_it():
    points = g.Point(2)
    scene, watcher = g.Scene(path=points), weakref.ref(points)
    view = g.Point.from_ptr(scene.path, 2)
    del points, scene
    assert is_alive(watcher)
    assert view.ptr == watcher().ptr


@pytest.mark.parametrize("acts", [[], [{}, {}]])
def test_overwriting_structs_lets_go_of_their_targets(acts):
    scene, watcher = watched_scene()
    play = g.Play(acts=[{}, scene])
    del scene
    play.acts = acts
    assert not is_alive(watcher)


def test_kernel_arguments_keep_what_their_structs_pointed_to():
    argument, watcher = watched_scene()
    scene = g.Scene(arguments=(argument,))
    argument.data = None
    assert is_alive(watcher)
    scene.arguments = None
    assert not is_alive(watcher)


def test_targets_travel_to_another_process():
    first = g.Scene(title="first", path=[(1, 0), (2, 0)], data=np.arange(3, dtype="u1"))
    first.next = g.Scene(title="second", next=first)
    from_c = ctypes.create_string_buffer(b"from C")
    play = g.Play(acts=[first, g.Scene(title=ctypes.addressof(from_c), data=np.uint64(4096))])
    code = """if True:
        import ctypes, pickle, sys
        from kit import gadget as g
        first, other = pickle.load(sys.stdin.buffer).acts
        second = g.Scene.from_ptr(first.next)
        print(g.describe(first)[1].split()[-2:], list(ctypes.string_at(first.data, 3)))
        print(second.title, g.Scene.from_ptr(second.next).title, other.title, other.data)
    """
    printed = subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps(play)).decode()
    assert printed.splitlines() == ["['first', '3'] [0, 1, 2]", "second first from C 4096"]


def test_a_loaded_struct_equals_the_saved_one_and_outlasts_it():
    scene = g.Scene(title="hello " * 20, path=[(1, 2)])
    saved = pickle.dumps(scene)
    assert pickle.loads(saved) == scene
    del scene
    others = [g.Scene(title="other " * 20, path=[(3, 4)]) for _ in range(50)]
    loaded = pickle.loads(saved)
    assert (loaded.title, g.Point.from_ptr(loaded.path).x, others[0].title) == ("hello " * 20, 1, "other " * 20)


class DeviceArray:
    @property
    def __cuda_array_interface__(self):
        return {"version": 3, "data": (1 << 40, False), "shape": (4,), "typestr": "<f4"}


@pytest.mark.parametrize(
    "fields",
    [
        {"data": DeviceArray()},
        {"data": np.zeros(4)[:2]},
        {"data": memoryview(bytearray(4))},
        {"path": g.Point(3)[0], "path_length": 3},
        {"visitor": print},
        {"arguments": (1, 2)},
    ],
)
def test_a_target_that_cannot_travel_is_refused(fields):
    with pytest.raises(pickle.PicklingError, match=f"Play's pointer {next(iter(fields))} .* set it to None"):
        pickle.dumps(g.Play(opening=fields))


def test_a_union_whose_pointer_was_overwritten():
    choice = g.Choice(text="words")
    assert pickle.loads(pickle.dumps(choice)).text == "words"
    choice.number = 5
    assert pickle.loads(pickle.dumps(choice)).number == copy.copy(choice).number == 5
    with pytest.raises(ValueError, match=r"cannot read text: there is no memory at 0x0*5$"):
        _ = choice.text


@pytest.mark.parametrize("start", [{"path": [(1, 0)] * 3}, {"path": 4096, "path_length": 3}])
@pytest.mark.parametrize(("path", "count"), [(None, 0), (0, 0), ([], 0), ([(1, 0)], 1), (g.Point(2), 2), (8192, 3)])
def test_the_count_follows_its_pointer(start, path, count):
    scene = g.Scene(**start)
    scene.path = path
    assert scene.path_length == count


def test_a_count_beyond_its_array_is_refused():
    scene = g.Scene(path=[(1, 0), (2, 0)])
    for same in (scene, copy.copy(scene), pickle.loads(pickle.dumps(scene)), g.Play(opening=scene).opening):
        same.path_length = 1
        same.path_length = np.int32(2)
        g.describe(same)
        same.path_length = 3
        for holder in (same, g.Scene(next=same)):
            with pytest.raises(ValueError, match="'scene': path_length is 3, but path holds 2 items"):
                g.describe(holder)
        same.path = [(1, 0)] * 3
        g.describe(same)
        same.path = [(1, 0), (2, 0)]
    assert g.Scene(path_length=9, path=scene.path).path_length == 2


def test_a_count_may_come_first_or_reach_on_from_an_element():
    assert g.Scene(path_length=2, path=4096).path_length == 2
    g.describe(g.Scene(path=g.Point(3)[1], path_length=2))
    with pytest.raises(ValueError, match="holds 2 items"):
        g.describe(g.Scene(path=g.Point(3)[1], path_length=3))


def test_a_shared_count_suits_the_shortest_array():
    pairs = g.Pairs(keys=[1], values=[4])
    pairs.keys = [1, 2, 3]
    assert pairs.count == 1
    pairs.values = [4, None, 6]
    assert pairs.count == 3
    assert g.Pairs(keys=[1, 2], values=None).count == 2
