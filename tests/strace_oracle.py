"""Holds each action's key to what strace saw its processes do. strace knows nothing of how the tool watches them."""

import os
import re
import shutil
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field

from harness import need
from provisions import ORCHESTRATE

# With -xx every string is in hexadecimal, and with -y a descriptor is followed by its path.
CALL = re.compile(r"(\d+) +(\w+)\((.*)\) += (-?\d+|\?)(?:<.*>)?(?: (\w+))?")
PATH = re.compile(r'(?:(?:AT_FDCWD|\d+)<([^>]*)>, )?"([^"]*)"')
FORKS = {"clone", "clone3", "fork", "vfork"}
WRITES = {"creat", "mkdir", "mkdirat", "rename", "renameat", "renameat2", "link", "linkat", "unlink", "unlinkat"}

# What may go unkeyed, each with the reason why it cannot change a result.
HARMLESS = {
    r"/(proc|sys|dev)/.*|/proc|/memfd:.*": "the kernel's files describe the moment",
    r"/etc/ld\.so\.(cache|preload)": "the libraries that they lead to are keyed",
    r".*/(locale|gconv)/.*|/usr/lib/locale/locale-archive": "the C library words messages with these",
    r"/etc/(localtime|nsswitch\.conf|passwd)|/usr/share/zoneinfo/.*|/var/run/nscd/.*": "the C library reads these by itself",
    r".*/scratch/\w+/\d+/\.\./lib/.*": "libclang looks beside the scratch folder, where only the tool puts anything",
    r".*/zig-[\d.]+/.*\.cfg|/etc/(.*[-_](release|version)|env\.d/gcc)": "what Clang makes of these is keyed, through -###",
    r".*/__pycache__/.*": "the sources of Python's caches are keyed",
}


@dataclass
class Run:
    """One command in its scratch folder, with all its children."""

    folder: str
    arguments: str = ""
    read: set = field(default_factory=set)
    absent: set = field(default_factory=set)
    listed: set = field(default_factory=set)
    written: set = field(default_factory=set)


def decoded(text):
    return os.fsdecode(bytes.fromhex(text.replace("\\x", "")))


def whole_calls(log):
    """Join the halves of calls that another process interrupted."""
    unfinished = {}
    for line in log.read_text().splitlines():
        process = line.split()[0]
        if line.endswith(" <unfinished ...>"):
            unfinished[process] = line.removesuffix(" <unfinished ...>")
            continue
        if resumed := re.match(r"\d+ +<\.\.\. \w+ resumed>(.*)", line):
            line = unfinished.pop(process, "") + resumed[1]
        if call := CALL.match(line):
            yield call.groups()


def read_log(log, store):
    """Return the runs, and where each link that the tool made leads."""
    calls = list(whole_calls(log))
    # A child can be seen at work before the call that made it returns.
    parents = {result: process for process, name, _, result, _ in calls if name in FORKS}
    runs, links, folders = {}, {}, {}

    def inherited(table, process):
        while process and process not in table:
            process = parents.get(process)
        return table.get(process)

    for process, name, arguments, _, error in calls:
        start = inherited(folders, process) or "/"
        paths = [os.path.join(decoded(base) or start, decoded(path)) for base, path in PATH.findall(arguments)]
        run = inherited(runs, process)
        if name == "chdir" and not error:
            folders[process] = paths[0]
            if not run and paths[0].startswith(str(store)):
                runs[process] = Run(paths[0])
        elif not run:
            if name.startswith("symlink") and not error:
                links[paths[1]] = paths[0]
        elif name == "getdents64":
            run.listed.add(decoded(re.match(r"\d+<([^>]*)>", arguments)[1]))
        elif paths and name not in FORKS and name != "getcwd":
            note(run, name, arguments, paths, error)
    return list(runs.values()), links


def note(run, name, arguments, paths, error):
    if name == "execve" and not run.arguments:
        # Until this succeeds it is the tool that searches PATH, and the program that it finds is keyed.
        if error:
            return
        run.arguments = " ".join(decoded(path) for _, path in PATH.findall(arguments))
    if paths[0].endswith("/start-of-work"):
        # The interpreter's start-up is keyed through its version, its path and its import hooks.
        run.read, run.absent, run.listed = set(), set(), set()
    elif error in ("ENOENT", "ENOTDIR"):
        if name not in WRITES:
            run.absent.add(paths[0])
    elif name in WRITES or re.search("O_WRONLY|O_CREAT", arguments):
        run.written.update(paths)
    elif name in ("open", "openat", "execve") and not error and not re.search("O_DIRECTORY|O_PATH", arguments):
        run.read.add(paths[0])


class Coverage:
    """What one key covers, with each path in one spelling."""

    def __init__(self, key, run, links):
        self.run, self.links = run, links
        self.files = set(map(self.real, key["files"]))
        self.paths = self.files | set(map(self.real, key["paths"]))
        self.listed = set(map(self.real, key["listed_folders"]))
        self.written = set(map(self.real, run.written))
        self.searched = set(map(self.real, key["searched_folders"]))
        self.names = set(key["searched_names"])

    def real(self, path):
        """The scratch folder is gone by now, so its links are followed from the record of their making."""
        walked = "/"
        for part in os.path.join(self.run.folder, path.removeprefix("/proc/self/cwd/")).split("/"):
            walked = os.path.join(walked, part) if part not in ("", ".") else walked
            if part == "..":
                walked = os.path.realpath(walked)
            walked = self.links.get(walked, walked)
        return os.path.realpath(walked)

    def is_exempt(self, path):
        if any(re.fullmatch(pattern, path.removeprefix("/proc/self/cwd")) for pattern in HARMLESS):
            return True
        real = self.real(path)
        return any(real == made or real.startswith(made + "/") for made in self.written)

    def has_absence_of(self, path):
        real = self.real(path)
        if real in self.paths or real in self.searched or real in self.listed or os.path.dirname(real) in self.listed:
            return True
        # Only the tool puts anything into the fetched compiler's folder.
        if re.search(r"/zig-[\d.]+/", real):
            return True
        splits = [(real[:at], real[at + 1 :]) for at in range(len(real)) if real[at] == "/"]
        if any(folder in self.paths and not os.path.lexists(folder) for folder, _ in splits):
            return True
        if any(folder in self.searched and name in self.names for folder, name in splits):
            return True
        # The C library's realpath stops at the first part that is missing, of a longer path that is keyed.
        return any(keyed.startswith(real + "/") for keyed in self.paths | self.searched) or any(
            folder in self.searched and keyed.startswith(name + "/") for folder, name in splits for keyed in self.names
        )

    def gaps(self):
        run = self.run
        found = [f"read {p}" for p in run.read if self.real(p) not in self.files and not os.path.isdir(self.real(p))]
        found += [f"missed {path}" for path in run.absent if not self.has_absence_of(path)]
        # nvcc lists the folder of temporary files, to remove its own.
        found += [
            f"listed {path}" for path in run.listed if self.real(path) not in self.listed | {tempfile.gettempdir()}
        ]
        return sorted(gap for gap in found if not self.is_exempt(gap.partition(" ")[2]))


def traced_build(project, *arguments):
    """Build under strace. Return the runs by the labels of their actions, the keys likewise, and the links."""
    log = project.root.parent / "strace.log"
    strace = [need(shutil.which("strace"), "strace"), "-f", "--seccomp-bpf", "-xx", "-y", "-s", "4096", "-o", log]
    project.call(*strace, "-e", "trace=%file,%process,getdents64", ORCHESTRATE, "build", *arguments)
    runs, links = read_log(log, project.store)
    keys = {key["action"]: key for key in project.json("explain", "--keys", *arguments)["builds"][0]["keys"]}

    by_label = defaultdict(list)
    for run in runs:
        made = {os.path.relpath(path, run.folder) for path in run.written}
        (label,) = (label for label, key in keys.items() if made & set(key["outputs"]))
        by_label[label].append(run)
    return by_label, keys, links


def gaps_in(runs, keys, links):
    """Map each action to what it touched that its key does not cover."""
    gaps = {label: [gap for run in runs[label] for gap in Coverage(keys[label], run, links).gaps()] for label in runs}
    return {label: found for label, found in gaps.items() if found}
