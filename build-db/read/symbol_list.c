/* A kernel known only by its names, from a System.map or a kallsyms copy. */
#include "build-db/arch/arch.h"
#include "build-db/read/read.h"
#include "common/error.h"
#include "common/hash.h"
#include "common/kallsyms.h"
#include "common/scan.h"
#include "common/text.h"
#include "common/version.h"

/* No symbol is this long, so what lies further on is another mapping. */
#define MAX_SYMBOL_REACH (64U << 20)

struct list_reader {
	struct object *object;
	uint64_t per_cpu_end; /* 0 unless the per-CPU variables are linked at 0 */
};

static const struct kallsyms_entry *entry_named(const struct kallsyms *list, const char *name)
{
	vector_each (entry, &list->entries)
		if (!entry->module && equal(entry->name, name))
			return entry;
	return NULL;
}

static bool is_per_cpu(const struct list_reader *reader, const struct kallsyms_entry *entry)
{
	return reader->per_cpu_end && entry->address <= reader->per_cpu_end;
}

static const char *section_name(struct list_reader *reader, const struct kallsyms_entry *entry)
{
	auto_free char *module = entry->module ? must_format("[%s]", entry->module) : NULL;
	const char *own = kallsyms_is_text(entry) ? ".text" : ".data";

	return object_string(reader->object, is_per_cpu(reader, entry) ? ".data..percpu" : module ?: own);
}

static bool marks_an_end(const char *name)
{
	return equal(name, "_etext") || equal(name, "_einittext") || equal(name, "_end") ||
	       equal(name, "__per_cpu_end");
}

/* Where the symbols at one address end. `next` is the first entry beyond it, or NULL. */
static uint64_t reach_of(const struct kallsyms_entry *entry, const struct kallsyms_entry *next)
{
	uint64_t page_end = (entry->address | (SMALLEST_PAGE - 1)) + 1;

	for (const struct kallsyms_entry *alias = entry; !entry->module && next && alias < next; alias++)
		if (marks_an_end(alias->name))
			return entry->address;
	if (next && next->module == entry->module && next->address - entry->address < MAX_SYMBOL_REACH)
		return next->address;
	return entry->module && page_end ? min_u64(page_end, next ? next->address : page_end) : entry->address;
}

static void add_place(struct list_reader *reader, const struct kallsyms_entry *entry, const struct kallsyms_entry *end,
		      bool is_last)
{
	struct object *object = reader->object;
	const char *name = section_name(reader, entry);
	uint32_t flags = (kallsyms_is_text(entry) ? SECTION_EXECUTABLE : 0) |
			 (is_per_cpu(reader, entry) ? SECTION_NO_ADDRESS : 0);
	struct section *section = object->sections.count ? vector_last(&object->sections) : NULL;

	if (!section || section->name != name || section->flags != flags ||
	    section->address + section->size != entry->address) {
		vector_push(&object->sections,
			    (struct section){ .name = name, .address = entry->address, .flags = flags });
		section = vector_last(&object->sections);
	}
	section->size = reach_of(entry, is_last ? NULL : end) - section->address;
	for (; entry < end; entry++)
		vector_push(&object->symbols,
			    (struct symbol){ .key = entry->address - section->address,
					     .name = object_string(object, entry->name),
					     .section = (uint32_t)object->sections.count,
					     .flags = (kallsyms_is_text(entry) ? SYMBOL_FUNCTION : 0) |
						      (entry->type <= 'Z' ? SYMBOL_GLOBAL : 0) |
						      (strchr("WVwv", entry->type) ? SYMBOL_WEAK : 0),
					     .rank = object->flags & OBJECT_MAY_BE_SLID ? entry->position : 0,
					     .origin = ORIGIN_KALLSYMS });
}

static void drop_unplaced(const struct list_reader *reader, struct kallsyms *list)
{
	size_t kept = 0;

	vector_each (entry, &list->entries)
		if ((strchr("aANU", entry->type) && !is_per_cpu(reader, entry)) || starts_with(entry->name, ".L") ||
		    *entry->name == '$')
			free(entry->name);
		else
			list->entries.items[kept++] = *entry;
	list->entries.count = kept;
}

/* System.map-RELEASE or kallsyms-RELEASE, perhaps with `.txt`. NULL for any other name. */
static char *release_in_name(const char *name)
{
	if ((!scan_literal(&name, "System.map-") && !scan_literal(&name, "kallsyms-")) || !is_digit(*name) ||
	    !strchr(name, '.'))
		return NULL;
	return must_copy_part(name, strlen(name) - (ends_with(name, ".txt") ? strlen(".txt") : 0));
}

static void describe_list(const struct kallsyms *list, const char *path, const char *release, struct object *object)
{
	auto_free char *named_release = release_in_name(base_name(path));
	const struct arch_rules *arch = NULL;
	auto_text text content = { 0 };
	char id[HASH_ID_LENGTH + 1];

	if (!starts_with(base_name(path), "System.map"))
		object->flags |= OBJECT_MAY_BE_SLID;
	vector_each (entry, &list->entries) {
		put_hex(&content, entry->address);
		put_bytes(&content, entry->name, strlen(entry->name) + 1);
		arch = arch ?: arch_of_kernel_symbol(entry->name);
	}
	hash_to_id(content.items, content.count, id);
	object->kind = KIND_KERNEL;
	object->flags |= OBJECT_NAMES_ONLY | (list->address_digits > 8 ? OBJECT_IS_64_BIT : 0);
	object->revision = INDEXER_REVISION;
	object->strings[OBJECT_ID] = object_string(object, id);
	object->strings[OBJECT_ARCH] = object_string(object, arch ? arch->architecture->name : "unknown");
	object->strings[OBJECT_RELEASE] = object_string(object, release ?: named_release);
	object->strings[OBJECT_NOTE] =
		object_string(object, "this kernel was indexed from a list of names; add its vmlinux for lines");
}

bool read_symbol_list(const char *path, const char *release, struct object *object)
{
	CLEANUP(kallsyms_deinit) struct kallsyms list = { 0 };
	struct list_reader reader = { .object = object };

	if (!kallsyms_read(path, &list))
		return false;

	const struct kallsyms_entry *per_cpu_start = entry_named(&list, "__per_cpu_start");
	const struct kallsyms_entry *per_cpu_end = entry_named(&list, "__per_cpu_end");

	if (per_cpu_start && per_cpu_end && !per_cpu_start->address)
		reader.per_cpu_end = per_cpu_end->address;
	drop_unplaced(&reader, &list);
	if (!list.entries.count)
		return fail("lists no code or data");
	describe_list(&list, path, release, object);
	for (size_t first = 0, end = 0; first < list.entries.count; first = end) {
		end = vector_count_up_to(&list.entries, list.entries.items[first].address);
		add_place(&reader, &list.entries.items[first], &list.entries.items[end], end == list.entries.count);
	}
	if (!assign_section_keys(object))
		return false;
	vector_each (symbol, &object->symbols)
		symbol->key += object_section(object, symbol->section)->key;
	return true;
}
