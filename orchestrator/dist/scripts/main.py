"""main.py REQUEST_FILE: makes or checks a package for the driver, and prints the outcome.

Archives and metadata are handled here because Python's own library has the formats.
"""

import json
import sys
from pathlib import Path

from audit import find_problems
from editable import editable_contents
from layout import wheel_contents
from metadata import Metadata
from request import Mistake, Request
from sdist import write_sdist
from wheel_file import write_dist_info, write_wheel


def serve(request: Request) -> str:
    if request.verb == "verify":
        return json.dumps(find_problems(Path(request.output), request.cuda_sonames))
    metadata = Metadata(request)
    if request.verb == "sdist":
        return str(write_sdist(request, metadata))
    if request.verb == "metadata":
        return str(write_dist_info(Path(request.output), metadata))
    contents = editable_contents(request, metadata) if request.verb == "editable" else wheel_contents(request)
    return str(write_wheel(request, metadata, contents))


if __name__ == "__main__":
    try:
        print(serve(Request(**json.loads(Path(sys.argv[1]).read_bytes()))))
    except (Mistake, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(2 if isinstance(error, Mistake) else 1)
