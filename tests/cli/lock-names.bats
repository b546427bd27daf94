#!/usr/bin/env bats
# Locks that have no symbol. fixtures/core/heap_locks.cc says what is expected here.

load helpers
load cores

setup() {
	isolate
}

@test "a lock on the heap is named by a pointer or a reference to the structure that has it" {
	g++ -g -O2 -static -pthread "$CORE_SOURCES/heap_locks.cc" -o locks
	gcores locks abort
	symdb add locks
	run -0 --separate-stderr symq --report --json locks-abort.core
	assert_json '[.stacks[] | select(.waits_for) |
		[(.locations[].answers[0].symbol.name | scan("in_array|by_reference|beside_table")), .waits_for.name]] | sort[]' \
		'["beside_table",null]
["by_reference","dev.guard"]
["in_array","dev->slots[2].lock"]'
}
