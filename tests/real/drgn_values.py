"""For drgn: prints each integer and pointer in each frame of each task, for compare_values.py."""

import json
from collections import Counter
from typing import Any, Iterator

import drgn  # type: ignore[import]
from drgn.helpers.linux.pid import for_each_task  # type: ignore[import]

SCALARS = (drgn.TypeKind.INT, drgn.TypeKind.POINTER, drgn.TypeKind.ENUM, drgn.TypeKind.BOOL)
program = globals()["prog"]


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
            if kind.kind in SCALARS:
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
