"""Runs the tool. `subprocess` would take longer to import than a build with nothing to do takes."""

import os
import select


def run_tool(command: "list[str]", environment: "dict[str, str]") -> bytes:
    """Return what it prints. If it fails, the ImportError has its messages."""
    (out, out_write), (err, err_write) = os.pipe(), os.pipe()
    try:
        try:
            streams = [(os.POSIX_SPAWN_DUP2, out_write, 1), (os.POSIX_SPAWN_DUP2, err_write, 2)]
            child = os.posix_spawn(command[0], command, environment, file_actions=streams)
        except OSError as error:
            raise ImportError(f"cannot run {command[0]} ({error}); install the project again") from None
        finally:
            os.close(out_write)
            os.close(err_write)
        printed = _read_to_end([out, err])
    finally:
        os.close(out)
        os.close(err)
    if os.waitpid(child, 0)[1]:
        raise ImportError(printed[err].decode(errors="backslashreplace"))
    return printed[out]


def _read_to_end(pipes: "list[int]") -> "dict[int, bytes]":
    """Side by side, since the writer stops as soon as either is full."""
    received = dict.fromkeys(pipes, b"")
    waiting = select.poll()
    for pipe in pipes:
        waiting.register(pipe, select.POLLIN)
    still_open = len(pipes)
    while still_open:
        for pipe, _ in waiting.poll():
            if chunk := os.read(pipe, 1 << 16):
                received[pipe] += chunk
            else:
                waiting.unregister(pipe)
                still_open -= 1
    return received
