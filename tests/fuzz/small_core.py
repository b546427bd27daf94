"""small_core.py CORE PROGRAM: prints a qemu-user core with its zeros cut off, its ELF header, and an NT_FILE note."""

import struct
import sys
from pathlib import Path

HEADER = struct.Struct("<IIQQQQQQ")
PT_NOTE, NT_FILE = 4, 0x46494C45

core, program = (Path(path).read_bytes() for path in sys.argv[1:])
segments = []
for number in range(struct.unpack_from("<H", core, 56)[0]):
    kind, flags, offset, address, _, size, span, _ = HEADER.unpack_from(core, 64 + number * HEADER.size)
    content = core[offset:offset + size]
    if kind != PT_NOTE:
        skipped = (size - len(content.lstrip(b"\0"))) & -256
        address, span, content = address + skipped, span - skipped, content[skipped:][:8192]
    segments.append((kind, flags, address, span, content))

kind, flags, start, span, _ = segments[1]
segments[1] = (kind, flags, start, span, program[:1024])
files = struct.pack("<5Q", 1, 4096, start, start + 0x40000, 0) + b"/bin/bare (deleted)\0"
segments.append((PT_NOTE, 0, 0, 0, struct.pack("<III8s", 5, len(files), NT_FILE, b"CORE") + files))

table, contents = b"", b""
for kind, flags, address, span, content in segments:
    offset = 64 + len(segments) * HEADER.size + len(contents)
    table += HEADER.pack(kind, flags, offset, address, 0, len(content), span, 0)
    contents += content
sys.stdout.buffer.write(core[:56] + struct.pack("<H", len(segments)) + core[58:64] + table + contents)
