#!/usr/bin/env python3
"""make_kdump.py IMAGE SLIDE [SYMBOL]...: a vmcore of fixtures/kernel/crashed.*, without the pages of those symbols."""
import argparse
import struct
import sys

from make_vmcore import PAGE, Kernel, add_ring, elf_form, note, physical_memory

image, slide, *without = sys.argv[1:]
kernel = Kernel(image)
kernel.info.update({"OSRELEASE": "6.12.0-test", "BUILD-ID": "5a" * 20, "PAGESIZE": PAGE, "KERNELOFFSET": slide,
                    "SYMBOL(_stext)": f"{kernel.symbols['_stext']:x}"})
add_ring(kernel, [(1, b"Kernel panic - not syncing: the demo has fired")])
registers = kernel.read(kernel.symbols["registers"], 21 * 8).ljust(28 * 8, b"\0")
memory = physical_memory(kernel, argparse.Namespace(without=without, last=[]))
info = "".join(f"{key}={value}\n" for key, value in kernel.info.items())
notes = note(b"CORE", 1, struct.pack("<32xI76x", 7) + registers) + note(b"VMCOREINFO", 0, info.encode())
sys.stdout.buffer.write(elf_form(kernel.machine, notes, memory))
