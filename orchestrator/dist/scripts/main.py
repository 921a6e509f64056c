"""main.py REQUEST_FILE: makes or checks a distribution for the tool, and prints its path or its problems.

Archives and metadata are handled here because Python's libraries have the formats. The exit status is 2 for
something that the user must correct.
"""

import json
import sys
from pathlib import Path

from request import Mistake, Request, read_request


# Each verb imports only what it uses: the scripts are compiled anew in every run.
def verify(request: Request) -> str:
    from audit import find_problems

    return json.dumps(find_problems(request))


def make(request: Request) -> Path:
    from editable import editable_contents
    from layout import wheel_contents
    from metadata import Metadata
    from sdist import write_sdist
    from wheel_file import write_dist_info, write_wheel

    metadata = Metadata(request)
    if request.verb == "sdist":
        return write_sdist(request, metadata)
    if request.verb == "metadata":
        return write_dist_info(request, metadata)
    if request.verb == "editable":
        return write_wheel(request, metadata, editable_contents(request, metadata))
    return write_wheel(request, metadata, wheel_contents(request))


def main() -> int:
    try:
        request = read_request(json.loads(Path(sys.argv[1]).read_bytes()))
        print(verify(request) if request.verb == "verify" else make(request))
    except Mistake as mistake:
        print(mistake, file=sys.stderr)
        return 2
    except OSError as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
