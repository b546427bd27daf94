"""For drgn, with the dump's path: prints each integer and pointer in each frame of each task, for compare_values.py."""

import json
import re
import sys
from collections import Counter
from typing import Any, Iterator

import drgn
from drgn.helpers.linux.pid import for_each_task

SCALARS = (drgn.TypeKind.INT, drgn.TypeKind.POINTER, drgn.TypeKind.ENUM, drgn.TypeKind.BOOL)
program = globals()["prog"]
image = range(program.symbol("_text").address, program.symbol("_end").address)
with open(sys.argv[1], "rb") as dump:
    notes = dump.read(1 << 16)


def number_in_notes(name: str) -> int:
    found = re.search(re.escape(name.encode()) + rb"=(\w+)", notes)
    return int(found[1], 16) if found else 0


# QEMU's dump of arm64 has only physical addresses, and drgn needs the kernel's image to find its page table.
if shift := number_in_notes("NUMBER(kimage_voffset)"):
    program.add_memory_segment(image.start, len(image), lambda at, size, *_: program.read(at - shift, size, True))
kaslr_offset = number_in_notes("KERNELOFFSET")


def may_be_misplaced(variable: Any) -> bool:
    """On arm64 stacks lie where the kernel was linked. drgn 0.0.22 adds KASLR's offset to a variable's address there,
    and not to a constant pointer."""
    if variable.address_ is None:
        return shift != 0 and int(variable.value_()) + kaslr_offset in image
    return shift != 0 and variable.address_ in image


def scalars_of(frame: Any) -> Iterator[dict[str, Any]]:
    try:
        names = set(frame.locals())
    except LookupError:
        return
    for name in sorted(names):
        try:
            variable = frame[name]
            kind = variable.type_
            while kind.kind == drgn.TypeKind.TYPEDEF:
                kind = kind.type
            if kind.kind in SCALARS and not may_be_misplaced(variable):
                value = int(variable.value_())
                names_of_value = [each.name for each in kind.enumerators or () if each.value == value] \
                    if kind.kind == drgn.TypeKind.ENUM else []
                yield {"name": name, "value": value, "enumerator": next(iter(names_of_value), None)}
        except Exception:  # drgn raises a plain one for an operation that it lacks
            continue


for task in for_each_task(program):
    seen: Counter[int] = Counter()
    chain = []
    for frame in program.stack_trace(task):
        chain.append(frame)
        if frame.is_inline:
            continue
        try:
            seen[frame.pc] += 1
        except LookupError:  # the stack has ended
            break
        for depth, each in enumerate(reversed(chain)):
            for scalar in scalars_of(each):
                print("@", json.dumps({"thread": int(task.pid), "pc": frame.pc, "occurrence": seen[frame.pc],
                                       "depth": depth, "function": each.name, **scalar}))
        chain = []
