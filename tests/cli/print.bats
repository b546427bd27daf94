#!/usr/bin/env bats
# --print, on a core of fixtures/types and on a vmcore. The values are those that the fixtures' sources set.

load helpers
load cores
load vmcore

TYPES=$FIXTURES/types

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	echo 'static int twice = 2; int *other_twice = &twice;' >twice.c
	echo 'int counter = 1, library_only = 6; __thread int library_thread; void count(void) { counter++; }' >library.c
	echo 'extern int counter; void count(void); __attribute__((constructor)) static void start(void) { counter = 40; count(); }' >user.c
	echo 'namespace shop { int stock = 3; int &same = stock; struct Base { int id; }; struct Item : Base { int id; long price; } item = { { 1 }, 2, 5 }; } int stock = 4; unsigned char address[3] = { 0, 255, 7 }, key[2] = { 65, 255 }, word[8] = "k\u00e4se"; alignas(64) thread_local char aligned[3] = "ab";' >shop.cc
	echo 'namespace shop { struct Tag { int id; }; struct Tagged : Tag { }; struct Both : Item, Tagged { } both = { { { 1 }, 2, 5 }, { { 3 } } }; }' >>shop.cc
	gcc -g -shared -fPIC library.c -o libcount.so
	gcc -c user.c
	gcc -g "$TYPES"/{asked,first,second}.c twice.c shop.cc user.o "$PWD/libcount.so" -o asked
	gcores asked once
	symdb --db db add asked libcount.so
	symdb --db db add --lean "$(gcc -print-file-name=libc.so.6)"
	build_crashed_kernel kernel x86_64 601 61
	make_vmcore kernel >vmcore
	symdb --db db add kernel/{vmlinux,demo.ko}
}

setup() {
	isolate
	export SYMQ_DB=$BATS_FILE_TMPDIR/db
	DUMP=$BATS_FILE_TMPDIR/asked-once.core
}

# assert_printed STATUS FILTER <<< "EXPRESSION => EXPECTED"
assert_printed() {
	local row expressions=() expected=()
	while read -r row; do
		expressions+=("${row% => *}")
		expected+=("$row")
	done
	run "-$1" --separate-stderr symq --core "$DUMP" --json --print -- "${expressions[@]}"
	assert_json '"\(.query) => \('"$2"')"' "$(printf '%s\n' "${expected[@]}")"
}

@test "members, elements, pointers and bit fields" {
	assert_printed 0 '"\(.type) \(.value)"' <<-'EOF'
		on_heap->next->next->level => unsigned int 300
		(*on_heap).small => signed char -2
		on_heap[0].grid[1][2] => struct point {"x":"7","y":"-8"}
		corners[2]->y => short int -8
		corners[ first_config.width ][-1].x => short int 0
		on_heap->colour => enum colour RED
		on_heap->tail[1] => long int 1099511627776
		on_heap->secret->key => long int 42
		title => char[16] abcde
		*title => char 97
		corners[0] => const struct point * 0x0
		many[99999] => int 9
		(int)BLUE => int 200
	EOF
}

@test "each file's pointer leads to its own definition of a name" {
	assert_printed 0 .value <<-'EOF'
		*first_holder.config => {"depth":"1","width":"2"}
		*second_holder.config => {"name":"second"}
	EOF
}

@test "casts, addresses and sizeof" {
	assert_printed 0 '"\(.type) \(.value)"' <<-'EOF'
		sizeof(struct shapes) => unsigned long 96
		sizeof *nowhere->next => unsigned long 96
		sizeof(port_t[3]) => unsigned long 6
		sizeof(title) => unsigned long 16
		&((struct shapes *)0)->grid[1] => struct point (*)[3] 0x24
		*(unsigned short *)&corners[2]->y => unsigned short 65528
		(signed char)on_heap->level => signed char 44
		(port_t)-1 => port_t 65535
		((const point *)title)->x => short int 25185
		*(short (*)[2])corners[2] => short[2] ["7","-8"]
		**(long **)&on_heap->secret => long 42
		(enum colour)200 => enum colour BLUE
	EOF
}

@test "a pointer to a symbol shows its name, and one to characters its string" {
	assert_printed 0 '.symbol' <<-'EOF'
		on_heap->handlers[1] => handle
		handle => handle
		&the_shapes.next => the_shapes+0x8
	EOF
	run -0 symq --core "$DUMP" --print '&title[2]' first_config
	assert_matches "$output" '^&title\[2\] = \(char \*\) 0x[0-9a-f]+ <title\+0x2> "cde"
first_config = \(struct config\) \{
  depth = 1,
  width = 2
\}$'
}

@test "a library's variable is read from the program's copy of it" {
	assert_readelf "$BATS_FILE_TMPDIR/asked" --relocs 'COPY +[0-9a-f]+ counter'
	assert_printed 0 .value <<-'EOF'
		counter => 41
		library_only => 6
		libcount::library_only => 6
		*(int *)&optind => 9
	EOF
}

@test "C++ namespaces, references and bases" {
	assert_printed 0 .value <<-'EOF'
		stock => 4
		shop::stock => 3
		shop::same => 3
		shop::item.id => 2
		((shop::Base *)&shop::item)->id => 1
		shop::item => {"shop::Base::id":"1","id":"2","price":"5"}
	EOF
	assert_stderr 'stock is that of asked; there is also \*\(int \*\)0x'
}

@test "a name that two bases have is ambiguous, though one base is nearer" {
	assert_printed 1 '.value // .error' <<-'EOF'
		shop::both.price => 5
		shop::both.id => shop::Both inherits several members named id
		shop::both => {"shop::Base::id":"1","shop::Item::id":"2","price":"5","shop::Tag::id":"3"}
	EOF
}

@test "unsigned characters are a string only if that loses none" {
	assert_printed 0 .value <<-'EOF'
		address => ["0","255","7"]
		key => ["65","255"]
		word => käse
	EOF
}

@test "a program's thread-local variables are those of the thread that got the signal" {
	assert_printed 0 .value <<-'EOF'
		per_thread => 5
		aligned => ab
	EOF
	assert_stderr 'per_thread is that of thread [0-9]+'
}

@test "two statics of one name are not chosen between, and the message gives each" {
	local choices
	run -1 --separate-stderr symq --core "$DUMP" --print twice
	mapfile -t choices < <(grep -o '\*(int \*)0x[0-9a-f]*' <<<"${stderr?}")
	run -0 symq --core "$DUMP" --json --print "${choices[@]}"
	assert_json .value $'1\n2'
}

@test "an error points at its place, and the next expression is still read" {
	assert_printed 1 'if .error then "\(.column) \(.error | sub(";.*"; ""))" else .value end' <<-'EOF'
		on_heap->levle => 10 struct shapes has no member levle
		on_heap.tag => 9 struct shapes * is a pointer
		the_shapes->tag => 11 struct shapes is neither a pointer nor an array
		corners[3] => 8 the array has 3 elements, and so no [3]
		corners[1 => 10 ']' is expected here
		nowhere->next->tag => 14 this is at 0x8, behind a NULL pointer
		nowhere->tag => 8 this is at 0x0, behind a NULL pointer
		(*(struct shapes **)0x123456)->tag => 30 this is at 0x123456, which is not in the dump
		no_such => 1 no global is called no_such
		(struct none *)0 => 9 no type is called struct none
		(struct config *)0 => 9 struct config has 2 definitions that differ
		(struct point)0 => 1 a cast gives an integer or a pointer, not struct point
		*(void *)on_heap => 1 a pointer to void needs a cast
		&on_heap->level => 1 a bit field has no address
		many[1] + 1 => 9 there is no arithmetic here, only members, [], *, &, casts, sizeof and per_cpu()
		*(int *)ffff8881 => 9 a hexadecimal number starts with 0x
		99999999999999999999 => 1 this number has more than 64 bits
		library_thread => 1 each thread has its own library_thread
		per_cpu(title, 0) => 1 only a kernel has per-CPU variables
		optind => 1 its type is not known, so give one, as in *(int *)&NAME
		title[0] => 97
	EOF
	run -1 --separate-stderr symq --core "$DUMP" --print 'on_heap->levle'
	assert_equal "$output" 'on_heap->levle  error'
	assert_equal "$stderr" 'symq: struct shapes has no member levle
symq:   on_heap->levle
symq:            ^'
}

@test "what is not in the dump is null, with a note" {
	assert_printed 1 '"\(.value) \(.note)"' <<<'*(struct point *)0x123456 => null not in the dump'
}

@test "depth and length are bounded" {
	assert_printed 0 '"\(.value | length) \(.note)"' <<-'EOF'
		many => 200 cut short at the limit
		*(int (*)[1000000000])many => 200 cut short at the limit
	EOF
	run -1 --separate-stderr symq --core "$DUMP" --print "$(printf '(%.0s' {1..1000})title" "$(printf 'a%.0s' {1..5000})"
	assert_stderr 'nests deeper than the limit of 64.*longer than the limit of 4096'
}

@test "a kernel's globals, and each CPU's copy" {
	DUMP=$BATS_FILE_TMPDIR/vmcore assert_printed 1 '.value // (.error | sub(";.*"; ""))' <<-'EOF'
		nr_cpu_ids => 5
		per_cpu(runqueues, 0).curr->comm => dd
		per_cpu(runqueues.curr, 1)->comm => spin
		runqueues.curr->comm => each CPU has its own copy of this
		per_cpu(runqueues, nr_cpu_ids) => the kernel has 5 CPUs, and so no CPU 5
		per_cpu(nr_cpu_ids, 0) => this is not a per-CPU variable
	EOF
}

@test "--print needs a dump, an expression, and an index with types" {
	run -2 --separate-stderr symq --print title
	assert_stderr 'needs --core'
	run -2 symq --core "$DUMP" --print
	symdb --db lean add --lean "$BATS_FILE_TMPDIR/asked"
	run -1 --separate-stderr symq --db lean --core "$DUMP" --print title
	assert_stderr 'asked was indexed by .symdb add --lean'
}
