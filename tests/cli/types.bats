#!/usr/bin/env bats
# Types in the index: --type, and the member at an address. Each fixture prints its own layout.

load helpers

TYPES=$FIXTURES/types
C_SOURCES=("$TYPES"/{first,second,measure}.c)

# assert_c_types FILE: it is a build of the C sources, and `measured` holds what they print.
assert_c_types() {
	run -0 symq -e "$1" --json --type 'struct shapes' config wrapper holder opaque
	assert_json 'select(.query == "struct shapes") | .answers[] | .size,
		(.members[] | "\(.name) \(8 * .offset + (.bit_offset // 0)) \(.bit_size // 8 * .size)")' "$(<measured)"
	assert_json '.answers | length' $'1\n2\n2\n1\n1'
	assert_answers .member -e "$1" <<-EOF
		first_wrapper+5 => first_wrapper.inner.width
		second_wrapper+5 => second_wrapper.inner.name[5]
	EOF
}

build_c() {
	gcc -g "${C_SOURCES[@]}" -o c
	./c >measured
}

@test "C layouts are the compiler's, in each form of DWARF" {
	local flags number=0
	build_c
	assert_c_types ./c
	while read -ra flags; do
		"${flags[@]}" "${C_SOURCES[@]}" -o "c$((++number))"
		assert_c_types "./c$number"
	done <<-EOF
		gcc -gdwarf-2 -gstrict-dwarf
		gcc -gdwarf-4 -fdebug-types-section
		gcc -g -gsplit-dwarf
		gcc -g -flto
		clang -g
	EOF
}

@test "structures that lead only to themselves stay apart, in each of their definitions" {
	echo 'struct a { struct a *next; int x; } a1; struct b { struct b *next; int y; } b1;' >one.c
	echo 'struct a { struct a *next; char z; } a2; struct b { struct b *next; char w; } b2;' >two.c
	gcc -g -shared one.c two.c -o lists.so
	run -0 symq -e ./lists.so --json --type a b
	assert_json '[.answers[].members[1].name] | sort' $'["x","z"]\n["w","y"]'
}

@test "each type is found among many blocks, whether or not their first names start alike" {
	{ seq --format 't%g' 600 && seq --format 'one_long_prefix_%g' 600 && seq --format 'é%g' 600; } >names
	awk '{ printf "struct %s { char bytes[%d]; } v%d;\n", $0, NR, NR }' names >many.c
	gcc -g -shared many.c -o many.so
	run -0 xargs --arg-file names symq -e ./many.so --json --type
	assert_json '.answers[].size' "$(seq 1800)"
}

@test "definitions past the limit are said to be left out" {
	seq 1001 | sed 's/.*/void f&(void) { struct many { char bytes[&]; } v; }/' >many.c
	gcc -g -shared many.c -o many.so
	run -0 --separate-stderr symq -e ./many.so --json --type many
	assert_json '(.answers | length), .note' $'1000\nthe list ends at its limit of 1000 definitions; there may be more'
}

@test "definitions that differ in any one detail stay apart, and equal ones are one" {
	local member compiler number=0
	while read -r member; do
		echo "struct alike { long first; $member; } v$((++number));" >"$number.c"
	done <<-EOF
		const char *volatile *value
		volatile char *const *value
		char *const volatile **value
		int value
		int other
		float value
		unsigned value
		int value : 3
		int value : 4
		int : 1, value : 4
		char value[2][3]
		char value[3][2]
		int (*value)(int, long)
		int (*value)(long, int)
		int (*value)(long, int, ...)
		enum { ZERO = 1 } value
		enum { ZERO = 2 } value
		enum { ZERO = -2 } value
		enum { ZERO = 0x70000 } value
		enum { ZERO = 0x80000 } value
		int other
	EOF
	for compiler in gcc clang; do
		"$compiler" -g -shared ./*.c -o "$compiler.so"
		run -0 symq -e "./$compiler.so" --json --type alike
		# Of those that differ only in qualifiers, one is shown.
		assert_json '.answers | length' 19
		assert_answers .type -e "./$compiler.so" <<-EOF
			v1+8 => const char * volatile *
			v2+8 => volatile char * const *
		EOF
	done
}

@test "types that dwz has moved are found, and another program's are not" {
	build_c
	echo 'struct stranger { long a, b, c, d, e, f, g, h; } stranger;' >stranger.c
	gcc -g "${C_SOURCES[@]}" -O1 -o twin
	gcc -g -shared stranger.c -o one
	gcc -g -shared stranger.c -O1 -o two
	dwz --multifile "$PWD/shared.dwz" c twin one two
	readelf --debug-dump=info shared.dwz >moved
	grep -q stranger moved
	assert_c_types ./c
	run -0 symq -e ./c --json --type shapes
	assert_json '.answers[].name' 'struct shapes'
	run -1 symq -e ./c --type stranger
}

@test "a layout shows C's spelling, holes and padding" {
	build_c
	run -0 symq -e ./c --type shapes port_t 'enum colour'
	assert_equal "$output" "$(
		cat <<-'EOF'
			struct shapes  96 bytes  [c]
			            offset    size
			         0       0       1  char tag
			                            (hole of 7 bytes)
			       0x8       8       8  const struct shapes *next
			      0x10      16:0     4  unsigned int ready:1
			      0x10      16:1     4  unsigned int level:9
			      0x11      17:2     1  signed char small:3
			                            (hole of 3 bits)
			      0x12      18       2  port_t port
			      0x14      20       4  union {
			      0x14      20       4      int whole
			      0x14      20       2      struct {
			      0x14      20       1          char low
			      0x15      21       1          char high
			                                }
			                            }
			      0x18      24      24  struct point grid[2][3]
			      0x30      48       4  enum colour colour
			                            (hole of 4 bytes)
			      0x38      56      16  int (*handlers[2])(const char *, ...)
			      0x48      72       8  char (*row)[4]
			      0x50      80       8  char * volatile const fixed
			      0x58      88       8  struct opaque *secret
			      0x60      96       0  long int tail[]
			port_t = short unsigned int  2 bytes  [c]
			enum colour  4 bytes  [c]
			    RED = -1
			    GREEN = 0
			    BLUE = 200
		EOF
	)"
}

@test "a reader written from the specification finds members and enumerators" {
	build_c
	symdb index c c.symq
	run -0 "$BATS_TEST_DIRNAME/read_index.py" c.symq type:shapes type:colour
	assert_matches "${lines[0]}" '^96 tag@0:0/char next@64:0/ ready@128:1/unsigned int level@129:9/unsigned int .* port@144:0/port_t '
	assert_equal "${lines[1]}" '4 RED=-1 GREEN=0 BLUE=200'
}

@test "an offset names its member, all that share it, or a hole" {
	build_c
	run -0 symq -e ./c --json --type shapes+0x2a shapes+42 'struct shapes + 21' shapes+16 shapes+4 shapes+0x71
	assert_json '.answers[] | [., .other_members[]?] | map("\(.member)+\(.member_offset) \(.padding // .member_type)") | join(", ")' \
		'grid[1][1].y+0 short int
grid[1][1].y+0 short int
whole+1 int, high+0 char
ready+0 unsigned int, level+0 unsigned int
null+4 true
tail[2]+1 long int'
	run -1 --separate-stderr symq -e ./c --type point+4
	assert_stderr "past the type's end"
	run -1 --separate-stderr symq -e ./c --type point+4c
	assert_stderr 'decimal, or hexadecimal after 0x'
}

@test "an address in data names its member" {
	build_c
	run -0 symq -e ./c "$(address_of c the_shapes 0x2a)"
	assert_equal "${lines[1]}" '    the_shapes.grid[1][1].y  (short int)'
	assert_answers '"\(.member) \(.type) \(.member_offset)"' -e ./c <<-EOF
		the_shapes+0xb => the_shapes.next const struct shapes * 3
		the_secret => the_secret.key long int 0
	EOF
}

@test "a Fortran array, which lies column by column, is not taken for C's" {
	local place
	gcc -g -shared -xc - -o grid.so <<<'int grid[2][3];'
	assert_answers .member -e ./grid.so <<<'grid+8 => grid[0][2]'
	place=$(readelf --debug-dump=info grid.so | awk '/DW_AT_language/ { print $1 }')
	poke grid.so "$(section_offset grid.so .debug_info "0x${place//[<>]/}")" '\x08'
	symdb add grid.so
	assert_answers .member <<<'grid+8 => null'
}

@test "bit fields count from the highest bit on a big-endian machine, in both forms" {
	local version
	for version in 3 5; do
		cross_cc s390x "-gdwarf-$version" -shared "$TYPES/first.c" -o "s390x-$version"
		run -0 symq -e "./s390x-$version" --json --type shapes
		assert_json '[.answers[].members[] | select(.bit_size) | 8 * .offset + .bit_offset]' '[128,129,138]'
	done
}

# assert_classes FILE
assert_classes() {
	run -0 symq -e "$1" --json --type shop::Item
	assert_json '.answers[] | .size, (.members[1:][] | "\(.name) \(.offset)")' "$(<measured)"
	assert_json '.answers[] | (.bases | map(.name)), (.members[3:6] | map(.type | sub(" int"; "")))' '["shop::Priced","shop::Named"]
["shop::Row<short, 3>","shop::Item::State","shop::Item::Size *"]'
	run -0 symq -e "$1" --json --type shop::Item::Size '(anonymous namespace)::Hidden' shop::Item::State shop::Shared
	assert_json '.answers[] | [.members[].name, .enumerators[]?.value, .bases[]?.offset][-2:] | map(strings |= sub("[.$].*"; ""))' \
		'["width"]
["byte"]
["0","255"]
["own",null]'
}

@test "C++ classes have their scopes and bases, in type units and packages too" {
	local flags number=0
	g++ -g "$TYPES/classes.cc" -o classes
	./classes >measured
	assert_classes ./classes
	run -0 symq -e ./classes --json --type 'shop::Row<short,3u>'
	assert_json '.answers[].name' 'shop::Row<short int, 3>'
	run -1 symq -e ./classes --type 'shop::Row<unsigned short, 3>'
	run -1 --separate-stderr symq -e ./classes --type Item
	assert_stderr "one is called 'shop::Item'"
	while read -ra flags; do
		"${flags[@]}" -fdebug-types-section -c "$TYPES/classes.cc" -o "$((++number)).o"
		g++ "$number.o" -o "classes$number"
		if [[ ${flags[-1]} == -DPACKAGE ]]; then
			llvm-dwp "$number.dwo" -o "classes$number.dwp"
			rm "$number.dwo"
		fi
		assert_classes "./classes$number"
	done <<-EOF
		g++ -gdwarf-5
		g++ -gdwarf-4 -gsplit-dwarf
		clang++ -gdwarf-4 -gsplit-dwarf -DPACKAGE
		clang++ -gdwarf-5 -gsplit-dwarf -DPACKAGE
	EOF
}

@test "a virtual base is no padding, and a name is found in another spelling or an inline namespace" {
	cat >more.cc <<-EOF
		struct Root { long root; };
		struct Middle : virtual Root { long middle; };
		struct Leaf : Middle { unsigned long leaf; } leaf;
		namespace lib { inline namespace v1 { template <typename T> struct Box { T inside; }; } }
		lib::Box<int> box;
	EOF
	g++ -g -shared -fPIC more.cc -o more.so
	run -0 symq -e ./more.so --type Leaf 'unsigned long'
	assert_matches "$output" $'\\(virtual bases and padding of 8 bytes\\)\nlong unsigned int  8 bytes'
	run -1 --separate-stderr symq -e ./more.so --type 'lib::Box<int>'
	assert_stderr "one is called 'lib::v1::Box<int>'"
}

@test "the index is the same on any number of threads" {
	local number
	for number in {1..6}; do
		awk -v unit="$number" 'BEGIN {
			print "struct own { char bytes[" unit % 3 + 1 "]; };"
			for (i = 0; i < 1500; i++)
				printf "struct s%d { struct s%d *next; struct own *own; int a, b, c, d; };\n", i, (i + unit % 2) % 1500
			print "struct s0 v" unit ";"
		}' >"$number.c"
	done
	gcc -g -fno-eliminate-unused-debug-types -shared ./?.c -o many.so
	symdb --db one add -j1 many.so
	symdb --db three add -j3 many.so
	cmp one/objects/*/*.symq three/objects/*/*.symq
	run -0 symq --db three --json --type own s7
	assert_json '.answers | length' $'3\n2'
}

@test "a module keeps its own types, and of its kernel's those that it uses" {
	mkdir -p linux/include/linux
	printf 'struct far { int id; }; struct near { struct far *far; }; struct unused { int id; };\n' >linux/include/linux/types.h
	cat >own.c <<-EOF
		#include <linux/types.h>
		struct own { int id; };
		struct near *near;
	EOF
	cross_cc x86_64 -g -fno-eliminate-unused-debug-types -I linux/include -r own.c "$RULES/module.c" -o demo.ko
	symdb add demo.ko
	run -1 --separate-stderr symq --json --type own 'near [demo]' far unused
	assert_json '[.answers[].members[].type]' $'["int"]\n["struct far *"]\n[]\n[]'
}

@test "a layout that several modules have is shown once" {
	local member number=0
	for member in 'int id; void *data' 'int id; void *data' 'float id; void *data'; do
		echo "struct own { $member; } own$((++number));" >own.c
		cross_cc x86_64 -g -r own.c "$RULES/module.c" -o "demo$number.ko"
	done
	assert_equal "$(symdb add --json demo?.ko | jq .added)" 3
	run -0 symq --json --type own
	assert_json '[.answers[].members[0].type] | sort' '["float","int"]'
}

@test "an upper bound of 0xffffffff is an empty array only where addresses have 32 bits" {
	gcc -g -c -xc - -o big.o <<<'struct ends { char bytes[1ULL << 32]; int after; } *big;'
	g++ -g -c -m32 -xc++ - -o empty.o <<<'struct ends { char bytes[0]; int after; } empty;'
	run -0 symq -e ./big.o -e ./empty.o --json --type ends
	assert_json '[.answers[].members[0] | [.size, .type]] | sort' '[[0,"char[0]"],[4294967296,"char[4294967296]"]]'
}

@test "BTF gives the same layouts, and DWARF replaces it in either order" {
	build_c
	cp c with-btf
	pahole --btf_encode with-btf
	objcopy --strip-debug with-btf btf-only
	symdb --db btf-first add btf-only
	run -0 symq --db btf-first --json --type shapes
	assert_json '.answers[] | .size, (.members[] | "\(.name) \(8 * .offset + (.bit_offset // 0)) \(.bit_size // 8 * .size)")' \
		"$(<measured)"
	symdb --db btf-first add c
	symdb --db dwarf-first add c
	symdb --db dwarf-first add btf-only
	cmp btf-first/objects/*/*.symq dwarf-first/objects/*/*.symq
	assert_answers .member --db dwarf-first <<<'the_secret => the_secret.key'
}

@test "a type that is not there says why" {
	build_c
	symdb add --lean c
	run -1 --separate-stderr symq --type shapes
	assert_stderr 'shapes: c was indexed by .symdb add --lean'
	symdb add c
	run -1 --separate-stderr symq --json --type 'union shapes' ''
	assert_json '.note // .error' "no type has this name; one is called 'struct shapes'"$'\n'"the type's name is empty"
	gcc -g -shared "$TYPES/first.c" -o first.so
	run -1 --separate-stderr symq -e ./first.so --type opaque
	assert_stderr 'only declare this type'
	run -2 symq --type
}

@test "a damaged type is said, and costs no other" {
	local place
	build_c
	# The reference of `struct point`'s first member now leads out of its unit.
	place=$(readelf --debug-dump=info c | awk '/DW_AT_name.*: x$/ { found = 1 } found && /DW_AT_type/ { print $1; exit }')
	poke c "$(section_offset c .debug_info "0x${place//[<>]/}")" '\xff\xff\xff\x7f'
	run -1 --separate-stderr symdb add c
	assert_stderr 'some types, variables or calls are missing'
	run -0 symq --json --type point opaque
	assert_json '[.answers[].members[0].type] | sort' $'["<unknown type>","short int"]\n["long int"]'
}

@test "a typedef of a structure that is only declared has no offsets, and gives way to its definition" {
	gcc -g -shared -xc - -o opaque.so <<<'typedef struct pair pair_t; pair_t *pointer;'
	gcc -g -shared -xc - -o whole.so <<<'typedef struct pair { int left, right; } pair_t; pair_t value;'
	symdb add opaque.so
	run -1 --separate-stderr symq --type pair_t+4
	assert_stderr 'only declare this type'
	symdb add whole.so
	run -0 symq --json --type pair_t+4
	assert_json '[.answers[] | .object.name, .member]' '["whole.so","right"]'
}
