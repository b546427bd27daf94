"""For gdb: at the first call of each function in $STOPS, writes a core and prints the lines of its tail calls."""
import os

import gdb  # type: ignore[import]

gdb.execute("start", to_string=True)
for name in os.environ["STOPS"].split():
    gdb.execute(f"tbreak {name}", to_string=True)
gdb.execute("continue", to_string=True)
count = 0
while gdb.selected_inferior().pid:
    frame, places = gdb.newest_frame(), []
    while frame:
        if frame.type() == gdb.TAILCALL_FRAME:
            places.append(str(gdb.find_pc_line(frame.pc() - 1).line))
        frame = frame.older()
    gdb.execute(f"gcore {count}.core", to_string=True)
    print("@", f"{count}.core", *places)
    count += 1
    gdb.execute("continue", to_string=True)
