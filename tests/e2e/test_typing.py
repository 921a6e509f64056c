"""What a type checker makes of generated stubs: it must find every planted mistake, and nothing in right code."""

import re
import subprocess
import sys

MANIFEST = """
[tool.orchestrate]
package = "works"

[tool.orchestrate.library.mill]
headers = "mill.h"
include-dirs = "."
soname = "libmill.so"
prefix = "mill"
handles = ["millSlot", "millToken"]
addresses = ["millAddress"]
function."millCreate|millOpenQueue|millClaim|millSign|millAllocate".returns = "made"
function.millGetName.fills.name = { size = "size", capacity = 8 }
function.millGetQueues.fills.queues = { count = "count", capacity = 8 }
function.millJoin.arrays.queues = "count"
function.millWeigh.scalars = ["factor", "result"]
struct.millPlan.arrays = { stages = "stageCount", grains = "grainCount" }

[tool.orchestrate.library.pump]
headers = "pump.h"
include-dirs = "."
soname = "libpump.so"
prefix = "pump"
"""
SHARED = "typedef enum { UNIT_GRAM, UNIT_TON } unit_t;\n"
MILL = """
#include "shared.h"
typedef struct millContext* millHandle;
typedef struct queue_st* millQueue;
typedef int millSlot;
typedef void* millToken;
typedef unsigned long long millAddress;
typedef enum { MILL_GRAIN_RYE, MILL_GRAIN_OAT } millGrain;
typedef enum { MILL_SPEED_SLOW, MILL_SPEED_FAST } millSpeed;
typedef int (*millWatcher)(millQueue queue, double load, const char* note, void* data);
typedef struct { int turns; float gap; } millStage;
typedef struct {
  millQueue queue;
  millGrain grain;
  int sizes[3];
  float weights[2][2];
  millStage fixed[2];
  millStage* stages;
  int stageCount;
  millGrain* grains;
  int grainCount;
  millWatcher watcher;
} millPlan;
extern const millQueue millMainQueue;
extern int millLevel;
static const millStage millFirstStage = {1, 0.5f};
struct __half { unsigned short bits; };
__half millHalve(__half whole);
void millCreate(millHandle* made);
void millOpenQueue(millHandle handle, millQueue* made);
void millClaim(millSlot* made);
void millSign(millToken* made);
void millAllocate(millAddress* made);
void millRelease(millSlot slot, millToken token, millAddress address);
void millWait(millQueue queue);
void millJoin(const millQueue* queues, int count);
void millGrind(millHandle handle, millGrain grain, int turns, float gap, bool sift);
void millWatch(millWatcher watcher, void* data);
void millGetName(char* name, int size, millHandle handle);
void millGetQueues(millHandle handle, millQueue* queues, int count);
void millWeigh(const float* factor, float* result, unit_t unit);
"""
PUMP = """
#include "shared.h"
typedef struct queue_st* pumpLine;
void pumpFlush(pumpLine line, unit_t unit);
"""

OPENING = """
import ctypes
from typing import assert_type
import numpy as np
from works import mill, pump

class Stream:
    def __cuda_stream__(self) -> tuple[int, int]: return 0, 0
class Wrapped:
    def __int__(self) -> int: return 0
class Foreign:
    def getPtr(self) -> int: return 0
def watcher(queue: int, load: float, note: str, data: int) -> int: return 0
def careful(queue: int, load: float, note: str | None, data: int) -> None: ...
def too_few(queue: int) -> int: return 0
def swapped(queue: int, note: str, load: float, data: int) -> int: return 0
def talkative(queue: int, load: float, note: str, data: int) -> str: return note

handle = mill.create()
queue = mill.open_queue(handle)
plan = mill.Plan()
"""

RIGHT = """
mill.wait(queue); mill.wait(0); mill.wait(None); mill.wait(np.uint64(1)); mill.wait(int(handle))
mill.wait(Stream()); mill.wait(Wrapped()); mill.wait(Foreign()); mill.wait(ctypes.c_void_p(1))
mill.wait(ctypes.pointer(ctypes.c_int())); mill.wait(plan.queue); mill.wait(mill.get_queues(handle)[0])
as_number: int = handle
assert_type(mill.halve(0.5), float); mill.halve(np.float16(1))
mill.wait(mill.main_queue); mill.level += 1; assert_type(mill.first_stage, mill.Stage)
pump.flush(queue, mill.Unit.TON); mill.weigh(1.0, pump.Unit.TON)
mill.release(mill.claim(), mill.sign(), mill.allocate() + 8); mill.release(0, None, 0)
assert_type(mill.allocate(), int)
mill.join([queue, 0, None, Stream()]); mill.join(mill.get_queues(handle)); mill.join(np.zeros(2, "u8"), 2)
mill.grind(handle, mill.Grain.RYE, 1, 0.5, True); mill.grind(handle, 1, mill.Speed.FAST, 1, 0)
mill.grind(np.intp(1), np.int32(1), np.int64(2), np.float32(0.5), np.bool_(True))
mill.watch(watcher, None); mill.watch(careful, 0); mill.watch(None, None); mill.watch(4096, None)
mill.watch(lambda queue, load, note, data: mill.wait(queue), None)
mill.watch(ctypes.CFUNCTYPE(None)(print), None)
assert_type(mill.get_name(handle), bytes); mill.get_name(handle=handle); mill.get_name(bytearray(8), 8, handle)
mill.get_name(None, 4, handle); mill.get_name(size=4, handle=handle); mill.get_name(bytearray(8), handle=handle)
assert_type(mill.weigh(np.float32(2), 0), float); mill.weigh(2.0, np.zeros(1, "f4"), 0)
assert_type(mill.Stage(4)[0], mill.Stage); assert_type(mill.Stage(np.int32(4))[1:], mill.Stage)
assert_type(plan.fixed[np.int8(1)].gap, float); assert_type(plan.sizes[0], int); mill.Stage(4)["gap"].sum()
assert_type(plan.weights[0, 1], float); assert_type(plan.grain, mill.Grain)
plan.sizes = (1, np.int32(2)); plan.sizes = np.arange(3); plan.weights = [[1, 2.5]]; plan.weights = plan.weights
plan.fixed[0] = (1, 0.5); plan.fixed = [mill.Stage(), {"turns": 1}]; plan.fixed[1].turns = np.int16(3)
plan.stages = [mill.Stage(turns=1), (2, 0.5)]; plan.stages = mill.Stage(2); plan.grains = [mill.Grain.OAT, 0]
plan.stage_count += 1; plan.watcher = watcher; plan.queue = Stream(); mill.Plan(queue=queue, grain=1, stages=None)
"""

MISTAKES = {
    "wrong handle": [
        "mill.wait(handle)",
        "pump.flush(handle, 0)",
        "mill.release(0, queue, 0)",
        "mill.release(mill.sign(), None, 0)",
        "mill.join([queue, handle])",
        "mill.get_name(queue)",
        "plan.queue = handle",
    ],
    "wrong enum": [
        "mill.grind(handle, mill.Speed.FAST, 1, 0.5, True)",
        "pump.flush(queue, mill.Grain.RYE)",
        "mill.wait(mill.Grain.RYE)",
        "mill.Plan(grain=mill.Speed.SLOW)",
        "plan.grains = [mill.Speed.SLOW]",
    ],
    "wrong callback": [
        "mill.watch(too_few, None)",
        "mill.watch(swapped, None)",
        "mill.watch(talkative, None)",
        "plan.watcher = too_few",
    ],
    "wrong use of an indexed field": [
        "mill.Stage(4)[0].turn",
        "plan.fixed[1].gap = 'wide'",
        "plan.sizes[0].upper()",
        "plan.sizes[0] = 0.5",
        "plan.sizes = ['one']",
        "plan.stages = ['one']",
    ],
    "misspelt field or keyword": [
        "plan.grian = 0",
        "mill.Stage(turn=1)",
        "mill.get_name(handel=handle)",
    ],
    "missing argument": [
        "mill.grind(handle, 0, 1, 0.5)",
        "mill.get_name()",
        "mill.get_name(bytearray(8), 8)",
        "mill.weigh(2.0)",
    ],
    "wrong use of a result": [
        "mill.get_name(handle) + 1",
        "status, made = mill.create()",
        "mill.open_queue(mill.get_queues(handle)[0])",
    ],
}


def write_project(project):
    files = {"pyproject.toml": MANIFEST, "shared.h": SHARED, "mill.h": MILL, "pump.h": PUMP}
    for name, text in files.items():
        project.write(name, text)
    planted = [line for lines in MISTAKES.values() for line in lines]
    return project.write("user.py", OPENING + RIGHT + "\n".join(planted) + "\n"), planted


def test_mypy_finds_the_planted_mistakes_and_no_others(project):
    program, planted = write_project(project)
    said = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", program.name],
        cwd=project.root,
        env=project.env | {"MYPYPATH": project.build()["site"]},
        capture_output=True,
        text=True,
    ).stdout
    errors = re.findall(r"^(.*?):(\d+): error", said, re.M)
    assert {file for file, _ in errors} == {program.name}, said
    lines = program.read_text().splitlines()
    assert list(dict.fromkeys(lines[int(number) - 1] for _, number in errors)) == planted, said
