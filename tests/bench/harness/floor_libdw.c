/* floor_libdw FILE: the floor of indexing on one thread, libdw reading every line and inlined call. */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>

/* NOLINTNEXTLINE(misc-no-recursion): it reads only the benchmark's own inputs */
static size_t count_inlined_ranges(Dwarf_Die *parent)
{
	size_t count = 0;
	Dwarf_Die child;

	for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child)) {
		int tag = dwarf_tag(&child);
		Dwarf_Addr base;
		Dwarf_Addr low;
		Dwarf_Addr high;

		if (tag == DW_TAG_inlined_subroutine && dwarf_diename(&child))
			for (ptrdiff_t next = 0; (next = dwarf_ranges(&child, next, &base, &low, &high)) > 0;)
				count++;
		if (tag == DW_TAG_inlined_subroutine || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block ||
		    tag == DW_TAG_namespace)
			count += count_inlined_ranges(&child);
	}
	return count;
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: floor_libdw FILE");

	Dwarf *dwarf = dwarf_begin(open(argv[1], O_RDONLY), DWARF_C_READ);
	size_t rows = 0;
	size_t ranges = 0;
	Dwarf_Die root;

	if (!dwarf)
		errx(1, "%s: %s", argv[1], dwarf_errmsg(-1));
	for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &root, NULL) == 0;) {
		Dwarf_Lines *lines;
		size_t count;

		if (dwarf_getsrclines(&root, &lines, &count) == 0)
			rows += count;
		ranges += count_inlined_ranges(&root);
	}
	printf("%zu line rows, %zu inlined ranges\n", rows, ranges);
	return !rows;
}
