"""For `gdb -x`: writes a core at each instruction of a program that has been started, up to `finish`."""

import itertools

import gdb  # type: ignore[import]

for step in itertools.count():
    gdb.execute(f"gcore {step}.core", to_string=True)
    if gdb.selected_frame().name() == "finish":
        break
    gdb.execute("stepi", to_string=True)
