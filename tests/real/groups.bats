#!/usr/bin/env bats
# Which bug: generated crashes by the thousand, and the fatal calls of real libraries.

load ../cli/helpers

BUGS=$BATS_TEST_DIRNAME/bugs.py
LIBRARIES=(/usr/lib/x86_64-linux-gnu/lib{c.so.6,gcc_s.so.1,stdc++.so.6})

# last_cores PROGRAM WAY...: leaves WAY.PROGRAM.core, from the signal that ends it. A way that ends in -0 has no
# handler; in any other, gdb first passes on the signal that the handler catches.
last_cores() {
	local way
	for way in "${@:2}"; do
		echo "run $way"
		[[ $way == *-0 ]] || echo continue
		echo "gcore $way.$1.core"
	done >commands
	(ulimit -s 128 && MALLOC_ARENA_MAX=1 gdb -q -batch -nx --readnever -ex 'set startup-with-shell off' \
		-ex 'set auto-solib-add off' -x commands "./$1" >gdb.log 2>&1) || fail "$(tail gdb.log)"
}

@test "no two generated bugs share a group and none is split, by gcc and clang at -O0 and -O2, under any handler" {
	local build crashes
	"$BUGS" source >bugs.cc
	mapfile -t crashes < <("$BUGS" crashes)
	for build in {g,clang}++-O{0,2}; do
		"${build%-*}" -g -w "-${build#*-}" bugs.cc -o "$build"
		last_cores "$build" "${crashes[@]}"
	done
	symdb add ./*++-O? "${LIBRARIES[@]}"
	rm ./*++-O?
	mkdir cores
	mv ./*.core cores
	# A call through null leaves a frame without an answer.
	exits 1 symq --group --json cores | "$BUGS" judge 0 >&3
}

@test "the fatal calls of glog, GLib and Qt do not sign, and glog's handler leaves the fault to its thread" {
	local flags libraries way
	read -ra flags < <(pkg-config --cflags --libs glib-2.0 Qt5Core libglog)
	g++ -g -fPIC "$FIXTURES/report/libraries.cc" "${flags[@]}" -o libraries
	mapfile -t libraries < <(ldd libraries | grep -oE '/\S*lib(glog|glib|Qt5Core)\S*')
	symdb add libraries "${libraries[@]}" "${LIBRARIES[@]}"
	for way in log_fatal check_{equal,errno,pointer} fault glib_{error,assertion,comparison,critical,memory} \
		qt_{fatal,assertion,warning}; do
		# Each signal writes the core anew, until the program has ended.
		gdb -q -batch -nx --readnever -ex "run $way" -ex 'gcore last.core' -ex continue \
			-ex 'gcore last.core' ./libraries >gdb.log 2>&1 || true
		run -1 --separate-stderr symq --report --json last.core # for the nameless frames of libstdc++
		assert_json .signature "$way < serve"
		rm last.core
	done
}

@test "Rust's panics do not sign, nor does its handler for a stack that has run out" {
	local ways=({unwrap,index,panic,assertion,borrow,allocation}-0 recursion-1) level
	for level in 0 2; do
		rustc -g -C "opt-level=$level" -C panic=abort "$FIXTURES/report/panics.rs" -o panics
		last_cores panics "${ways[@]}"
		symdb add panics "${LIBRARIES[@]}"
		run -0 --separate-stderr symq --report --json "${ways[@]/%/.panics.core}"
		assert_json '.signature | sub(" < panics::main$"; "")' "$(printf 'panics::%s\n' "${ways[@]%-?}")"
	done
}
