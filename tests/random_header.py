"""Makes a random C header, its library, and a C program that prints the truth about both as JSON.

Each name is such that its Python name is the C name without the prefix "r_" or "R_".
"""

import random
from dataclasses import dataclass, field

# To their bits and whether they are signed.
INTEGERS = {
    "signed char": (8, True),
    "unsigned char": (8, False),
    "short": (16, True),
    "unsigned short": (16, False),
    "int": (32, True),
    "unsigned": (32, False),
    "long": (64, True),
    "unsigned long long": (64, False),
    "_Bool": (1, False),
}
REALS = ["float", "double"]
LITERALS = ["0", "7", "-3", "0x7fffffff", "0x80000000", "4294967296", "255u", "1ul", "-1ll", "0777", "'a'", "'\\xff'"]
OPERATORS = ["+", "-", "*", "&", "|", "^", "<", "==", "&&"]
OTHER_CONSTANTS = ["0.1f", "1e300", "-2.5", "1.0f / 3", "0x1.8p1", "1.5L", '"plain"', '"a" "b\\n"', '"\\xff\\xc3\\xa9"']
# The tool may skip these, and must not give them another value.
HAZARDS = [
    "sizeof('a')",
    "sizeof(1 < 2)",
    "(1 << 40)",
    "0.1L",
    '"a\\0b"',
    "((unsigned __int128)1 << 100)",
    "sizeof(struct r_empty)",
]
CONDITIONS = ["__GNUC__ >= 5", "defined(__clang__)", "__GNUC_MINOR__ == 2", "R_HAS(noipa)", "R_HAS(overloadable)"]
OPENING = """#include <stddef.h>
#ifdef __has_attribute
#define R_HAS(name) __has_attribute(name)
#endif
struct r_empty {};
"""
PRINTERS = r"""#include <stdio.h>
#include <string.h>
static void bytes(const void* memory, size_t size) {
  printf("\"");
  for (size_t i = 0; i < size; ++i) printf("%02x", ((const unsigned char*)memory)[i]);
  printf("\"");
}
#define IS(x, type) __builtin_types_compatible_p(__typeof__(x), type)
#define IF(x, condition, otherwise) __builtin_choose_expr(condition, x, otherwise)
#define IS_TEXT(x) (__builtin_classify_type(x) == 5)
#define SHOW(x) do { \
  if (IS_TEXT(x)) bytes(IF(x, IS_TEXT(x), ""), sizeof(x) - 1); \
  else if ((long double)IF(x, !IS_TEXT(x), 0) != (double)IF(x, !IS_TEXT(x), 0) && __builtin_classify_type(x) == 8) printf("null"); \
  else if (__builtin_classify_type(x) == 8) printf("%.17e", (double)IF(x, !IS_TEXT(x), 0)); \
  else printf("%.0Lf", (long double)IF(x, !IS_TEXT(x), 0)); \
} while (0)
"""


@dataclass
class Leaf:
    """A number in a struct. `path` is how both C and Python reach it."""

    path: str
    type: str
    width: int = 0


@dataclass
class Struct:
    name: str
    leaves: list = field(default_factory=list)
    # Those that can all hold a value at once, as the members of a union cannot.
    distinct: list = field(default_factory=list)


class RandomHeader:
    def __init__(self, seed, is_c_alone):
        self.chance = random.Random(seed)
        self.header = [OPENING + ("struct r_keywords { int class, new; };" if is_c_alone else "")]
        self.source, self.facts, self.structs, self.field_count = [], [], [], 0
        self.constants = []
        for index in range(14):
            self.add_struct(f"s{index}")
        for index in range(50):
            self.add_constant(index)
        for index in range(24):
            self.add_function(f"f{index}")

    def texts(self):
        """The header, and the C source of both the library and the program."""
        facts = '  printf(",");\n'.join(self.facts)
        main = f'int main(void) {{\n  printf("[");\n{facts}  printf("]");\n}}\n'
        return "\n".join(self.header) + "\n", PRINTERS + "\n".join(self.source) + "\n" + main

    def fact(self, python, show, may_be_skipped=False):
        """`python` is code that sets `value`, and `show` is C that prints what that must be."""
        start = f'["{python}", {str(may_be_skipped).lower()}, '.replace('"', '\\"')
        self.facts.append(f'  fputs("{start}", stdout); {show}; printf("]");\n')

    def value_for(self, kind, width=0):
        if kind in REALS:
            return self.chance.randrange(-4000, 4000) / 8
        bits, is_signed = INTEGERS[kind]
        bits = width or bits
        return (
            self.chance.randrange(-(2 ** (bits - 1)) + 1, 2 ** (bits - 1))
            if is_signed
            else self.chance.getrandbits(bits)
        )

    def literal(self, value):
        return repr(value) + ("" if isinstance(value, float) else "ll" if value < 0 else "ull")

    def member(self, struct, depth, is_distinct):
        """Return the text of a member, whose leaves it adds."""
        self.field_count += 1
        name, roll = f"m{self.field_count}", self.chance.random()
        kind = self.chance.choice([*INTEGERS, *REALS, *REALS])
        leaves, distinct = [Leaf(name, kind)], None
        if roll < 0.2 and kind in INTEGERS:
            leaves[0].width = self.chance.randint(1, INTEGERS[kind][0])
            text = f"{kind} {name} : {leaves[0].width};" + self.chance.choice(["", "", "", " int : 0;", " int : 3;"])
        elif roll < 0.3 and "char" not in kind:
            length = self.chance.randint(1, 3)
            leaves, text = [Leaf(f"{name}[{i}]", kind) for i in range(length)], f"{kind} {name}[{length}];"
        elif roll < 0.4 and self.structs:
            inner = self.chance.choice(self.structs)
            leaves, distinct = (
                [Leaf(f"{name}.{each.path}", each.type, each.width) for each in some]
                for some in (inner.leaves, inner.distinct)
            )
            text = f"r_{inner.name} {name};"
        elif roll < 0.5 and depth < 2:
            keyword = self.chance.choice(["struct", "union"])
            return f"{keyword} {{ {self.members(struct, depth + 1, is_distinct, keyword)} }};"
        else:
            attribute = self.chance.choice([""] * 12 + ["aligned(16)", "aligned(2)", "packed"])
            text = f"{kind} {name}{f' __attribute__(({attribute}))' if attribute else ''};"
        struct.leaves += leaves
        struct.distinct += (leaves if distinct is None else distinct) if is_distinct else []
        return text

    def members(self, struct, depth, is_distinct, keyword):
        count = self.chance.randint(1, 4)
        return " ".join(
            self.member(struct, depth, is_distinct and (keyword == "struct" or i == 0)) for i in range(count)
        )

    def add_struct(self, name):
        struct, keyword = Struct(name), self.chance.choice(["struct"] * 4 + ["union"])
        attribute = self.chance.choice([""] * 6 + ["__attribute__((packed))", "__attribute__((aligned(32)))"])
        text = f"typedef {keyword} {attribute} {{ {self.members(struct, 0, True, keyword)} }} r_{name};"
        if self.chance.random() < 0.15:
            text = f"#pragma pack(push, {self.chance.choice([1, 2, 4])})\n{text}\n#pragma pack(pop)"
        self.header.append(text)
        self.structs.append(struct)
        self.fact(f"value = r.{name.upper()}().nbytes", f"SHOW(sizeof(r_{name}))")
        self.fact(f"value = r.{name.upper()}._alignment", f"SHOW(_Alignof(r_{name}))")
        for leaf in struct.leaves[:12]:
            value = self.value_for(leaf.type, leaf.width)
            self.fact(
                f"s = r.{name.upper()}(); s.{leaf.path} = {value}; assert s.{leaf.path} == {value}; value = bytes(s).hex()",
                f"{{ static r_{name} s; s.{leaf.path} = {self.literal(value)}; bytes(&s, sizeof s); }}",
            )

    def expression(self, depth):
        roll = self.chance.random()
        if depth == 0 or roll < 0.2:
            struct = self.chance.choice(self.structs)
            return self.chance.choice([*LITERALS, *self.constants[-5:], f"sizeof(r_{struct.name})"])
        if roll < 0.35:
            return f"(({self.chance.choice(list(INTEGERS))}){self.expression(depth - 1)})"
        if roll < 0.45:
            return f"({self.chance.choice('~!-')} {self.expression(depth - 1)})"
        if roll < 0.55:
            return f"({self.expression(depth - 1)} {self.chance.choice(['<<', '>>'])} {self.chance.randrange(31)})"
        return f"({self.expression(depth - 1)} {self.chance.choice(OPERATORS)} {self.expression(depth - 1)})"

    def add_constant(self, index):
        name, roll, is_hazard = f"R_C{index}", self.chance.random(), False
        if roll < 0.1:
            self.header.append(
                f"#if {self.chance.choice(CONDITIONS)}\n#define {name} 1\n#else\n#define {name} 2\n#endif"
            )
        elif roll < 0.25:
            self.header.append(f"#define {name} {self.chance.choice(OTHER_CONSTANTS)}")
        elif roll < 0.35:
            self.header.append(f"#define {name} {self.chance.choice(HAZARDS)}")
            is_hazard = True
        elif roll < 0.5:
            kind = self.chance.choice([*INTEGERS, *REALS])
            value = self.literal(self.value_for(kind))
            is_extern = self.chance.random() < 0.5
            self.header.append(
                f"extern const {kind} {name};" if is_extern else f"static const {kind} {name} = {value};"
            )
            self.source += [f"const {kind} {name} = {value};"] if is_extern else []
        elif roll < 0.6:
            self.header.append(f"enum {{ {name} = {self.chance.choice(LITERALS)} }};")
        else:
            self.header.append(f"#define {name} {self.expression(3)}")
            self.constants.append(name)
        self.fact(f"value = r.C{index}", f"SHOW({name})", is_hazard)

    def add_function(self, name):
        """It adds up its arguments, each with a weight of its own, and may return one of its structs."""
        kinds = [self.chance.choice([*INTEGERS, *REALS, *self.structs]) for _ in range(self.chance.randint(1, 12))]
        parameters, terms, in_c, in_python = [], [], [], []
        for index, kind in enumerate(kinds):
            is_struct = isinstance(kind, Struct)
            parameters.append(f"{f'r_{kind.name}' if is_struct else kind} a{index}")
            in_c.append(f"static {parameters[-1]};")
            in_python += [f"a{index} = r.{kind.name.upper()}();"] if is_struct else []
            for leaf in kind.distinct if is_struct else [Leaf("", kind)]:
                path, value = f"a{index}.{leaf.path}".rstrip("."), self.value_for(leaf.type, leaf.width)
                terms.append(f"{len(terms) + 1} * (double){path}")
                in_c.append(f"{path} = {self.literal(value)};")
                in_python.append(f"{path} = {value};")
        call = f"{name}({', '.join(f'a{index}' for index in range(len(kinds)))})"
        returned = next((index for index, kind in enumerate(kinds) if isinstance(kind, Struct)), None)
        result, body, part = "double", " + ".join(terms), ""
        if returned is not None and self.chance.random() < 0.5:
            result, body, part = f"r_{kinds[returned].name}", f"a{returned}", "." + kinds[returned].distinct[-1].path
        self.header.append(f"{result} r_{name}({', '.join(parameters)});")
        self.source.append(f"{result} r_{name}({', '.join(parameters)}) {{ return {body}; }}")
        takes_struct = returned is not None
        self.fact(
            f"{' '.join(in_python)} value = r.{call}{part}",
            f"{{ {' '.join(in_c)} SHOW(+r_{call}{part}); }}",
            takes_struct,
        )
