"""Lengths that are C expressions. The C compiler says what random ones come to."""

import random
import re

import pytest

BINARY = ["+", "-", "*", "&", "|", "^", "<", "<=", ">", ">=", "==", "!=", "&&", "||"]
LEAVES = ["a", "b", "c", "a", "b", "3", "0x10", "010", "7L", "'A'", "ALPHA_TWO", "ALPHA_FIVE", "(long long)b"]
ARGUMENTS = [(0, 0, 0), (1, 2, 3), (-7, 5, 2), (9, -4, 11), (6, 6, -1)]


def random_expression(chance, depth):
    """Most have no parentheses, so that precedence decides."""
    if depth == 0:
        return chance.choice(LEAVES)
    left, right, third = (random_expression(chance, chance.randrange(depth)) for _ in range(3))
    plain = f"{left} {chance.choice(BINARY)} {right}"
    rarer = [
        f"({plain})",
        f"{left} ? {right} : {third}",
        f"{chance.choice('-~!')} {left}",
        f"({left}) {chance.choice('/%')} 3",
        f"(abs({left}) {chance.choice(['<<', '>>'])} 1 + 1)",
        f"{chance.choice(['min', 'max'])}({left}, {right})",
    ]
    return plain if chance.random() < 0.5 else chance.choice(rarer)


def test_random_expressions_agree_with_the_compiler(tiny):
    chance = random.Random(1)
    # The offset keeps nearly every length above zero, where the refusal shows it.
    formulas = [f"100000 + ({random_expression(chance, 4)})" for _ in range(150)]
    declarations = "".join(f"void alphaUse{i}(char* x, long a, long b, long c);\n" for i in range(len(formulas)))
    tiny.append("include/alpha.h", f"enum {{ ALPHA_TWO = 2 }};\n#define ALPHA_FIVE 5\n{declarations}")
    tiny.append("pyproject.toml", "".join(f'function.alphaUse{i}.buffers.x = "{f}"\n' for i, f in enumerate(formulas)))

    lines = "".join(f'printf("%ld\\n", (long)({formula}));\n' for formula in formulas)
    calls = "".join(f"show{arguments};" for arguments in ARGUMENTS)
    tiny.write(
        "oracle.c",
        f"""#include <stdio.h>
#include "include/alpha.h"
static long min(long x, long y) {{ return x < y ? x : y; }}
static long max(long x, long y) {{ return x > y ? x : y; }}
#define abs(x) __builtin_labs(x)
static void show(long a, long b, long c) {{ {lines} }}
int main(void) {{ {calls} }}
""",
    )
    tiny.call("cc", "-w", "-Iinclude", "oracle.c", "-o", "oracle")
    expected = [int(line) for line in tiny.call("./oracle").split()]
    assert min(expected) > 0

    refusals = tiny.python(f"""
from tiny import alpha
for arguments in {ARGUMENTS}:
    for i in range({len(formulas)}):
        try:
            getattr(alpha, f"use{{i}}")(None, *arguments)
        except ValueError as error:
            print(error)
""")
    assert [int(length) for length in re.findall(r"needed is (\d+)", refusals)] == expected


@pytest.mark.parametrize(
    ("length", "complaint"),
    [
        ("m + q", "'q' is no parameter, enumerator or integer macro"),
        ("m +", "ends too soon"),
        ("(m + n", "a ')' is missing"),
        ("m n", "'n' is out of place"),
        ("m * x", "the parameter 'x' is no integer"),
        ("1 + *m", "'m' is no parameter that points to an integer"),
        ("vector(m)", "vector takes 2 operands, not 1"),
        ("sqrt(m)", "'sqrt' is none of abs"),
        ("m * sizeof(long)", "the size of 'long' is not known"),
        ("m * 5000000000", "does not fit 32 bits"),
        ("m*n", "is a product, and also a pattern for 'mn'"),
        ("(" * 2000, "past the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_expression_is_refused(tiny, length, complaint):
    tiny.append("include/alpha.h", "void alphaUse(float* x, int m, int n, int mn);\n")
    tiny.append("pyproject.toml", f'function.alphaUse.buffers.x = "{length}"\n')
    assert complaint in tiny.fails("coverage", status=2)
