#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets $stderr
# The opener: what a file is, and how it is packed.

load helpers

LOG=$FIXTURES/logs/amd64/panic.log
PACKERS=(gzip xz zstd lz4 bzip2)

setup() {
	isolate
	cp -r "$FIXTURES/format-1.1/db" db
	export SYMQ_DB=$PWD/db TMPDIR=$PWD
	xz -dc "$FIXTURES/format-1.1/core.xz" >core
	xz -dc "$FIXTURES/format-1.1/vmcore.xz" >vmcore
}

# same_reports FILE...: each gives the report that the first does.
same_reports() {
	run -1 --separate-stderr symq --report --json "$LOG" "$@"
	assert_equal "$(jq -c 'del(.file)' <<<"$output" | tail -n +2 | uniq -c | awk '{ print $1 }')" "$#"
}

@test "a log, a core and a vmcore give the same report in each compression" {
	local file packer
	cp "$LOG" log
	for file in log core vmcore; do
		for packer in "${PACKERS[@]}"; do
			"$packer" -1 <"$file" >"$file.$packer"
		done
		gzip <"$file.zstd" >"$file.twice"
		same_reports "$file" "$file".*
	done
}

@test "a compressed log needs no temporary file, from a pipe too, and may have several members" {
	run -1 --separate-stderr symq --decode "$LOG"
	local expected=$output packer
	for packer in "${PACKERS[@]}"; do
		{ head -n 9 "$LOG" | "$packer" && tail -n +10 "$LOG" | "$packer"; } >log
		TMPDIR=none run -1 --separate-stderr symq --decode < <(cat log)
		assert_equal "$output" "$expected"
	done
}

@test "--decode and --core take a compressed dump, and --report one from a pipe" {
	run -0 --separate-stderr symq --decode vmcore
	local expected=$output
	run -0 --separate-stderr symq --decode "$FIXTURES/format-1.1/vmcore.xz"
	assert_equal "$output" "$expected"
	run -1 --separate-stderr symq --core "$FIXTURES/format-1.1/core.xz" 0x10
	same_reports core <(cat core) <(gzip <core)
	TMPDIR=none run -2 --separate-stderr symq --report "$FIXTURES/format-1.1/core.xz"
	assert_stderr 'core.xz: .*TMPDIR names another place'
	run -2 --separate-stderr symq --decode <vmcore
	assert_stderr 'stdin: a dump; give --decode its file'
}

@test "an empty log is whole in each compression" {
	local packer
	for packer in "${PACKERS[@]}"; do
		"$packer" </dev/null >empty
		run -0 --separate-stderr symq --report empty
		assert_stderr 'empty: no crash was recognized'
	done
}

@test "compressed data that is cut or damaged is said" {
	local packer
	for packer in "${PACKERS[@]}"; do
		"$packer" <"$LOG" | head -c -9 >short
		run -2 --separate-stderr symq --report short
		assert_stderr 'short: its compressed data is cut short'
	done
	gzip <"$LOG" >log.gz
	poke log.gz "$(stat -c %s log.gz) - 8" '\x00\x00'
	run -2 --separate-stderr symq --report log.gz
	assert_stderr 'log.gz: its compressed data is damaged'
	assert_matches "$output" 'Kernel panic'
	gzip <log.gz | gzip | gzip | gzip >deep
	run -2 --separate-stderr symq --report deep
	assert_stderr 'deep: it is packed more than 4 times'
}

@test "after zeros, a log is read and a dump is refused" {
	{ head -c 300000 /dev/zero && cat "$LOG"; } >truncated
	same_reports "$LOG" truncated
	{ head -c 512 /dev/zero && tail -c +513 vmcore; } >sector
	{ head -c 4096 /dev/zero && seq -f 'BUG: soft lockup - CPU#%%d stuck %g' 50 | tr '\n' '\0'; } >formats
	head -c 4096 /dev/zero >zeros
	{ printf 'lost' && tail -c +5 vmcore; } >magic
	run -2 --separate-stderr symq --report sector formats zeros magic
	assert_equal "$output" ''
	assert_stderr 'sector: it starts with zeros.*formats: it starts with zeros.*zeros: it starts with zeros.*magic: a binary'
}

@test "a serial line's noise before UTF-16 is text, and other files are named and not copied" {
	{ gzip <"$LOG" | tail -c +11 | head -c 100 && iconv -t UTF-16LE "$LOG"; } >noisy
	run -1 --separate-stderr symq --report noisy
	gzip <"$LOG" | tail -c +11 >noise
	run -2 --separate-stderr symq --decode <noise
	assert_equal "$output" ''
	assert_stderr 'stdin: a binary file'
	tar czf bundle.tgz core
	run -2 --separate-stderr symq --report bundle.tgz /bin/sh
	assert_stderr 'bundle.tgz: a tar archive.*sh: an ELF file, but not a core'
}

@test "libarchive is not loaded for a plain or a gzipped log" {
	gzip <"$LOG" >log.gz
	xz <"$LOG" >log.xz
	LD_DEBUG=files run -1 symq --report "$LOG" log.gz
	refute_matches "$output" libarchive
	LD_DEBUG=files run -1 symq --report log.xz
	assert_matches "$output" libarchive
}

# apport_report: around the compressed dump on stdin. Each line is padded by itself, as apport's are.
apport_report() {
	echo 'ProblemType: Crash'
	echo 'ProcMaps:'
	seq -f ' %g' 30000
	echo 'CoreDump: base64'
	# shellcheck disable=SC2016 # for the shell that split starts
	split --bytes 1000 --filter 'echo " $(base64 -w 0)"'
	echo 'Title: it crashed'
}

@test "an apport report is read as its dump, or else as a log" {
	gzip <core | apport_report >gzip.crash
	zstd <core | apport_report | sed 's/$/\r/' >zstd.crash
	same_reports core gzip.crash zstd.crash
	{ printf 'ProblemType: KernelOops\nOopsText:\n' && sed 's/^/ /' "$LOG"; } >oops.crash
	run -1 --separate-stderr symq --report --json oops.crash
	assert_json '.title | startswith("Kernel panic")' true
}

@test "a damaged apport report and a minidump are refused with the cause" {
	apport_report </dev/null >empty.crash
	gzip <core | apport_report | sed '/^CoreDump/{n;s/.../ ??/}' >damaged.crash
	printf 'MDMP\x93\xa7\0\0' >mini.dmp
	run -2 --separate-stderr symq --report empty.crash damaged.crash mini.dmp
	assert_stderr 'empty.crash: it is cut short before its dump.*damaged.crash: .*not base64.*mini.dmp: a minidump'
}
