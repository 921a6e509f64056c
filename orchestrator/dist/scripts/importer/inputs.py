"""A record of the sources from which an editable's last build was made.

Someone who cannot write to the project cannot build it, and often cannot even run the owner's copy of the tool. The
owner's imports keep this record, so that the others' can tell whether the last build is still the right one.
"""

import marshal
import os
import stat

from .tool import run_tool

# A new file with such an ending may match a pattern in `sources`.
_COMPILED_ENDINGS = (".c", ".cc", ".cpp", ".cxx", ".cu", ".pyx")


def _signature(path: str) -> str:
    """Metadata that changes whenever the content does. Empty when there is nothing that this user can see."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _sources_in(folder: str) -> "list[str]":
    try:
        return sorted(name for name in os.listdir(folder) if name.endswith(_COMPILED_ENDINGS))
    except OSError:
        return []


def _content(path: str) -> str:
    """A file's digest; for a folder, the sources in it and the subfolders that have some. Empty when unreadable."""
    import hashlib

    try:
        mode = os.stat(path).st_mode
        if stat.S_ISDIR(mode):
            subfolders = [name for name in sorted(os.listdir(path)) if _sources_in(os.path.join(path, name))]
            return "/".join(["folder", *_sources_in(path), *subfolders])
        if not stat.S_ISREG(mode):
            return ""
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


class InputRecord:
    def __init__(self, link: str) -> None:
        """Load the record that lies beside an install's link. One that is absent or damaged has no `major`."""
        self.file = f"{link}.inputs"
        self.site = ""
        self.major = ""
        # Both by path.
        self.signatures: dict[str, str] = {}
        self.contents: dict[str, str] = {}
        try:
            with open(self.file, "rb") as file:
                vars(self).update(marshal.loads(file.read()))
        except (OSError, EOFError, ValueError, TypeError):
            self.major = ""

    def touched_paths(self) -> "list[str]":
        return [path for path, signature in self.signatures.items() if _signature(path) != signature]

    def changed_paths(self) -> "list[str]":
        """Copying a project, as into a container's image, touches every file and changes none."""
        return [path for path in self.touched_paths() if _content(path) != self.contents[path]]

    def take_in_python_edits(self, touched: "list[str]") -> bool:
        """If the changes cannot alter which files are sources, note them and return True: no survey is needed."""
        signatures = {path: _signature(path) for path in touched}
        contents = {path: _content(path) for path in touched}
        for path, content in contents.items():
            is_edited_module = path.endswith(".py") and content and self.contents[path]
            # Editors that save by renaming touch the folder too.
            if not is_edited_module and not (content == self.contents[path] and self._has_each_file_in(path)):
                return False
        self.signatures |= signatures
        self.contents |= contents
        return True

    def _has_each_file_in(self, folder: str) -> bool:
        try:
            with os.scandir(folder) as entries:
                return all(entry.path in self.signatures or entry.name[0] == "." or entry.is_dir() for entry in entries)
        except OSError:
            return False

    def survey(self, program: str, root: str, major: str) -> None:
        """Note the sources as they are now. Do it before the build, so that an edit during that counts as a change."""
        try:
            listed = run_tool([program, "--list-inputs", root, major], dict(os.environ))
        except ImportError:
            # The record then vouches for nothing. If the fault matters to the owner, the build reports it.
            self.major = ""
            return
        files = [path for path in os.fsdecode(listed).split("\0") if path]
        folders = {os.path.dirname(file) for file in files if os.path.exists(file)}
        signatures = {path: _signature(path) for path in [*files, *sorted(folders)]}
        for path, signature in signatures.items():
            if self.signatures.get(path) != signature:
                self.contents[path] = _content(path)
        self.major, self.signatures = major, signatures
        self.contents = {path: self.contents[path] for path in signatures}

    def save(self, site: str) -> None:
        self.site = site
        fields = {"site": site, "major": self.major, "signatures": self.signatures, "contents": self.contents}
        partial = f"{self.file}.{os.urandom(6).hex()}"
        with open(partial, "wb") as file:
            file.write(marshal.dumps(fields))
        os.replace(partial, self.file)
