"""What help() says about generated functions and classes."""

import ast
import json

HEADER = """
typedef struct alphaContext* alphaHandle;
/** How to sort. */
typedef enum { ALPHA_ORDER_UP, /**< Least first. */ ALPHA_ORDER_DOWN } alphaOrder;
/**
 * @brief Sorts keys.
 *
 * Equal keys keep their order.
 * @param itemCount How many there are.
 */
void alphaSort(alphaHandle handle, alphaOrder order, const int* keys, int itemCount,
               float* weights /* One for each key. */, long* swaps, void* extra);
"""
RULES = """
[tool.orchestrate.library.alpha.function.alphaSort]
arrays.keys = "itemCount"
buffers.weights = "itemCount"
places.weights = "device"
nullable = "weights"
returns = "swaps"
"""
FUNCTION_HELP = """Sorts keys.

Calls alphaSort:
    void alphaSort(alphaHandle handle, alphaOrder order, const int *keys, int itemCount,
        float *weights, long *swaps, void *extra)

Parameters:
    handle: handle
    order: Order
    keys: host array of item_count ints
    item_count: int; the arrays tell it if left out
        How many there are.
    weights: device memory of item_count items, may be written; may be None
        One for each key.
    swaps: int; returned
    extra: raw pointer, may be written

Returns swaps. Called without item_count, it measures the arrays.

Equal keys keep their order."""


def test_help_has_the_prototype_the_roles_and_the_comments(tiny):
    tiny.write("include/alpha.h", HEADER)
    tiny.append("pyproject.toml", RULES)
    code = "import json; from tiny import alpha; print(json.dumps([alpha.sort.__doc__, alpha.Order.__doc__]))"
    assert json.loads(tiny.python(code)) == [
        FUNCTION_HELP,
        "How to sort.\n\nMembers:\n    UP: Least first.\n\nC: alphaOrder",
    ]
    stub = ast.parse((tiny.site() / "tiny/alpha.pyi").read_text())
    assert ast.get_docstring(next(node for node in stub.body if getattr(node, "name", "") == "sort")) == FUNCTION_HELP
