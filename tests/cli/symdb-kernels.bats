#!/usr/bin/env bats
# Which modules are which kernel's, when builds share a release.

load helpers
load database

# make_kernel_packages BUILD VERSION: the kernel and its module, in a package each.
make_kernel_packages() {
	make_kernel_tree "$1" "$1" && mkdir "$1-modules" && mv "$1/lib" "$1-modules" &&
		make_deb "$1" "mirror/$1-kernel.deb" linux-image-dbg "$2" &&
		make_deb "$1-modules" "mirror/$1-modules.deb" linux-image "$2"
}

setup_file() {
	build_parts && cd "$BATS_FILE_TMPDIR" && make_kernel_packages one 6.1.1-1 && make_kernel_packages two 6.1.2-1
}

copy_two_builds() {
	cp -r "$BATS_FILE_TMPDIR/mirror" .
}

assert_apart() {
	assert_modules one-kernel one-module && assert_modules two-kernel two-module
}

@test "packages: the version decides, in any order of arrival" {
	local package
	copy_two_builds
	for package in two-modules one-kernel one-modules two-kernel; do
		symdb add mirror/$package.deb
	done
	assert_apart
	assert_equal "$(sql 'SELECT version, modules FROM kernels ORDER BY 1')" $'6.1.1-1|1\n6.1.2-1|1'
}

@test "packages: a kernel does not borrow the modules of a build that is not indexed" {
	copy_two_builds
	symdb add mirror/one-kernel.deb mirror/two-modules.deb
	assert_answers . -k "$(id_of one-kernel)" <<<'demo_work [demo] => none'
}

@test "trees and tarballs: the nearest kernel around a module is its own" {
	make_kernel_tree trees one
	make_kernel trees/boot/build/vmlinux two-kernel
	make_module trees/boot/build/fs/demo.ko two-module
	make_kernel_tree three three
	tar -C three -cf trees/three.tar .
	symdb add trees
	assert_apart
	assert_modules three-kernel three-module
}

@test "a tree that is rebuilt in place gives two kernels" {
	make_kernel_tree tree one
	symdb add tree
	make_kernel_tree tree two
	symdb add tree
	assert_apart
}

@test "trees are linked by the next run, if theirs was stopped" {
	make_kernel_tree trees/one one
	make_kernel_tree trees/two two
	make_library trees/z.so z
	run -143 faulty FAULT_CALLS=open FAULT_PATH=z.so FAULT_WORKER=1 FAULT_AT=1 FAULT_DOES='signal 15' \
		symdb add -j1 trees
	assert_add '1 0 4 0 0' trees
	assert_apart
}

@test "a module built locally belongs to every kernel of its release" {
	copy_two_builds
	make_module loose/demo.ko loose
	make_module "dkms/lib/modules/$RELEASE/updates/demo.ko" packaged
	make_deb dkms mirror/dkms.deb demo-modules 0.9
	symdb add mirror loose
	assert_modules one-kernel one-module loose packaged
	assert_modules two-kernel two-module loose packaged
}

@test "a module of another architecture does not" {
	make_kernel_tree tree one
	cross_cc aarch64 -c "$RULES/module.c" -o tree/demo.ko
	symdb add tree
	assert_modules one-kernel one-module
}

@test "remove takes a kernel with its modules, but not those that another has too" {
	copy_two_builds
	make_module loose/demo.ko loose
	symdb add mirror loose
	run -1 --separate-stderr symdb remove "$RELEASE"
	assert_stderr "2 objects fit.*$(id_of one-kernel)"
	symdb remove "$(id_of one-kernel)"
	assert_equal "$(sql 'SELECT count(*) FROM objects')" 3
	assert_modules two-kernel two-module loose
	symdb remove "$RELEASE"
	assert_equal "$(sql 'SELECT count(*) FROM objects')" 0
	assert_tidy
}

@test "shards that part a kernel from its modules merge into what one run gives" {
	copy_two_builds
	symdb --db first add mirror/one-kernel.deb mirror/two-modules.deb
	symdb --db second add mirror/two-kernel.deb mirror/one-modules.deb
	symdb merge first second
	assert_apart
}

@test "rebuild keeps modules with their kernel, from what a damaged catalog still holds" {
	local table page
	copy_two_builds
	symdb add mirror
	cp "$SYMQ_DB/catalog.sqlite" sound
	for table in object source member; do
		cp sound "$SYMQ_DB/catalog.sqlite"
		page=$(sql "SELECT rootpage FROM sqlite_schema WHERE name = '$table'")
		flip_bit "$SYMQ_DB/catalog.sqlite" $((page * 4096 - 100))
		symdb rebuild
		assert_apart
	done
}

@test "with the catalog lost, both builds' modules answer until the packages are added again" {
	copy_two_builds
	symdb add mirror
	rm "$SYMQ_DB/catalog.sqlite"
	symdb rebuild
	assert_modules one-kernel one-module two-module
	assert_add '0 0 4 0 0' mirror
	assert_apart
}

@test "a package's own kernel has its modules, though other builds have the same version" {
	local build
	for build in one two; do
		make_kernel_tree $build $build
		make_deb $build mirror/$build.deb linux-image-dbg 6.1.1-1
	done
	faulty FAULT_SLOW=100 symdb add -j1 mirror
	assert_apart
}

@test "builds that share a release never have each other's modules, not even while a run goes on" {
	local build
	make_kernel vmlinux kernel
	make_module demo.ko module
	mkdir builds
	for build in 1 2 3 4; do
		"$BATS_TEST_DIRNAME/copies.py" builds/$build.tar $build $build 'vmlinux={}/vmlinux' 'demo.ko={}/'{a,b,c}.ko
	done
	make_library builds/z.so z
	run -143 faulty FAULT_SLOW=100 FAULT_CALLS=open FAULT_PATH=z.so FAULT_WORKER=1 FAULT_AT=1 FAULT_DOES='signal 15' \
		symdb add -j1 builds
	assert_equal "$(sql 'SELECT count(*) >= 9, count(*) = count(DISTINCT module_id), min(is_proven) FROM kernel_modules')" '1|1|1'
	symdb add builds
	assert_modules 4/vmlinux 4/{a,b,c}.ko
}
