"""main.py REQUEST_FILE ANSWER_FILE: makes or checks a distribution for the tool.

The answer's fields end in NUL. For `verify` they are the problems; otherwise the path, and then any warnings. The exit
status is 2 for something that the user must correct, and 3 when the work fails or is refused.

Archives and metadata are handled here because Python's libraries have the formats.
"""

import json
import os
import sys
from pathlib import Path

from request import Failure, Mistake, Request, read_request


# Each verb imports only what it uses: the scripts are compiled anew in every run.
def verify(request: Request) -> list[str]:
    from audit import find_problems

    path = Path(request.wheel)
    return find_problems(request, path, path.name)


def make(request: Request) -> list[str]:
    from editable import editable_contents
    from layout import wheel_contents
    from metadata import Metadata
    from notes import Notes
    from sdist import write_sdist
    from wheel_file import write_dist_info, write_wheel

    metadata, notes = Metadata(request), Notes()
    if request.verb == "sdist":
        path = write_sdist(request, metadata, notes)
    elif request.verb == "metadata":
        path = write_dist_info(request, metadata)
    elif request.verb == "editable":
        path = write_wheel(request, metadata, editable_contents(request, metadata, notes))
    else:
        contents = wheel_contents(request, notes)
        metadata.table.require_import_names_among(contents)
        path = write_wheel(request, metadata, contents)
    return [str(path), *notes.texts]


def main(request_file: Path, answer_file: Path) -> int:
    try:
        request = read_request(json.loads(os.fsdecode(request_file.read_bytes())))
        answer = verify(request) if request.verb == "verify" else make(request)
        answer_file.write_bytes(b"".join(os.fsencode(field) + b"\0" for field in answer))
    except Mistake as mistake:
        sys.stderr.buffer.write(os.fsencode(str(mistake)))
        return 2
    except (Failure, OSError) as failure:
        sys.stderr.buffer.write(os.fsencode(str(failure)))
        return 3
    return 0


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
