"""Runs symq and its peers side by side, prints a Markdown table for each group, and keeps the results."""

import argparse
import dataclasses
import json
import os
import sys
import tempfile
import time
from pathlib import Path

import clients
import constant_time
import cores
import crash_logs
import indexing
import large_catalog
import lookup
import packages
import source_lines
import symcache
import untuned
import vmcores
from rows import table
from workspace import Workspace

GROUPS = {
    "lookup": lookup.lookup_rows,
    "symcache": symcache.symcache_rows,
    "stdin": lookup.stdin_rows,
    "process": lookup.process_rows,
    "line": source_lines.line_rows,
    "cold": lookup.cold_rows,
    "constant": constant_time.constant_time_rows,
    "vmlinux": indexing.vmlinux_rows,
    "libceph": indexing.libceph_rows,
    "libjvm": untuned.libjvm_rows,
    "package": packages.package_rows,
    "catalog": large_catalog.catalog_rows,
    "decode": crash_logs.decode_rows,
    "vmcore": vmcores.vmcore_rows,
    "core": cores.core_rows,
    "clients": clients.client_rows,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the build folder")
    parser.add_argument("--quick", action="store_true", help="small inputs and no repeats; results are not kept")
    parser.add_argument("--symcache", type=lambda path: Path(path).resolve(), help="the library of `symbolic`")
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=" ".join(GROUPS))
    options = parser.parse_args()
    if unknown := set(options.groups) - set(GROUPS):
        parser.error(f"no group {', '.join(unknown)}; the groups are {', '.join(GROUPS)}")

    build = options.build.resolve()
    programs, kept, results = (build / "bench" / name for name in ("bin", "kept", "results"))
    kept.mkdir(exist_ok=True)
    results.mkdir(exist_ok=True)
    os.chdir(kept)  # keeps the path short that llvm-gsymutil reads with each address
    os.environ["PATH"] = os.pathsep.join([str(build / "bin"), str(programs), os.environ["PATH"]])
    os.environ.pop("DEBUGINFOD_URLS", None)  # or the peers would wait for the network

    with tempfile.TemporaryDirectory(prefix="scratch-", dir=build / "bench") as scratch:
        space = Workspace(programs, kept, Path(scratch), options.quick, options.symcache)
        for group in options.groups or [group for group in GROUPS if group != "symcache" or options.symcache]:
            started = time.monotonic()
            rows = list(GROUPS[group](space))
            print(f"### {group}\n\n{table(rows)}", flush=True)
            print(f"bench: {group} took {time.monotonic() - started:.0f} s\n", file=sys.stderr)
            if not options.quick:
                (results / f"{group}.json").write_text(json.dumps([dataclasses.asdict(row) for row in rows], indent=1))


if __name__ == "__main__":
    main()
