"""instantiate.py FOLDER: writes a source for each size of head, and a header that lists them."""

import os
import sys
from pathlib import Path

folder = Path(sys.argv[1])
sizes = [32, 64]
if "wide" in os.environ["ORCHESTRATE_FEATURES"].split(","):
    sizes.append(128)

for size in sizes:
    source = f'#include "forward.cuh"\n\ntemplate cudaError_t forward<{size}>(const Problem&, cudaStream_t);\n'
    (folder / f"forward_{size}.cu").write_text(source)
(folder / "head_sizes.h").write_text(f"#define FOR_EACH_HEAD_SIZE(X) {' '.join(f'X({size})' for size in sizes)}\n")
