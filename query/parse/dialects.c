/* shape.h explains the notation, and docs/log-shapes.md shows the lines. */
#include "query/parse/dialects.h"

#define UNWINDER (BY_PROGRAM | TOP_IS_EXACT)
#define SANITIZER (BY_PROGRAM | MOVED_BACK)
#define HANDLER (BY_PROGRAM | IN_STACK)
#define ALONE (BY_PROGRAM | STANDS_ALONE)

const struct dialect plain_frame = { "{place}", FRAME, 0, ROLE_RETURN };
const struct dialect plain_mention = { "{place}", MENTION, NEEDS_NAME, ROLE_RETURN };

/* clang-format off */
/* These hold the words of a title, and are none. */
const struct dialect lookalikes[] = {
	{ "---[ end ", CRASH_END },
	{ "SUMMARY: {word}Sanitizer: ", CRASH_END },
	{ "WARNING: possibly bogus exception frame", NOTHING },
	{ "WARNING: can't {word} {...}registers at ", NOTHING },
	{ "WARNING: stack going in the wrong direction", NOTHING },
	{ "WARNING: stack recursion on stack type", NOTHING },
	{ "WARNING: kernel stack {...} has bad ", NOTHING },
	{ "NMI backtrace for cpu {decimal} skipped", DETAIL },
	/* gdb shows a string by its address and its text. */
	{ "=~0x{hex} {...}\"", NOTHING, BY_PROGRAM },
	{ NULL }
};

const struct dialect dialects[] = {
	/* The kernel's own locations. */
	{ "WARNING: CPU: {...}{place}", MENTION, 0, ROLE_WARNING },
	{ "WARNING: {...}at {place}", MENTION, 0, ROLE_WARNING },
	{ "WARNING: at {...}{place}", MENTION, NEEDS_NAME, ROLE_WARNING },
	{ "KFENCE: {...}read in {place}", MENTION, IS_REPEATED, ROLE_PC },
	{ "KFENCE: {...}write in {place}", MENTION, IS_REPEATED, ROLE_PC },
	{ "CFI failure at {place}", MENTION, 0, ROLE_PC },
	{ "(target: {place}", MENTION, NEEDS_NAME, ROLE_PC },
	{ "at ({decimal}): {place}", MENTION, 0, ROLE_PC_OR_RETURN },
	{ "LOCKUP @ {place}", MENTION, 0, ROLE_PC },
	{ "idling at {place}", MENTION, 0, ROLE_PC },
	{ "RIP: {place}", STOP, IS_REPEATED, ROLE_PC, .arch = "x86_64" },
	{ "RIP {place}", STOP, IS_REPEATED, ROLE_PC, .arch = "x86_64" },
	{ "RIP {hex} {place}", STOP, 0, ROLE_PC },
	{ "RIP {hex}: {place}", STOP, 0, ROLE_PC },
	{ "!INEXACT! {hex} {place}", STOP, 0, ROLE_PC },
	{ "rIP: {place}", STOP, 0, ROLE_PC },
	{ "EIP: {place}", STOP, IS_REPEATED, ROLE_PC, .arch = "i386" },
	{ "EIP is at {place}", STOP, IS_REPEATED, ROLE_PC, .arch = "i386" },
	{ "IP: {place}", STOP, IS_REPEATED, ROLE_PC },
	{ "pc : {place}", STOP, IS_REPEATED, ROLE_PC },
	{ "PC is at {place}", STOP, IS_REPEATED, ROLE_PC },
	{ "NIP {place}", STOP, IS_REPEATED, ROLE_PC },
	{ "epc : {place}", STOP, IS_REPEATED, ROLE_PC },
	{ "epc: {place}", STOP, IS_REPEATED, ROLE_PC },
	{ "sepc: {place}", STOP, IS_REPEATED, ROLE_PC },
	{ "ERA: {place}", STOP, IS_REPEATED, ROLE_PC },
	{ "era : {place}", STOP, IS_REPEATED, ROLE_PC },
	{ "Krnl PSW : {place}", STOP, IS_REPEATED | AFTER_TRAP, ROLE_PC, .arch = "s390x" },
	{ "--- interrupt: {hex} at {place}", STOP, NEEDS_NAME, ROLE_PC },
	{ "--- Exception: {hex} at {place}", STOP, NEEDS_NAME, ROLE_PC },
	{ "lr : {place}", MENTION, 0, ROLE_RETURN },
	{ "LR is at {place}", MENTION, 0, ROLE_RETURN },
	{ "LR {place}", MENTION, 0, ROLE_RETURN },
	{ "LR = {place}", MENTION, 0, ROLE_RETURN },
	{ "ra : {place}", MENTION, 0, ROLE_RETURN },
	{ "ra: {place}", MENTION, 0, ROLE_RETURN },
	{ "from {place}", FRAME, IS_CALLER, ROLE_RETURN },
	{ "Trace: {place}", FRAME, NEEDS_NAME, ROLE_RETURN },
	{ "trace: {place}", FRAME, NEEDS_NAME, ROLE_RETURN },
	{ "^=> {place}", FRAME, 0, ROLE_PC_OR_RETURN },
	{ "^=> `{symbol} <{address}>`$", FRAME, 0, ROLE_PC_OR_RETURN, KERNEL_ADDRESS },

	/* The kernel, on a fault in user space. */
	{ "ip {address} {...}in `{path}[{file_offset},{base}+{size}]`", FRAME, ALONE, ROLE_PC, USER_FROM_MAPPING },
	{ "ip {address} {...}in `{path}[{base}+{size}]`", FRAME, ALONE, ROLE_PC, USER_FROM_MAPPING },
	{ "ip:{address} {...}in `{path}[{file_offset},{base}+{size}]`", FRAME, ALONE, ROLE_PC, USER_FROM_MAPPING },
	{ "ip:{address} {...}in `{path}[{base}+{size}]`", FRAME, ALONE, ROLE_PC, USER_FROM_MAPPING },
	{ "nip {address} {...}in `{path}[{file_offset},{base}+{size}]`", FRAME, ALONE, ROLE_PC, USER_FROM_MAPPING },
	{ "nip {address} {...}in `{path}[{base}+{size}]`", FRAME, ALONE, ROLE_PC, USER_FROM_MAPPING },

	/* crash */
	{ "#{number} [{hex}] `{symbol}+{distance}` at {address} [{file}]", FRAME, 0, ROLE_RETURN, KERNEL_SYMBOL },
	{ "#{number} [{hex}] `{symbol}+{distance}` at {address}", FRAME, 0, ROLE_RETURN, KERNEL_SYMBOL },
	{ "#{number} [{hex}] `{name} at {address} [{file}]`", FRAME, 0, ROLE_RETURN, KERNEL_ADDRESS },
	{ "#{number} [{hex}] `{name} at {address}`", FRAME, 0, ROLE_RETURN, KERNEL_ADDRESS },
	{ "[Link Register~] [{hex}] `{name} at {address}`", MENTION, 0, ROLE_RETURN, KERNEL_ADDRESS },
	{ "[exception RIP: `{symbol}+{distance}`]", STOP, 0, ROLE_PC, KERNEL_SYMBOL },
	{ "[exception RIP: `{symbol}`]", STOP, 0, ROLE_PC, KERNEL_SYMBOL },
	{ "[NIP : `{symbol}+{distance}`]", STOP, 0, ROLE_PC, KERNEL_SYMBOL },
	{ "[LR : `{symbol}+{distance}`]", MENTION, 0, ROLE_RETURN, KERNEL_SYMBOL },
	{ "NIP: {hex} MSR: ", OTHER_FRAME, NEXT_IS_EXACT },
	{ "PC: {address} [`{symbol}+{distance}`]", STOP, 0, ROLE_PC, KERNEL_SYMBOL },
	{ "LR: {address} [`{symbol}+{distance}`]", MENTION, 0, ROLE_RETURN, KERNEL_SYMBOL },

	/* Android */
	{ "#{number} pc `{offset} {file}` ({name}+{decimal})", FRAME, SANITIZER, ROLE_PC, USER_LINK_ADDRESS },
	{ "#{number} pc `{offset} {file}` ", FRAME, SANITIZER, ROLE_PC, USER_LINK_ADDRESS },
	{ "#{number} pc `{offset} {file}`$", FRAME, SANITIZER, ROLE_PC, USER_LINK_ADDRESS },

	/* systemd-coredump */
	{ "#{number} 0x{address} {name} (n/a + 0x0)", FRAME, UNWINDER, ROLE_RETURN, USER_ADDRESS },
	{ "#{number} 0x{address} {name} (`{path} + 0x{offset}`)", FRAME, UNWINDER, ROLE_RETURN, USER_FROM_BASE },

	/* Sanitizers */
	{ "#{number} 0x{address} in {name} (`{path}+0x{offset}`)", FRAME, SANITIZER, ROLE_PC, USER_LINK_ADDRESS },

	/* LLVM's tools differ from those below only in the width of the address, which they do not move back. */
	{ "#{number} 0x{wide} {name} (`{path}+0x{offset}`)$", FRAME, BY_PROGRAM, ROLE_PC_OR_RETURN, USER_LINK_ADDRESS },
	{ "#{number} 0x{wide} (`{path}+0x{offset}`)$", FRAME, BY_PROGRAM, ROLE_PC_OR_RETURN, USER_LINK_ADDRESS },
	{ "^{number} {file} 0x{wide} `{name} + {distance}`$", FRAME, BY_PROGRAM, ROLE_PC_OR_RETURN, USER_ADDRESS },
	{ "^{number} {file} `0x{wide}`$", FRAME, BY_PROGRAM | IN_STACK, ROLE_PC_OR_RETURN, USER_ADDRESS },

	/* Sanitizers that have no name for the function; then ThreadSanitizer. */
	{ "#{number} 0x{address}{...}(`{path}+0x{offset}`)", FRAME, SANITIZER, ROLE_PC, USER_LINK_ADDRESS },
	{ "#{number} {name} {source}:{line} (`{path}+0x{offset}`)", FRAME, SANITIZER, ROLE_PC, USER_LINK_ADDRESS },
	{ "#{number} {name} {word} (`{path}+0x{offset}`)", FRAME, SANITIZER, ROLE_PC, USER_LINK_ADDRESS },
	{ "#{number} `0x{address}` (<unknown module>)", FRAME, SANITIZER, ROLE_PC, USER_ADDRESS },

	/* gdb. A frame without an address is the innermost, or shares the one before. Frame filters write `at` for `from`. */
	{ "<signal handler called>", OTHER_FRAME, NEXT_IS_EXACT },
	{ "#{number} `0x{address}` in {name} () from {path}$", FRAME, UNWINDER, ROLE_RETURN, USER_ADDRESS },
	{ "#{number} `0x{address}` in {name} ({...}) from {path}$", FRAME, UNWINDER, ROLE_RETURN, USER_ADDRESS },
	{ "#{number} `0x{address}` in {name} ({...}) at {long_source}:{line}$", FRAME, UNWINDER | HAS_SOURCE, ROLE_RETURN, USER_ADDRESS },
	{ "#{number} `0x{address}` in () at {dso}$", FRAME, UNWINDER, ROLE_RETURN, USER_ADDRESS },
	{ "#{number} `0x{address}` in {name} () at {dso}$", FRAME, UNWINDER, ROLE_RETURN, USER_ADDRESS },
	{ "#{number} `0x{address}` in ()$", FRAME, UNWINDER, ROLE_RETURN, USER_ADDRESS },
	{ "#{number} `0x{address}` in {name} ()$", FRAME, UNWINDER, ROLE_RETURN, USER_ADDRESS },
	{ "#{number} `{name}` ({...}) at {long_source}:{line}$", FRAME, UNWINDER | HAS_SOURCE, ROLE_RETURN, USER_ADDRESS },

	/* Sanitizers that found the source. */
	{ "#{number} `0x{address}` in {name} {source}:{line}$", FRAME, SANITIZER | HAS_SOURCE, ROLE_PC, USER_ADDRESS },
	{ "#{number} `0x{address}` in {name} {word}.{word}$", FRAME, SANITIZER | HAS_SOURCE, ROLE_PC, USER_ADDRESS },
	{ "#{number} `0x{address}` in {name} (", FRAME, UNWINDER | MAY_GO_ON, ROLE_RETURN, USER_ADDRESS },

	/* Chromium, where it found the source. Its other frames are like eu-stack's, or a sanitizer's. */
	{ "#{number} `0x{address}` {name} [{source}:{line}]$", FRAME, BY_PROGRAM | HAS_SOURCE, ROLE_PC_OR_RETURN, USER_ADDRESS },

	/* A numbered frame that a pager has cut still has its address. */
	{ "#{number} `0x{address}` {name} ({...}>$", FRAME, UNWINDER, ROLE_RETURN, USER_ADDRESS },
	{ "#{number} `0x{address}` {...}>$", FRAME, UNWINDER, ROLE_RETURN, USER_ADDRESS },

	/* eu-stack, with -a, -m, both or neither; and systemd-coredump before version 245. */
	{ "#{number} `0x{address}` - 1 {name} - {path}$", FRAME, BY_PROGRAM, ROLE_RETURN, USER_ADDRESS },
	{ "#{number} `0x{address}` - 1 - {path}$", FRAME, BY_PROGRAM, ROLE_RETURN, USER_ADDRESS },
	{ "#{number} `0x{address}` - 1 {name}$", FRAME, BY_PROGRAM, ROLE_RETURN, USER_ADDRESS },
	{ "#{number} `0x{address}` - 1$", FRAME, BY_PROGRAM, ROLE_RETURN, USER_ADDRESS },
	{ "#{number} `0x{address}` - {path}$", FRAME, UNWINDER, ROLE_RETURN, USER_ADDRESS },
	{ "#{number} `0x{address}` {name} - {path}$", FRAME, UNWINDER, ROLE_RETURN, USER_ADDRESS },
	{ "#{number} `0x{address}` {name} ({file})$", FRAME, UNWINDER, ROLE_RETURN, USER_ADDRESS },
	{ "#{number} `0x{address}` {name}$", FRAME, UNWINDER, ROLE_RETURN, USER_ADDRESS },
	{ "#{number} `0x{address}`$", FRAME, UNWINDER, ROLE_RETURN, USER_ADDRESS },

	{ "^{source}:{line}$", SOURCE_LINE, IN_STACK },

	/* Envoy. The trace of an ENVOY_BUG has no colons, and Istio's log format adds a thread. */
	{ "#{number} [`0x{address}`]$", FRAME, BY_PROGRAM, ROLE_PC_OR_RETURN, USER_ADDRESS },
	{ "#{number} {name} [`0x{address}`]$", FRAME, BY_PROGRAM, ROLE_PC_OR_RETURN, USER_ADDRESS },
	{ "#{number}: [`0x{address}`]", FRAME, BY_PROGRAM, ROLE_PC_OR_RETURN, USER_ADDRESS },
	{ "#{number}: {name} [`0x{address}`]", FRAME, BY_PROGRAM, ROLE_PC_OR_RETURN, USER_ADDRESS },

	/* valgrind */
	{ "at `0x{address}`: {name} (in {path})$", FRAME, BY_PROGRAM, ROLE_PC, USER_ADDRESS },
	{ "by `0x{address}`: {name} (in {path})$", FRAME, SANITIZER, ROLE_PC, USER_ADDRESS },
	{ "at `0x{address}`: {name} ({source}:{line})$", FRAME, BY_PROGRAM | HAS_SOURCE, ROLE_PC, USER_ADDRESS },
	{ "by `0x{address}`: {name} ({source}:{line})$", FRAME, SANITIZER | HAS_SOURCE, ROLE_PC, USER_ADDRESS },
	{ "at `0x{address}`: ???$", FRAME, BY_PROGRAM, ROLE_PC, USER_ADDRESS },
	{ "by `0x{address}`: ???$", FRAME, SANITIZER, ROLE_PC, USER_ADDRESS },

	/* The JVM's hs_err. */
	{ "# {word} [`{file}+0x{offset}`] {name}+0x{hex}$", STOP, BY_PROGRAM | IS_REPEATED, ROLE_PC, USER_FROM_BASE },
	{ "# {word} [`{file}+0x{offset}`]", STOP, BY_PROGRAM | IS_REPEATED, ROLE_PC, USER_FROM_BASE },
	{ "{word} [`{file}+0x{offset}`] {name}+0x{hex}$", FRAME, UNWINDER, ROLE_RETURN, USER_FROM_BASE },
	{ "^C [`{file}+0x{offset}`]", FRAME, UNWINDER, ROLE_RETURN, USER_FROM_BASE },
	{ "^V [`{file}+0x{offset}`]", FRAME, UNWINDER, ROLE_RETURN, USER_FROM_BASE },
	{ "^C `0x{address}`$", FRAME, UNWINDER, ROLE_RETURN, USER_ADDRESS },
	{ "^j {word}){word}+{decimal}", OTHER_FRAME, LEFT_OUT },
	{ "^J {decimal}{...} bytes) @ 0x", OTHER_FRAME, LEFT_OUT },
	{ "^v {word}::", OTHER_FRAME, IN_STACK | LEFT_OUT },

	/* absl, whose frames have their sizes; glog; and folly, which has moved its return addresses back. */
	{ "PC: @ `0x{address}` (unknown) {name}$", STOP, BY_PROGRAM | IS_REPEATED, ROLE_PC, USER_ADDRESS },
	{ "PC: @ `0x{address}` {name}$", STOP, BY_PROGRAM | IS_REPEATED, ROLE_PC, USER_ADDRESS },
	{ "^@ `0x{address}` (unknown) {name}$", FRAME, BY_PROGRAM, ROLE_PC_OR_RETURN, USER_ADDRESS },
	{ "^@ `0x{address}` {decimal} {name}$", FRAME, BY_PROGRAM, ROLE_PC_OR_RETURN, USER_ADDRESS },
	{ "^@ `0x{address}` {name} at {source}:{line}$", FRAME, BY_PROGRAM | HAS_SOURCE, ROLE_PC_OR_RETURN, USER_ADDRESS },
	{ "^@ `0x{address}` {name}$", FRAME, BY_PROGRAM, ROLE_PC_OR_RETURN, USER_ADDRESS },
	{ "@ `0x{address}` (unknown) {name}$", FRAME, HANDLER, ROLE_PC_OR_RETURN, USER_ADDRESS },
	{ "@ `0x{address}` {decimal} {name}$", FRAME, HANDLER, ROLE_PC_OR_RETURN, USER_ADDRESS },
	{ "^@ `{wide}` {name}$", FRAME, SANITIZER, ROLE_PC, USER_ADDRESS },
	{ "^@ (nil) ", OTHER_FRAME, IN_STACK },
	{ "^-> /{word}$", OTHER_FRAME, IN_STACK },

	/* ClickHouse. Where it names the file, its address is the link address. */
	{ "{decimal}.{decimal}. inlined from {source}:{line}: {name}$", INLINED, BY_PROGRAM },
	{ "{number}. {source}:{line}: {name} @ `0x{address} in {path}`$", FRAME, BY_PROGRAM, ROLE_PC_OR_RETURN, USER_LINK_ADDRESS },
	{ "{number}. {source}:{line}: {name} @ `0x{address}`$", FRAME, BY_PROGRAM | HAS_SOURCE, ROLE_PC_OR_RETURN, USER_ADDRESS },
	{ "{number}. {name} @ `0x{address} in {path}`$", FRAME, BY_PROGRAM, ROLE_PC_OR_RETURN, USER_LINK_ADDRESS },
	{ "{number}. {name} @ `0x{address}`$", FRAME, BY_PROGRAM, ROLE_PC_OR_RETURN, USER_ADDRESS },
	{ "BaseDaemon: {number}. `0x{address}` {name} {dso}$", FRAME, BY_PROGRAM, ROLE_PC_OR_RETURN, USER_ADDRESS },

	/* node */
	{ "^{number}: `0x{address}` [{path}]$", FRAME, BY_PROGRAM, ROLE_PC_OR_RETURN, USER_ADDRESS },
	{ "^{number}: `0x{address}` {name} [{file}]$", FRAME, BY_PROGRAM, ROLE_PC_OR_RETURN, USER_ADDRESS },
	{ "^{number}: `0x{address}`$", FRAME, HANDLER, ROLE_PC_OR_RETURN, USER_ADDRESS },

	/* Python, from version 3.14 */
	{ "Binary file \"`{path}\", at +{offset}` [0x{address}]$", FRAME, BY_PROGRAM, ROLE_RETURN, USER_LINK_ADDRESS },
	{ "Binary file \"`{path}\", at {symbol}+{offset}` [0x{address}]$", FRAME, BY_PROGRAM, ROLE_RETURN, USER_SYMBOL },
	{ "Binary file \"`{path}\" [0x{address}]`$", FRAME, BY_PROGRAM, ROLE_RETURN, USER_LINK_ADDRESS },
	{ "Binary file '<unknown>' [`0x{address}`]$", FRAME, BY_PROGRAM, ROLE_RETURN, USER_ADDRESS },

	/* Xorg */
	{ "{number}: `{file} (0x{hex}+0x{offset})` [0x{address}]$", FRAME, BY_PROGRAM, ROLE_RETURN, USER_FROM_BASE },
	{ "{number}: `{file} ({symbol}+0x{offset})` [0x{address}]$", FRAME, BY_PROGRAM | ADDRESS_IS_UNSURE, ROLE_RETURN, USER_SYMBOL },
	{ "{number}: `{file} (?+0x{hex}) [0x{address}]`$", FRAME, BY_PROGRAM, ROLE_RETURN, USER_ADDRESS },
	{ "{number}: ?? [`0x{address}`]$", FRAME, BY_PROGRAM, ROLE_RETURN, USER_ADDRESS },
	{ "{number}: [`0x{address}`]$", FRAME, BY_PROGRAM | IN_STACK, ROLE_RETURN, USER_ADDRESS },
	{ "unw_get_proc_name failed: ", OTHER_FRAME, IN_STACK },

	/* glibc's backtrace_symbols, and so Redis and PostgreSQL; then the rewritings of Ceph, MariaDB and MySQL. */
	{ "`postgres: {...}({symbol}+{offset})`~[0x{address}]$", FRAME, BY_PROGRAM | IS_TITLED, ROLE_RETURN, USER_SYMBOL },
	{ "`postgres: {...}(+{offset})`~[0x{address}]$", FRAME, BY_PROGRAM | IS_TITLED, ROLE_RETURN, USER_LINK_ADDRESS },
	{ "`{file}({symbol}+{offset})`~[0x{address}]$", FRAME, BY_PROGRAM, ROLE_RETURN, USER_SYMBOL },
	{ "`{file}(+{offset})`~[0x{address}]$", FRAME, BY_PROGRAM, ROLE_RETURN, USER_LINK_ADDRESS },
	{ "{file}()~[0x{address}]$", FRAME, BY_PROGRAM, ROLE_RETURN, USER_LINK_ADDRESS },
	{ "{source}:{line}({name})[`0x{address}`]$", FRAME, BY_PROGRAM | HAS_SOURCE, ROLE_RETURN, USER_ADDRESS },
	{ "{file}[0x{address}]$", FRAME, BY_PROGRAM | IS_DOUBTFUL, ROLE_RETURN, USER_LINK_ADDRESS },
	{ "^[`0x{address}`]$", FRAME, BY_PROGRAM | IS_DOUBTFUL, ROLE_RETURN, USER_ADDRESS },
	{ "(()+0x{hex}) [`0x{address}`]$", FRAME, BY_PROGRAM, ROLE_RETURN, USER_ADDRESS },
	{ "{number}: (`{name}+{offset}`) [0x{address}]$", FRAME, BY_PROGRAM, ROLE_RETURN, USER_SYMBOL },
	{ "`{file}({name}+{offset})`~[0x{address}]$", FRAME, BY_PROGRAM, ROLE_RETURN, USER_SYMBOL },
	{ "(`{name}+{offset}`) [0x{address}]$", FRAME, BY_PROGRAM, ROLE_RETURN, USER_SYMBOL },
	{ "`{symbol}`()$", FRAME, BY_PROGRAM | IN_STACK, ROLE_RETURN, USER_ADDRESS },

	/* perf script and bpftrace, without and with call chains. */
	{ "{decimal}.{decimal}: {...}: {address} `{name}+0x{offset}` ({dso})$", FRAME, ALONE | IS_SAMPLE, ROLE_PC, USER_SYMBOL },
	{ "{decimal}.{decimal}: {...}: `{address} [unknown]` ({dso})$", FRAME, ALONE | IS_SAMPLE, ROLE_PC, USER_SYMBOL },
	{ "^{address} {name} (inlined)$", OTHER_FRAME },
	{ "^({dso})$", OTHER_FRAME, IN_STACK },
	{ "^{address} `{name}+{distance}` ({dso})$", FRAME, UNWINDER | IS_SAMPLE, ROLE_PC_OR_RETURN, USER_FILE_OFFSET },
	{ "^`{address} {name}` ({dso})$", FRAME, UNWINDER | IS_SAMPLE, ROLE_PC_OR_RETURN, USER_FILE_OFFSET },
	{ "^{address} `{symbol}+{distance}`$", FRAME, BY_PROGRAM, ROLE_PC_OR_RETURN, KERNEL_SYMBOL },
	{ "^{address} `{symbol}+{distance} [{file}]`$", FRAME, BY_PROGRAM, ROLE_PC_OR_RETURN, KERNEL_SYMBOL },
	{ "^b'`{symbol}+{distance}`'$", FRAME, BY_PROGRAM, ROLE_PC_OR_RETURN, KERNEL_SYMBOL },
	{ "^`{symbol}+{distance} [{file}]`$", FRAME, BY_PROGRAM, ROLE_PC_OR_RETURN, KERNEL_SYMBOL },
	{ "^{symbol}+{distance}$", FRAME, BY_PROGRAM, ROLE_PC_OR_RETURN, KERNEL_SYMBOL },

	/* glog and absl behind a prefix of unknown form. */
	{ "@ `0x{address}` {name}$", FRAME, HANDLER, ROLE_PC_OR_RETURN, USER_ADDRESS },

	/* The kernel's inlined functions, as syzkaller's tools list them. */
	{ "RIP: {hex}:{symbol} {source}:{line} [inline]", INLINED },
	{ "{symbol} {source}:{line} [inline]", INLINED },

	/* pstore starts each part of a log so, and systemd each part's file. */
	{ "^{word}#{decimal} Part{decimal}$", OTHER_FRAME },
	{ "^dmesg-{word}:$", OTHER_FRAME },

	/* What is left of all these when a line is cut, garbled or of a dialect that is not here. */
	{ "#{number} 0x{hex}", UNREAD },
	{ "#{number} pc {hex}", UNREAD },
	{ "#{number} [{hex}] {word}", UNREAD },
	{ "[{hex}] {symbol} at {hex}", UNREAD },
	{ "^=> {symbol}$", UNREAD },
	{ "^{hex} {symbol}+0x{hex} (", UNREAD },
	{ "^{hex} [unknown]", UNREAD },
	{ "^{symbol}>$", UNREAD, IN_STACK },
	{ "^? {symbol}>$", UNREAD, IN_STACK },
	{ "{symbol}+{...}>$", UNREAD, IN_STACK },
	{ "== at 0x{hex}: ", UNREAD },
	{ "== by 0x{hex}", UNREAD },
	{ "^@ 0x{hex}", UNREAD },
	{ "^{number}# 0x{hex}", UNREAD },
	{ "^{number}# {...} in {dso}$", UNREAD },
	{ "^{number}# {...} at {word}:{decimal}$", UNREAD },
	{ "{word}.go:{decimal} +0x{hex}", UNREAD },
	{ "at {word}.rs:{decimal}:{decimal}$", UNREAD },
	{ "^{number}: 0x{wide} ", UNREAD },
	{ "^{number}: 0x{hex} - {word}", UNREAD },
	{ "{word})~[0x{hex}]$", UNREAD, IN_STACK },
	{ "{word})[0x{hex}]$", UNREAD },
	{ "{word})+{decimal}$", UNREAD, IN_STACK },
	{ "{word}.so{...}+~0x{hex}", UNREAD },
	{ "{file}({symbol}+0x{hex})", UNREAD },
	{ "{file}(+0x{hex})", UNREAD },
	{ "^{symbol}+0x", UNREAD },
	{ "^? {symbol}+0x", UNREAD },
	{ "[<{hex}>] {...}{symbol}+0x", UNREAD },
	{ "RIP: {hex}:{symbol}+", UNREAD },
	{ "{symbol}+0x{hex}", UNREAD, IN_STACK },
	{ "segfault at {...}error {hex} in {word}", UNREAD },
	{ "traps: {...} error:{hex} in {word}", UNREAD },
	{ "in {file}[{hex}+{hex}]$", UNREAD },
	{ "in {file}[{hex},{hex}+{hex}]$", UNREAD },
	{ "^#{number} {name} ({word}=", UNREAD, MAY_GO_ON },
	{ "^#{number} {word} ()$", UNREAD },
	{ "segfault at ", UNFINISHED, MAY_GO_ON },
	{ "traps: {word}[", UNFINISHED, MAY_GO_ON },

	/* What any of the kernel's reports may have. */
	{ "CPU: {cpu} {...}PID: {id} Comm: {task} Kdump: ", TASK },
	{ "CPU: {cpu} {...}PID: {id} Comm: {task} Not tainted", TASK },
	{ "CPU: {cpu} {...}PID: {id} Comm: {task} Tainted: ", TASK },
	{ "Pid: {id}, comm: {comm} ", TASK },
	{ "PID: {id} TASK: {hex} CPU: {cpu} COMMAND: \"{task}\"", HEADING },
	{ "task:{task} state:{...} pid:~{id}", HEADING },
	{ "^{comm} {word} {...}{decimal} {id} {decimal} 0x{hex}$", HEADING },
	{ "NMI backtrace for cpu {cpu}", HEADING },
	{ "Task dump for CPU {cpu}:", HEADING },
	{ "CPU{cpu}: stopping", HEADING },
	{ "{word} by task {id}", HEADING },
	{ "Breaking-Event-Address:$", LABEL },
	{ "RIP: 0033:", USER_ENTRY },
	{ "RIP: 0023:", USER_ENTRY },
	{ "ORIG_RAX: {hex} CS: 0033", USER_ENTRY },
	{ "--- interrupt: 3000 at ", USER_ENTRY },
	{ "--- interrupt: c00 at ", USER_ENTRY },
	{ "</TASK>", TRACE_END, .arch = "x86_64" },
	{ "<stack trace>", CRASH_END },
	{ "Krnl Code: ", CODE },
	{ "Code: ", CODE },
	{ "Instruction dump:", CODE },
	{ "Linux version ", BANNER },
	{ "Kernel Offset: ", KERNEL_OFFSET },
	{ "[ cut here ]", CUT_HERE },
	{ "^RELEASE: {version}$", RELEASE },
	{ "^VERSION: #", VERSION },
	{ "pstate: {hex}", NOTHING, .arch = "aarch64" },
	{ "Call trace:$", NOTHING, .arch = "aarch64" },
	{ "psr: {hex}$", NOTHING, .arch = "arm" },
	{ "MSR: {hex} <SF{...},LE>", NOTHING, .arch = "ppc64le" },
	{ "MSR: {hex} <SF", NOTHING, .arch = "ppc64" },
	{ "gp : {hex} tp : ", NOTHING, .arch = "riscv64" },

	/* What any of a program's may. */
	{ "Thread T{decimal} {...}created by ", LATE_HEADING, BY_PROGRAM },
	{ "Stack trace of thread {id}:", HEADING, BY_PROGRAM },
	{ "Thread {decimal} ({...}LWP {id}) \"{task}\"):$", HEADING, BY_PROGRAM },
	{ "Thread {decimal} ({...}LWP {id}{...}):$", HEADING, BY_PROGRAM },
	{ "^TID {id}:$", HEADING, BY_PROGRAM },
	{ "^PID {decimal} - ", CRASH_END },
	{ "^{id} {comm} *$", CRASHED_HEADING, BY_PROGRAM },
	{ "^EIP:$", LABEL },
	{ "Location is ", NOTHING },
	{ "Module {file} {...}with build-id{...} {build_id}", MODULE },
	{ "module {file} with build-id{...} {build_id}", MODULE },
	{ "Module {file} from rpm {version}$", MODULE },
	{ "Module {file} from deb {version}$", MODULE },
	{ "[{build_id}]@0x{base}+0x", FRAME_BUILD },
	{ "^0x{base} 0x{end} Yes (*) {path}$", MAPPING, .kind = USER_FROM_TEXT },
	{ "^0x{base} 0x{end} Yes {path}$", MAPPING, .kind = USER_FROM_TEXT },
	{ "^0x{base} 0x{end} 0x{hex} 0x{file_offset} r-xp {path}$", MAPPING, .kind = USER_FROM_MAPPING },
	{ "^0x{base} 0x{end} 0x{hex} 0x{file_offset} {file}$", MAPPING, .kind = USER_FROM_MAPPING },
	{ "{base}-{end} r-xp {file_offset} {word} {decimal} {path}$", MAPPING, .kind = USER_FROM_MAPPING },
	{ "Address mapping: {base}-{end} {path}$", MAPPING, .kind = USER_FROM_MAPPING },

	{ "Call Trace:$", OMEN },
	{ "Call trace:$", OMEN },
	{ "call trace:$", OMEN },
	{ "Backtrace:$", OMEN },
	{ "Backtrace: 0x", OMEN },
	{ "backtrace:$", OMEN },
	{ "Stack trace:", OMEN },
	{ "stack trace:", OMEN },
	{ "Stack trace (most recent", OMEN },
	{ "Stack trace of ", OMEN },
	{ "stack traceback:", OMEN },
	{ "Thread {decimal} Crashed", OMEN },
	{ "Guru Meditation", OMEN },
	{ "^Aborted$", OMEN },
	{ "Bus error$", OMEN },
	{ "Floating point exception$", OMEN },
	{ "Stack dump:", OMEN },
	{ "Stacktrace:", OMEN },
	{ "Traceback (most recent call last)", OMEN },
	{ "Exception in thread \"", OMEN },
	{ "Unhandled exception", OMEN },
	{ "Unhandled Exception", OMEN },
	{ "Exception Type: EXC_", OMEN },
	{ "EXCEPTION_ACCESS_VIOLATION", OMEN },
	{ "Segmentation fault", OMEN },
	{ "segmentation fault", OMEN },
	{ "Illegal instruction", OMEN },
	{ "core dumped", OMEN },
	{ "dumped core", OMEN },
	{ "code=dumped", OMEN },
	{ "SIGSEGV", OMEN },
	{ "SIGABRT", OMEN },
	{ "SIGBUS", OMEN },
	{ "SIGILL", OMEN },
	{ "SIGFPE", OMEN },
	{ "SEGV_{word}ERR", OMEN },
	{ "signal 11", OMEN },
	{ "unhandled signal {decimal}", OMEN },
	{ "potentially unexpected fatal signal", OMEN },
	{ "Kernel panic", OMEN },
	{ "^panic: ", OMEN },
	{ "^panic(cpu ", OMEN },
	{ "^BUG: ", OMEN },
	{ "Fatal trap {decimal}", OMEN },
	{ "Fatal signal {decimal}", OMEN },
	{ "[BUG] ", OMEN },
	{ "panicked at ", OMEN },
	{ "Assertion failed", OMEN },
	{ "Check failed: ", OMEN },
	{ "{word}Sanitizer:", OMEN },
	{ NULL }
};
/* clang-format on */
