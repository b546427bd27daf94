"""Runs symq and its peers side by side, prints a Markdown table for each group, and keeps a whole run's results."""

import argparse
import dataclasses
import json
import os
import re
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
import type_layouts
import untuned
import values
import vmcores
from rows import table
from workspace import Workspace

GROUPS = {
    "lookup": lookup.lookup_rows,
    "symcache": symcache.symcache_rows,
    "stdin": lookup.stdin_rows,
    "process": lookup.process_rows,
    "line": source_lines.line_rows,
    "type": type_layouts.type_rows,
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
    "values": values.value_rows,
    "clients": clients.client_rows,
}


def processor() -> str:
    """A virtual machine's processor often has only a generic name, which its family and model make exact."""
    fields = dict(re.findall(r"^(.*?)\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    return f"{fields['model name']} (family {fields['cpu family']}, model {fields['model']})"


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
    programs, kept, results = (build / "bench" / name for name in ("bin", "kept", "results.json"))
    kept.mkdir(exist_ok=True)
    os.chdir(kept)  # keeps the path short that llvm-gsymutil reads with each address
    os.environ["PATH"] = os.pathsep.join([str(build / "bin"), str(programs), os.environ["PATH"]])
    os.environ.pop("DEBUGINFOD_URLS", None)  # or the peers would wait for the network

    machine = f"{len(os.sched_getaffinity(0))} cores of {processor()}"
    groups = {}
    print(f"On {machine}\n", flush=True)
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=build / "bench") as scratch:
        space = Workspace(programs, kept, Path(scratch), options.quick, options.symcache)
        for group in options.groups or [group for group in GROUPS if group != "symcache" or options.symcache]:
            started = time.monotonic()
            rows = list(GROUPS[group](space))
            print(f"### {group}\n\n{table(rows)}", flush=True)
            print(f"bench: {group} took {time.monotonic() - started:.0f} s\n", file=sys.stderr)
            groups[group] = [dataclasses.asdict(row) for row in rows]
    # Only a whole run can be published, so that no page is pieced together from several.
    if set(groups) == set(GROUPS) and not options.quick:
        results.write_text(json.dumps({"machine": machine, "groups": groups}, indent=1))


if __name__ == "__main__":
    main()
