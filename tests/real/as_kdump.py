#!/usr/bin/env python3
"""as_kdump.py QEMU_DUMP big|little: writes a dump of s390x or ppc64 to stdout, with the headers that kdump would give.

On these machines QEMU gets no VMCOREINFO from its guest, so it is taken from memory. QEMU 7.2 also writes unsound
section headers for them, and says that each is big-endian.
"""
import re
import struct
import sys
from pathlib import Path

PAGE = 65536

dump = Path(sys.argv[1]).read_bytes()
order, elf_order = {"big": (">", 2), "little": ("<", 1)}[sys.argv[2]]
machine, segments = struct.unpack_from(">18xH12xQ", dump)
notes_offset, memory_offset, memory_size = struct.unpack_from(">8xQ48xQ16xQ", dump, segments)


def note(name: bytes, kind: int, content: bytes) -> bytes:
    header = struct.pack(f"{order}III", len(name) + 1, len(content), kind)
    return header + name + bytes(4 - len(name) % 4) + content + bytes(-len(content) % 4)


# The first note has the CPU's registers.
words = f"{struct.unpack_from('>4xI', dump, notes_offset)[0] // 8}Q"
notes = note(b"CORE", 1, struct.pack(order + words, *struct.unpack_from(">" + words, dump, notes_offset + 20)))
notes += note(b"VMCOREINFO", 0, re.findall(rb"VMCOREINFO\0\0(OSRELEASE=\d[^\0]*)", dump)[0])
head = struct.pack(f"{order}4s3B9xHHIQQQIHHH6x", b"\x7fELF", 2, elf_order, 1, 4, machine, 1, 0, 64, 0, 0, 64, 56, 2)
head += struct.pack(f"{order}II6Q", 4, 0, 176, 0, 0, len(notes), len(notes), 0)
head += struct.pack(f"{order}II6Q", 1, 7, PAGE, 0, 0, memory_size, memory_size, 0)
sys.stdout.buffer.write((head + notes).ljust(PAGE, b"\0") + dump[memory_offset:memory_offset + memory_size])
