#!/usr/bin/env python3
"""Makes an index such as another symdb might write: with one more chunk or column, another revision, or a chunk less.

Usage: alter_index.py chunk|column|revision|older|TYPE INDEX DATABASE   stores it in the database, and prints its path.
"""
import struct
import sys
from pathlib import Path

from read_index import Index, xxhash

UNKNOWN_TYPE = 1000
REVISION_COLUMN = 11


def alter(index: Index, change: str) -> bytes:
    entries, position = [], 24
    for _, _, _, columns in index.chunks.values():
        entries.append(bytearray(index.body[position:position + 28 + 11 * len(columns)]))
        position += len(entries[-1])
    if change == "chunk":
        entries.append(bytearray(struct.pack("<IIQQHH", UNKNOWN_TYPE, 0, position, 0, 0, 0)))
    elif change in ("revision", "older"):
        entries[0][28 + 11 * REVISION_COLUMN] += 1 if change == "revision" else -1
    elif change.isdigit():
        del entries[list(index.chunks).index(int(change))]
    else:
        entries[0][26] += 1
        entries[0] += struct.pack("<QHB", 7, 0, 0)
    growth = 24 + sum(map(len, entries)) - position
    for entry in entries:
        struct.pack_into("<Q", entry, 8, struct.unpack_from("<Q", entry, 8)[0] + growth)
    header = index.body[:12] + struct.pack("<IQ", len(entries), len(index.body) + growth)
    return header + b"".join(entries) + index.body[position:]


def main(change: str, source: str, database: str) -> None:
    index = Index(Path(source).read_bytes())
    body = alter(index, change)
    blocks = [body[start:start + 4096] for start in range(0, len(body), 4096)]
    checksums = b"".join(struct.pack("<Q", xxhash(block, len(block), n)) for n, block in enumerate(blocks))
    name = index.string(index.row(0, 1)[0])
    path = Path(database, "objects", name[:2], f"{name}-{xxhash(checksums, len(checksums), 0):016x}.symq")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(body + checksums)
    print(path)


if __name__ == "__main__":
    main(*sys.argv[1:])
