"""Gives ninja a project's own commands, to time a build with nothing to do."""

import json
import shlex
import shutil
from pathlib import Path

from measuring import seconds

# Only the lists of headers matter to a no-op, so each source is just preprocessed.
RULES = """
rule compile
  command = $line -M -MT $out -MF $out.d && touch $out
  depfile = $out.d
  deps = gcc
rule link
  command = touch $out
"""


def prepare(project, folder):
    """Return a measure of ninja's no-op. Each source has its real command line and headers, and one link."""
    entries = json.loads((project.root / "build/compile_commands.json").read_text())
    shutil.copytree(Path(entries[0]["directory"]) / "generated", folder / "generated")
    lines = [RULES]
    for index, entry in enumerate(entries):
        words = [word for word in entry["arguments"] if word not in ("-fsyntax-only", "-c")]
        lines.append(f"build objects/{index}.o: compile {words[-1]}\n  line = {shlex.join(words)}")
    lines.append("build module.so: link " + " ".join(f"objects/{index}.o" for index in range(len(entries))))
    (folder / "build.ninja").write_text("\n".join(lines) + "\n")
    seconds(["ninja"], folder, project.env)
    assert "no work to do" in project.call("ninja", "-C", folder)
    return lambda _: seconds(["ninja"], folder, project.env)
