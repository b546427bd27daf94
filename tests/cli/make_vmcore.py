#!/usr/bin/env python3
"""Writes a vmcore whose memory is a linked image of fixtures/vmcore, with page tables, a log and notes."""

import argparse
import ctypes
import struct
import subprocess
import sys
import zlib

PAGE = 4096
X86_64, AARCH64 = 62, 183
KERNEL_MAP = 0xFFFFFFFF80000000  # x86-64 finds its first page table by its distance from here
RING_BITS, DESCRIPTOR_BITS = 11, 6


def words(*values):
    return struct.pack(f"<{len(values)}Q", *(value % 2**64 for value in values))


def padded(data, alignment):
    return data + bytes(-len(data) % alignment)


class Kernel:
    def __init__(self, path):
        image = open(path, "rb").read()
        listing = subprocess.check_output(["readelf", "--syms", "--wide", path], text=True).splitlines()
        self.symbols = {row[7]: int(row[1], 16) for row in map(str.split, listing[3:]) if len(row) == 8}
        self.machine, _, _, table = struct.unpack_from("<HIQQ", image, 18)
        self.machine_name = b"x86_64" if self.machine == X86_64 else b"aarch64"
        self.pages = {}
        self.info = {}
        self.spare = self.symbols["_stext"] + 0x100000
        for number in range(struct.unpack_from("<H", image, 56)[0]):
            kind, _, offset, address, _, size = struct.unpack_from("<IIQQQQ", image, table + 56 * number)
            if kind == 1 and address >> 63:
                self.write(address, image[offset:offset + size])

    def write(self, address, data):
        while data:
            start, data, offset = data[:PAGE - address % PAGE], data[PAGE - address % PAGE:], address % PAGE
            self.pages.setdefault(address - offset, bytearray(PAGE))[offset:offset + len(start)] = start
            address += len(start)

    def read(self, address, size):
        return bytes(self.pages[at - at % PAGE][at % PAGE] for at in range(address, address + size))

    def add(self, name, data):
        """A variable on pages of its own, which VMCOREINFO names."""
        address = self.symbols[name] = self.spare
        self.write(address, data)
        self.spare += len(padded(data, PAGE))
        self.info[f"SYMBOL({name})"] = f"{address:x}"
        return address

    def describe(self, structure, size, **offsets):
        self.info[f"SIZE({structure})"] = size
        self.info.update({f"OFFSET({structure}.{member})": offset for member, offset in offsets.items()})


def add_ring(kernel, records):
    """Positions and IDs start just below their wrap, as the kernel's do. The second record's text wraps."""
    size, count = 1 << RING_BITS, 1 << DESCRIPTOR_BITS
    text, descriptors, infos = bytearray(size), bytearray(24 * count), bytearray(88 * count)
    position, first = 2**64 - 16 - len(padded(bytes(8) + records[0][1], 8)), 2**62 - 2
    for number, (time, message) in enumerate(records, first):
        block, begin = padded(words(number % 2**62) + message, 8), position
        if position % size + len(block) >= size:
            position += -position % size
        text[position % size:position % size + len(block)] = block
        position += len(block)
        struct.pack_into("24s", descriptors, number % count * 24,
                         words(2 << 62 | number % 2**62, *((begin, position) if message else (3, 3))))
        struct.pack_into("<QQH", infos, number % count * 88, number - first, time, len(message))
    ring = words(DESCRIPTOR_BITS, kernel.add("descriptors", descriptors), kernel.add("infos", infos),
                 (first + len(records) - 1) % 2**62, first, 0, RING_BITS, kernel.add("log_text", text))
    kernel.add("prb", words(kernel.add("ring", ring)))
    kernel.describe("printk_ringbuffer", 88, desc_ring=0, text_data_ring=48)
    kernel.describe("prb_desc_ring", 48, count_bits=0, descs=8, infos=16, head_id=24, tail_id=32)
    kernel.describe("prb_desc", 24, state_var=0, text_blk_lpos=8)
    kernel.describe("prb_data_blk_lpos", 16, begin=0, next=8)
    kernel.describe("printk_info", 88, seq=0, ts_nsec=8, text_len=16)
    kernel.describe("prb_data_ring", 32, size_bits=0, data=8)


def add_record_buffer(kernel, records):
    """The first record is at the buffer's end, before the empty header that leads back to its start."""
    def record(time, message):
        body = padded(message + b"KEY=value", 8)
        return struct.pack("<QHHHH", time, 16 + len(body), len(message), 9, 0) + body

    newer = b"".join(record(*each) for each in records[1:])
    buffer = newer + b"\xff" * 64 + record(*records[0]) + bytes(24)
    kernel.add("log_buf", words(kernel.add("log_text", buffer)))
    for name, value in ("log_buf_len", len(buffer)), ("log_first_idx", len(newer) + 64), ("log_next_idx", len(newer)):
        kernel.add(name, struct.pack("<Ii", value, -1))
    kernel.describe("printk_log", 16, ts_nsec=0, len=8, text_len=10, dict_len=12)


def note(name, kind, content):
    return struct.pack("<III", len(name) + 1, len(content), kind) + padded(name + b"\0", 4) + padded(content, 4)


def status_notes(kernel, options):
    """kdump's have task IDs and leave out CPU 2, which did not stop. QEMU numbers them."""
    notes = b""
    size, saved_size = (27 * 8, 21 * 8) if kernel.machine == X86_64 else (34 * 8, 34 * 8)
    for cpu, pid in enumerate([1, 2, 3, 4] if options.qemu else [10, 11, None, 0]):
        if pid is None:
            continue
        name = options.registers if cpu == 0 else f"cpu{1 if cpu == 2 else cpu}_registers"
        registers = kernel.read(kernel.symbols[name], saved_size).ljust(size + 8, b"\0")
        status = note(b"CORE", 1, struct.pack("<32xI76x", pid) + registers)
        if not options.qemu:
            kernel.write(kernel.symbols["per_cpu_areas"] + 512 * cpu + 16, status)
        notes += status
    return notes


def physical_memory(kernel, options):
    """Page tables of four levels come first, then the pages in the order of their addresses."""
    root = kernel.add("swapper_pg_dir", bytes(PAGE))
    tables, memory = {(): 1}, {1: kernel.pages.pop(root)}
    flags = 0x63 if kernel.machine == X86_64 else 0x403
    left_out = {kernel.symbols[name] // PAGE * PAGE for name in options.without}
    last = {kernel.symbols[name] // PAGE * PAGE for name in options.last}
    for frame, address in enumerate(sorted(kernel.pages, key=lambda page: (page in last, page)), 64):
        path = tuple(address >> shift & 511 for shift in (39, 30, 21, 12))
        tables[path] = frame
        for depth in range(1, 5):
            if path[:depth] not in tables:
                tables[path[:depth]] = len([number for number in memory if number < 64]) + 1
                memory[tables[path[:depth]]] = bytearray(PAGE)
            struct.pack_into("<Q", memory[tables[path[:depth - 1]]], 8 * path[depth - 1],
                             tables[path[:depth]] * PAGE | flags)
        if address not in left_out:
            memory[frame] = kernel.pages[address]
    if kernel.machine == X86_64:
        kernel.info.update({"SYMBOL(init_top_pgt)": f"{root:x}", "NUMBER(phys_base)": PAGE - (root - KERNEL_MAP),
                            "NUMBER(pgtable_l5_enabled)": 0})
    else:
        kernel.info.update({"NUMBER(VA_BITS)": 48, "NUMBER(kimage_voffset)": hex(root - PAGE),
                            "NUMBER(KERNELPACMASK)": "0xff7f000000000000"})
    return dict(sorted(memory.items()))


def elf_form(machine, notes, memory):
    """Each item of `memory` is a segment."""
    start = 64 + 56 * (len(memory) + 1)
    header = b"\x7fELF\2\1\1" + struct.pack("<9xHHIQQQIHHH6x", 4, machine, 1, 0, 64, 0, 0, 64, 56, len(memory) + 1)
    header += words(4, start, 0, 0, len(notes), len(notes), 0)
    for number, (frame, data) in enumerate(memory.items()):
        header += words(1, start + len(notes) + number * PAGE, 0, frame * PAGE, len(data), len(data), 0)
    return header + notes + b"".join(memory.values())


def compress(codec, page):
    """Each by the library that makedumpfile uses. LZO's slow compressor has instructions that its fast one lacks."""
    if codec == "zlib":
        return 1, zlib.compress(page)
    if codec == "none":
        return 0, page
    packed, size, given = ctypes.create_string_buffer(2 * PAGE), ctypes.c_size_t(2 * PAGE), ctypes.c_size_t(PAGE)
    if codec == "snappy":
        ctypes.CDLL("libsnappy.so.1").snappy_compress(page, given, packed, ctypes.byref(size))
        return 4, packed[:size.value]
    if codec == "zstd":
        length = ctypes.CDLL("libzstd.so.1").ZSTD_compress(packed, size, page, given, 1)
        return 0x20, packed[:length]
    function = getattr(ctypes.CDLL("liblzo2.so.2"), "lzo1x_1_compress" if codec == "lzo" else "lzo1x_999_compress")
    function(page, given, packed, ctypes.byref(size), ctypes.create_string_buffer(1 << 20))
    return 2, packed[:size.value]


def compressed_form(machine_name, notes, memory, codec):
    """A header, two blocks for the second header and the notes, two bitmaps, descriptors, and pages."""
    frame_count = max(memory) + 1
    header = struct.pack("<8sI260x65s87xIIIII", b"KDUMP   ", 6, machine_name, 1, PAGE, 2, 2, frame_count)
    second = words(0, 0, 0, 0, 0, 0, PAGE + 104, len(notes), 0, 0, 0, 0, frame_count) + notes
    bitmap = sum(1 << frame for frame in memory).to_bytes(PAGE, "little")
    descriptors, pages = b"", b""
    for flags, page in (compress(codec, bytes(page)) for page in memory.values()):
        descriptors += struct.pack("<QII8x", 5 * PAGE + 24 * len(memory) + len(pages), len(page), flags)
        pages += page
    return padded(header, PAGE) + second.ljust(2 * PAGE, b"\0") + 2 * bitmap + descriptors + pages


def flattened_form(dump):
    """The second half is written first, and over what an earlier write had left. One write lies past 4 GiB."""
    half = len(dump) // 2
    parts = [(1 << 40, b"far"), (half - 100, b"?" * 200), (half, dump[half:]), (0, dump[:half])]
    writes = (struct.pack(">QQ", offset, len(part)) + part for offset, part in parts)
    return padded(struct.pack(">16sQQ", b"makedumpfile", 1, 1), PAGE) + b"".join(writes) + b"\xff" * 16


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image")
    parser.add_argument("log", help="a record on each line, which is a second after the last; escapes as in Python")
    parser.add_argument("--linux", type=int, required=True, help="as the image was built with")
    parser.add_argument("--form", choices=["elf", "one-segment", "compressed", "flattened"], default="elf")
    parser.add_argument("--codec", choices=["zlib", "lzo", "lzo-999", "snappy", "zstd", "none"], default="zlib")
    parser.add_argument("--qemu", action="store_true")
    parser.add_argument("--no-vmcoreinfo", action="store_true")
    parser.add_argument("--registers", default="cpu0_registers", help="of CPU 0")
    parser.add_argument("--without", action="append", default=[], help="a symbol whose page is filtered out")
    parser.add_argument("--last", action="append", default=[], help="a symbol whose page ends the file")
    parser.add_argument("--fill", action="append", default=[], help="SYMBOL:SIZE, whose bytes become all ones")
    parser.add_argument("--change", action="append", default=[], help="SYMBOL:BITS, flipped in each word of its value")
    options = parser.parse_args()

    kernel = Kernel(options.image)
    release = f"{options.linux // 100}.{options.linux % 100}.0-test"
    kernel.info.update({"OSRELEASE": release, "PAGESIZE": PAGE, "SYMBOL(_stext)": f"{kernel.symbols['_stext']:x}"})
    if options.linux >= 514:
        kernel.info["BUILD-ID"] = kernel.read(kernel.symbols["build_id"], 20).hex()
    names = b"Linux", b"host", release.encode(), b"#1", kernel.machine_name, b""
    kernel.add("init_uts_ns", struct.pack("65s" * 6, *names))
    kernel.describe("uts_namespace", 390, name=0)
    records = [(number * 10**9 + 1999, line.encode().decode("unicode_escape").encode("latin-1"))
               for number, line in enumerate(open(options.log).read().splitlines())]
    (add_ring if options.linux >= 510 else add_record_buffer)(kernel, records)
    for name, size in (fill.split(":") for fill in options.fill):
        kernel.write(kernel.symbols[name], b"\xff" * int(size))
    for name, bits in (change.split(":") for change in options.change):
        right = kernel.symbols[name]
        for page in kernel.pages.values():
            page[:] = page.replace(words(right), words(right ^ int(bits, 0)))
    notes = status_notes(kernel, options)
    memory = physical_memory(kernel, options)
    if not options.no_vmcoreinfo:
        notes += note(b"VMCOREINFO", 0, "".join(f"{key}={value}\n" for key, value in kernel.info.items()).encode())

    machine_name = b"Unknown" if options.qemu else kernel.machine_name
    if options.form == "elf":
        dump = elf_form(kernel.machine, notes, memory)
    elif options.form == "one-segment":
        whole = b"".join(memory.get(frame, bytes(PAGE)) for frame in range(max(memory) + 1))
        dump = elf_form(kernel.machine, notes, {0: whole})
    else:
        dump = compressed_form(machine_name, notes, memory, options.codec)
    sys.stdout.buffer.write(flattened_form(dump) if options.form == "flattened" else dump)


if __name__ == "__main__":
    main()
