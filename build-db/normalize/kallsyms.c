/* The kernel's own view of its symbols, which is what a crash log shows. */
#include "build-db/arch/arch.h"
#include "build-db/normalize/passes.h"

#define LOADED_TEXT (SECTION_CORE_TEXT | SECTION_INIT_TEXT)

static bool is_left_out_of_vmlinux(const char *name)
{
	static const char *const prefixes[] = { "crc_",
						"kstrtab_",
						"kstrtabns_",
						"efistub_",
						"kcfi_typeid_",
						"AArch64ADRPThunk_",
						"ARMV5PILongThunk_",
						"ARMV7PILongThunk_",
						"ThumbV7PILongThunk_" };
	static const char *const suffixes[] = { "_veneer", "_from_arm", "_from_thumb" };
	static const char *const tables[] = { "addresses", "offsets",     "relative_base", "num_syms",     "names",
					      "markers",   "token_table", "token_index",   "seqs_of_names" };

	if (*name == '$' || strstr(name, ".long_branch.") || strstr(name, ".plt_branch."))
		return true;
	if (starts_with(name, "__")) {
		array_each (prefix, prefixes)
			if (starts_with(name + 2, *prefix))
				return true;
		array_each (suffix, suffixes)
			if (ends_with(name, *suffix))
				return true;
	}
	if (starts_with(name, "kallsyms_"))
		array_each (table, tables)
			if (equal(name + strlen("kallsyms_"), *table))
				return true;
	return false;
}

static bool is_listed(const struct object *object, const struct symbol *symbol)
{
	if (symbol->origin == ORIGIN_DWARF || symbol->origin == ORIGIN_PLT || symbol->flags & SYMBOL_HIDDEN)
		return false;
	return object->kind == KIND_MODULE || object->flags & OBJECT_MAY_BE_SLID ||
	       !is_left_out_of_vmlinux(symbol->name);
}

static bool is_linker_made(const char *name)
{
	return strlen(name) >= 8 && starts_with(name, "__") &&
	       (starts_with(name, "__start_") || starts_with(name, "__stop_") || starts_with(name, "__end_") ||
		ends_with(name, "_start") || ends_with(name, "_end"));
}

/* Negative if the kernel prints `a` rather than `b`. A rank is 0 except in a module or a kallsyms copy. */
static int compare_as_kernel(const struct symbol *a, const struct symbol *b)
{
	ORDER_BY(a->rank, b->rank);
	ORDER_BY(a->flags & SYMBOL_WEAK, b->flags & SYMBOL_WEAK);
	ORDER_BY(is_linker_made(a->name), is_linker_made(b->name));
	ORDER_BY(strspn(a->name, "_"), strspn(b->name, "_"));
	return strcmp(a->name, b->name);
}

/* For each key that kallsyms lists, an interval from there whose value is the symbol printed. */
static void choose_printed(const struct object *object, interval_list *printed)
{
	vector_each (symbol, &object->symbols) {
		uint32_t number = symbol_number(object, symbol);

		if (!is_listed(object, symbol))
			continue;
		if (!printed->count || vector_last(printed)->start != symbol->key)
			vector_push(printed, (struct interval){ symbol->key, symbol->key, number });
		else if (compare_as_kernel(symbol, &object->symbols.items[vector_last(printed)->value - 1]) < 0)
			vector_last(printed)->value = number;
	}
}

/* From the start of a module's code section to the first symbol of later code, or to the end of the last page. */
static uint64_t reach_of_section(const struct object *object, const struct section *section,
				 const interval_list *printed)
{
	uint64_t end = section->load_offset + section->size;

	for (const struct section *next = section + 1; next <= vector_last(&object->sections); next++) {
		if ((next->flags & LOADED_TEXT) != (section->flags & LOADED_TEXT))
			continue;
		size_t before = vector_count_up_to(printed, next->key - 1);

		if (before < printed->count && printed->items[before].start <= section_end(next))
			return next->load_offset + (printed->items[before].start - next->key) - section->load_offset;
		end = next->load_offset + next->size;
	}
	return align_up(end, 1ULL << arch_named(object->strings[OBJECT_ARCH])->page_shift) - section->load_offset;
}

static bool has_own_address(const struct section *section)
{
	return !(section->flags & (SECTION_NO_ADDRESS | SECTION_OVERLAY));
}

/* Ends the interval where the next one starts. Returns the size, which is sure only within a section. */
static uint64_t measure(const struct object *object, const interval_list *printed, struct interval *interval,
			bool *sure)
{
	const struct section *section = object_section(object, object->symbols.items[interval->value - 1].section);
	const struct interval *next = interval == vector_last(printed) ? NULL : interval + 1;
	const struct section *next_section =
		next ? object_section(object, object->symbols.items[next->value - 1].section) : NULL;

	*sure = next && next->start <= section_end(section);
	if (*sure || (next && has_own_address(section) && has_own_address(next_section)))
		interval->end = next->start;
	else
		interval->end = max_u64(section_end(section), interval->start);
	if (!*sure && section->flags & LOADED_TEXT)
		return reach_of_section(object, section, printed) - (interval->start - section->key);
	return interval->end - interval->start;
}

void measure_as_kernel(struct object *object, interval_list *printed)
{
	struct symbol *symbol = object->symbols.items;

	if (object->kind != KIND_KERNEL && object->kind != KIND_MODULE)
		return;
	choose_printed(object, printed);
	vector_each (interval, printed) {
		bool sure;
		uint64_t size = measure(object, printed, interval, &sure);

		for (; symbol < symbols_end(object) && symbol->key <= interval->start; symbol++)
			if (symbol->key == interval->start) {
				symbol->kernel_size = size;
				symbol->flags |= sure ? 0 : SYMBOL_KERNEL_SIZE_UNSURE;
			}
	}
	flatten_intervals(printed);
}
