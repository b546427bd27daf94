#!/usr/bin/env python3
"""Writes the kallsyms tables of one version of Linux, in assembly, for the symbols that `nm -n` lists on stdin.

Usage: make_kallsyms.py 4.19|5.10|6.1|6.4|7.0 [percpu|whole|word32]...
  percpu   KALLSYMS_ABSOLUTE_PERCPU, as on x86-64 before 6.15
  whole    no KALLSYMS_BASE_RELATIVE
  word32   a 32-bit kernel
"""
import sys

version, *options = sys.argv[1:]
word = ".long" if "word32" in options else ".quad"
alignment = 4 if "word32" in options or version == "7.0" else 8
number = word if version == "4.19" else ".long"
symbols = [(int(address, 16), kind + name) for address, kind, name in map(str.split, sys.stdin)]
stext = next(address for address, name in symbols if name[1:] == "_stext")
base = next(address for address, _ in symbols if address >= stext or "percpu" not in options)

# Each character is its own token, and the spare tokens stand for pairs.
used = set("".join(name for _, name in symbols))
pairs = iter(sorted({name[i:i + 2] for _, name in symbols for i in range(0, len(name) - 1, 2)}))
tokens = [chr(code) if chr(code) in used else next(pairs, "") for code in range(256)]


def table(name, *lines):
    return [f".balign {alignment}", f"kallsyms_{name}:", *lines]


def pack(name):
    codes = []
    while name:
        token = name[:2] if name[:2] in tokens else name[0]
        codes.append(tokens.index(token))
        name = name[len(token):]
    return ([len(codes)] if len(codes) < 128 else [len(codes) & 127 | 128, len(codes) >> 7]) + codes


def address_field(address):
    if "whole" in options:
        return f"{word} {address}"
    if version == "7.0":
        return f".long _stext + {address - stext} - ."
    if "percpu" in options:
        return f".long {address if address < base else base - address - 1}"
    return f".long {address - base}"


packed = [pack(name) for _, name in symbols]
addresses = table("offsets", *(address_field(address) for address, _ in symbols))
if version != "7.0" and "whole" not in options:
    addresses += table("relative_base", f"{word} _stext + {base - stext}")
names = (table("num_syms", f"{number} {len(symbols)}") +
         table("names", *(".byte " + ",".join(map(str, codes)) for codes in packed)) +
         table("markers", *(f"{number} {sum(map(len, packed[:i]))}" for i in range(0, len(packed), 256))))
by_name = sorted(range(len(symbols)), key=lambda i: symbols[i][1][1:])
order = table("seqs_of_names", *(f".byte 0, {i >> 8}, {i & 255}" for i in by_name))
dictionary = (table("token_table", *(f'.asciz "{token}"' for token in tokens)) +
              table("token_index", *(f".short {sum(map(len, tokens[:i])) + i}" for i in range(256))))
if version in ("6.4", "7.0"):
    lines = names + dictionary + addresses + order
else:
    lines = addresses + names + (order if version == "6.1" else []) + dictionary
print('.section .kallsyms, "a"', *lines, sep="\n")
