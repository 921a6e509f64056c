"""The C scalar types, under the names that generated definitions use. tables.h lists them."""

import sys

from . import utils

# By name: the format for struct, memoryview and NumPy. Interned names, like those in source, are found sooner.
FORMATS = {sys.intern(name): format_ for name, format_ in utils._scalar_formats().items()}
# A scalar's code is its number in the tables and in the compiled runtime.
NAMES = list(FORMATS)
CODES = {name: code for code, name in enumerate(NAMES)}
SIZES: dict[str, int] = {
    name: memoryview(bytes(8)).cast(format_).itemsize  # type: ignore[call-overload]
    for name, format_ in FORMATS.items()
    if format_
}
