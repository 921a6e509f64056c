"""The C scalar types, under the names that generated definitions use."""

# In the order of `Scalar` in tables.h, each with its format for struct, memoryview and NumPy.
FORMATS = {
    "none": "",
    "bool": "?",
    "int8": "b",
    "uint8": "B",
    "int16": "h",
    "uint16": "H",
    "int32": "i",
    "uint32": "I",
    "int64": "q",
    "uint64": "Q",
    "float32": "f",
    "float64": "d",
    "intp": "Q",
    "string": "Q",
    "record": "",
}
CODES = {name: code for code, name in enumerate(FORMATS)}
