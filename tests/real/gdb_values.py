"""For `gdb -x`: prints each integer and pointer in each frame of each thread, for compare_values.py."""

import json
from collections import Counter
from typing import Any, Iterator

import gdb  # type: ignore[import]

SCALARS = (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_PTR, gdb.TYPE_CODE_ENUM, gdb.TYPE_CODE_BOOL, gdb.TYPE_CODE_CHAR)


def scalars_of(frame: Any) -> Iterator[dict[str, Any]]:
    try:
        block = frame.block()
    except RuntimeError:
        return
    while block:
        for symbol in block:
            if not (symbol.is_argument or symbol.is_variable) or symbol.addr_class == gdb.SYMBOL_LOC_UNRESOLVED:
                continue
            try:
                value = frame.read_var(symbol)
                kind = value.type.strip_typedefs()
                if kind.code in SCALARS and not value.is_optimized_out and kind.sizeof <= 8:
                    if "synthetic pointer" not in value.format_string(raw=True, max_elements=1):
                        enumerator = str(value).rsplit("::", 1)[-1] if kind.code == gdb.TYPE_CODE_ENUM else None
                        yield {"name": symbol.name, "value": int(value), "enumerator": enumerator}
            except gdb.error:
                continue
        block = None if block.function else block.superblock


for thread in gdb.selected_inferior().threads():
    thread.switch()
    seen: Counter[int] = Counter()
    chain, frame = [], gdb.newest_frame()
    while frame:
        chain.append(frame)
        if frame.type() not in (gdb.INLINE_FRAME, gdb.TAILCALL_FRAME):
            seen[frame.pc()] += 1
            for depth, each in enumerate(reversed(chain)):
                for scalar in scalars_of(each):
                    print("@", json.dumps({"thread": thread.ptid[1], "pc": frame.pc(), "occurrence": seen[frame.pc()],
                                           "depth": depth, "function": each.name(), **scalar}))
        if frame.type() != gdb.INLINE_FRAME:
            chain = []
        frame = frame.older()
