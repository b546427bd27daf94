#!/usr/bin/env python3
"""copies.py TARBALL FIRST LAST FILE=MEMBER...: packs numbered copies of ELF files, far quicker than linking each.

In a member's name, {} is the copy's number. A copy's build ID is `id_of MEMBER` of that name. A symbol `outer` is
renamed to `g` and the number in four digits.
"""

import hashlib
import io
import re
import sys
import tarfile
from pathlib import Path

BUILD_ID = re.compile(rb"(?<=\x03\0\0\0GNU\0).{20}", re.DOTALL)


def main(tarball: str, first: str, last: str, *pairs: str) -> None:
    with tarfile.open(tarball, "w") as archive:
        for source, pattern in (pair.split("=") for pair in pairs):
            template = Path(source).read_bytes()
            for number in range(int(first), int(last) + 1):
                member = tarfile.TarInfo(pattern.format(number))
                build_id = hashlib.sha1(member.name.encode() + b"\n").digest()
                content = BUILD_ID.sub(lambda _: build_id, template).replace(b"\0outer\0", b"\0g%04d\0" % number)
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))


main(*sys.argv[1:])
