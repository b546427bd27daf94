#!/usr/bin/env python3
"""Generated faults whose causes are known, for a program and for a kernel module alike.

Usage: faults.py source SEED          prints the C source; fault N runs with the argument N, or by its `fire` parameter
       faults.py count
       faults.py drop-code CORE...    takes out the code, which gdb writes and the kernel does not
       faults.py judge PERCENT [no-code]
                                      reads a report's JSON for each fault in order; fails on a wrong cause, or too few
"""
import json
import random
import re
import struct
import sys
from typing import NamedTuple

ROUNDS = 3
SCALARS = ["int", "long", "short", "unsigned char", "unsigned long"]


class Shape(NamedTuple):
    """In the code, `@` makes a name the fault's own, and `$` is the access: its operand is in parentheses after it."""
    function: str
    call: str
    pointers: str  # a pattern for each name that the bad pointer has; empty if it has none
    member: str  # a pattern for what follows it
    needs_code: bool = False  # another pointer, which is NULL too, explains the address as well


SHAPES = [
    Shape("APART void f@(struct leaf@ *l, int n) { $(l->hit); }", "f@(0, 3)", "l", "->hit"),
    Shape("APART void f@(struct mid@ *m, int n) { $(m->leaf->hit); }", "m->leaf = 0; f@(m, 3)", "m->leaf", "->hit"),
    Shape("APART void f@(struct top@ *t, int n) { $(t->mid->leaf->hit); }", "m->leaf = 0; f@(t, 3)",
          "t->mid->leaf", "->hit"),
    Shape("APART void f@(struct top@ *t, int n) { $(t->slots[n]->hit); }", "t->slots[2] = 0; f@(t, 2)",
          r"t->slots\[(2|\.\.\.)\]", "->hit"),
    Shape("APART void f@(struct mid@ *m, int n) { $(m->leaf->inner.deep); }", "m->leaf = 0; f@(m, 3)",
          "m->leaf", r"->inner\.deep"),
    Shape("APART void f@(struct leaf@ *l, int n) { $(l->cells[n]); }", "f@(0, 5)", "l", r"->cells\[5\]"),
    Shape("APART void f@(struct top@ *t, int n) { $(t->held.leaf->rows[n].deep); }", "t->held.leaf = 0; f@(t, 2)",
          r"t->held\.leaf", r"->rows\[2\]\.deep"),
    Shape("static inline void g@(struct leaf@ *l, int n) { $(l->hit); }\n"
          "static inline void h@(struct mid@ *m, int n) { m->count++; g@(m->leaf, n); }\n"
          "APART void f@(struct top@ *t, int n) { h@(t->mid, n); }", "m->leaf = 0; f@(t, 3)",
          "l|m->leaf|t->mid->leaf", "->hit"),
    Shape("static inline struct leaf@ *g@(struct top@ *t, int n) { return t->slots[n]; }\n"
          "APART void f@(struct top@ *t, int n) { $(g@(t, n)->hit); }", "t->slots[1] = 0; f@(t, 1)",
          r"t->slots\[(1|\.\.\.)\]", "->hit"),
    Shape("APART void f@(struct mid@ *m, int n)\n{\nwhile (n--) {\nsink = m->count;\nm = m->next;\n}\n}",
          "m->next = NEW(mid@); f@(m, 5)", "m", "->count"),
    Shape("APART void f@(struct leaf@ *l, int n) { $(l[n].hit); }", "f@(0, 3)", "l", r"\[3\]\.hit"),
    Shape("APART void f@(struct mid@ *m, int n) { $(m->leaf->hit); }", "m->leaf = (void *)WILD; f@(m, 3)",
          "m->leaf", "->hit"),
    Shape("APART void f@(struct mid@ *m, int n) { struct leaf@ *l = m->leaf; touch(); $(l->hit); }",
          "m->leaf = 0; f@(m, 3)", "l|m->leaf", "->hit"),
    Shape("APART void f@(struct top@ *t, int n)\n{\nint i;\nfor (i = 0; i < n; i++)\n$(t->slots[i]->hit);\n}",
          "t->slots[2] = 0; f@(t, 4)", r"t->slots\[(2|\.\.\.)\]", "->hit"),
    Shape("APART void f@(struct mid@ *m, int n)\n{\nif (!m->count)\nreturn;\n$(m->leaf->hit);\n}",
          "m->count = 1; m->leaf = 0; f@(m, 3)", "m->leaf", "->hit"),
    Shape("APART long f@(struct top@ *t, int n)\n{\nlong sum = 0;\nint i;\nfor (i = 0; i < n; i++)\n"
          "sum += t->slots[i]->hit;\nreturn sum;\n}", "t->slots[2] = 0; sink = f@(t, 4)", r"t->slots\[(2|\.\.\.)\]",
          "->hit"),
    Shape("APART void f@(struct leaf@ *spare, struct leaf@ *l, int n) { $(l->hit); keep(spare); }", "f@(0, 0, 3)",
          "l", "->hit", True),
    Shape("APART void f@(struct mid@ *m, int n) { $((n ? m->leaf : m->other)->hit); }",
          "m->leaf = m->other = 0; f@(m, 0)", "m->other", "->hit", True),
    Shape("APART void f@(struct mid@ *m, struct top@ *t, int n)\n{\nif (n)\n$(m->leaf->hit);\nelse\n"
          "$(t->held.other->hit);\n}", "m->leaf = t->held.other = 0; f@(m, t, 0)", r"t->held\.other", "->hit", True),
    # It is NULL only for its own fault: without the code, it would be a second explanation of most others.
    Shape("struct leaf@ first@, *last@ = &first@;\nAPART void f@(struct mid@ *m, int n) { $(last@->hit); keep(m); }",
          "keep(&last@); last@ = m->leaf = 0; f@(m, 3)", r"last\d+", "->hit", True),
    # No variable or member has the type of these pointers.
    Shape("APART struct leaf@ *g@(void) { return 0; }\nAPART void f@(struct mid@ *m, int n) { $(g@()->hit); keep(m); }",
          "m->leaf = 0; f@(m, 3)", "", ""),
    Shape("APART void f@(struct mid@ *m, void *any, int n) { $(((struct leaf@ *)any)->hit); keep(m); }",
          "m->leaf = 0; f@(m, 0, 3)", "", ""),
]

HEAD = """\
#ifdef __KERNEL__
#include <linux/module.h>
#include <linux/slab.h>
#define ALLOCATE(size) kzalloc(size, GFP_KERNEL)
#define WILD 0x6b6b6b6b6b6b6b6bUL
#else
#include <stdlib.h>
#define ALLOCATE(size) calloc(1, size)
#define WILD 0x12345000UL
#endif
#ifdef __clang__
#define APART __attribute__((weak))
#else
#define APART static __attribute__((noipa))
#endif
#define NEW(tag) ALLOCATE(sizeof(struct tag))
static volatile long sink;
APART void touch(void) { sink = 0; }
APART void keep(void *pointer) { sink = (long)pointer; }
"""

TAIL = """\
#ifdef __KERNEL__
static int fire(const char *number, const struct kernel_param *unused)
{
kernel_param_unlock(THIS_MODULE); /* since the task is about to die */
faults[simple_strtoul(number, NULL, 10)]();
return 0;
}
static const struct kernel_param_ops operations = { .set = fire };
module_param_cb(fire, &operations, NULL, 0200);
static int count = ARRAY_SIZE(faults);
module_param(count, int, 0400);
MODULE_DESCRIPTION("generated faults");
MODULE_LICENSE("GPL");
#else
int main(int count, char **words) { faults[atoi(words[count - 1])](); }
#endif
"""


def structure(rng: random.Random, tag: str, members: list[str]) -> str:
    members += [f"{rng.choice(SCALARS)} pad{i}" + rng.choice(["", "", "[3]"]) for i in range(rng.randint(1, 4))]
    rng.shuffle(members)
    return f"struct {tag}@ {{ {'; '.join(members)}; }};\n"


def fault(rng: random.Random, shape: Shape) -> str:
    access = rng.choice([r"\1 = n", r"\1 += n + 1", r"sink = \1"])
    return (structure(rng, "row", [f"{rng.choice(SCALARS)} deep"])
            + structure(rng, "leaf", [f"{rng.choice(SCALARS)} hit", "struct row@ inner", "int cells[8]",
                                      "struct row@ rows[4]"])
            + structure(rng, "mid", ["struct leaf@ *leaf", "struct leaf@ *other", "struct mid@ *next", "int count"])
            + structure(rng, "top", ["struct mid@ *mid", "struct leaf@ *slots[4]", "struct mid@ held", "char *name"])
            + re.sub(r"\$\((.*?)\);", access + ";", shape.function) + """
APART void run@(void)
{
struct top@ *t = NEW(top@);
struct mid@ *m = NEW(mid@);
int i;
t->mid = m;
m->leaf = NEW(leaf@), m->other = NEW(leaf@), t->held.leaf = NEW(leaf@), t->held.other = NEW(leaf@);
for (i = 0; i < 4; i++)
t->slots[i] = NEW(leaf@);
""" + ("" if rng.randrange(3) == 0 else 'm->next = m, t->held.next = &t->held, t->name = "top";\n')
            + shape.call + ";\nkeep(t);\n}\n")


def source(seed: int) -> str:
    rng = random.Random(seed)
    shapes = SHAPES * ROUNDS
    faults = "".join(fault(rng, shape).replace("@", str(n)) for n, shape in enumerate(shapes))
    table = ", ".join(f"run{n}" for n in range(len(shapes)))
    return f"{HEAD}{faults}static void (*const faults[])(void) = {{ {table} }};\n{TAIL}"


def judge(least_percent: int, has_code: bool) -> bool:
    causes = [json.loads(line)["cause"] for line in sys.stdin]
    right = wrong = 0
    for number, (shape, cause) in enumerate(zip(SHAPES * ROUNDS, causes, strict=True)):
        if cause and re.search(rf" ({shape.pointers}){shape.member} of struct \w+{number}, and \1 is ", cause):
            right += 1
        elif cause and not re.search(r" offset \d+ from any, which is NULL$", cause):
            wrong += 1
            print(f"fault {number} is wrong: {cause}")
    named = ROUNDS * sum(bool(shape.pointers) and (has_code or not shape.needs_code) for shape in SHAPES)
    print(f"{right} of {named} faults have their cause; with {len(causes) - named} decoys, {wrong} have a wrong one")
    return not wrong and 100 * right >= least_percent * named


def drop_code(path: str) -> None:
    with open(path, "r+b") as core:
        table, size, count = struct.unpack("<32xQ14xHH", core.read(58))
        for header in range(table, table + size * count, size):
            core.seek(header)
            kind, flags, address, length = struct.unpack("<II8xQ8xQ", core.read(40))
            if kind == 1 and flags & 1 and (length > 8192 or address < 0x7f << 40):  # The vDSO stays.
                core.seek(header + 32)
                core.write(bytes(8))


if __name__ == "__main__":
    if sys.argv[1] == "source":
        print(source(int(sys.argv[2])), end="")
    elif sys.argv[1] == "count":
        print(len(SHAPES) * ROUNDS)
    elif sys.argv[1] == "drop-code":
        for name in sys.argv[2:]:
            drop_code(name)
    else:
        sys.exit(not judge(int(sys.argv[2]), sys.argv[3:] != ["no-code"]))
