/* The calls in a file's code, and those that a kernel's tables say it will patch in. */
#include "build-db/arch/calls.h"
#include "build-db/elf/code.h"
#include "build-db/elf/relocations.h"
#include "build-db/elf/symbol_table.h"
#include "common/text.h"

#define DISTANCE_SIZE 4
#define SHORTEST_CALL 2
#define LONGEST_THUNK_CALL 6
#define MAX_PATCH_TABLES 16 /* a real file has three at most */

struct scanned_section {
	uint64_t key;
	struct call_scan scan;
};
typedef VECTOR(struct scanned_section) scanned_sections;

/* A table of the kernel's, whose fields each hold the distance from the field to some code. */
struct patch_table {
	uint64_t key;
	struct cursor bytes;
};

/* In a module, each such field is a relocation. */
static void relocate_distances(const struct source *source, const struct elf_section *table, text *bytes)
{
	struct symbol_table symbols = symbol_table_of_type(source->file, SHT_SYMTAB);
	bool is_big_endian = elf_is_big_endian(source->file);
	uint64_t key = loaded_section(source, table->index)->key;
	struct elf_section section = { 0 };
	struct relocation relocation;
	struct elf_symbol symbol;

	while (elf_next_section(source->file, &section))
		if (holds_relocations(&section) && section.header.sh_info == table->index) {
			struct relocations relocations = relocations_in(source->file, &section);

			while (next_relocation(&relocations, &relocation)) {
				if (relocation.offset > bytes->count - DISTANCE_SIZE ||
				    !symbol_at(&symbols, relocation.symbol, &symbol) ||
				    !loaded_section(source, symbol.section))
					continue;
				uint8_t *field = (uint8_t *)bytes->items + relocation.offset;
				uint64_t addend = relocation.has_addend
							  ? relocation.addend
							  : load_integer(field, DISTANCE_SIZE, is_big_endian);

				store_integer(field, DISTANCE_SIZE, is_big_endian,
					      loaded_section(source, symbol.section)->key + symbol.entry.st_value +
						      addend - key - relocation.offset);
			}
			return;
		}
}

/* The section that the field at `at` leads into, with the offset there, or NULL. */
static struct call_scan *follow(const struct patch_table *table, uint64_t at, const scanned_sections *sections,
				uint64_t *offset)
{
	struct cursor field = cursor_at(table->bytes, at);
	uint64_t key = table->key + at + (uint64_t)cursor_signed(&field, DISTANCE_SIZE);
	size_t count = vector_count_up_to(sections, key);
	struct scanned_section *section = count ? &sections->items[count - 1] : NULL;

	if (field.has_overrun || !section || key - section->key >= cursor_left(&section->scan.code))
		return NULL;
	*offset = key - section->key;
	return &section->scan;
}

/* A call through a thunk may become a plain indirect call, with or without a barrier before it. */
static void mark_thunk_calls(const struct patch_table *table, const scanned_sections *sections, unsigned alignment)
{
	for (uint64_t at = 0; at < cursor_left(&table->bytes); at += DISTANCE_SIZE) {
		uint64_t offset;
		struct call_scan *scan = follow(table, at, sections, &offset);

		for (unsigned size = SHORTEST_CALL; scan && size <= LONGEST_THUNK_CALL; size += alignment)
			mark_return(scan, offset + size);
	}
}

/* Under the layout of another version, next to no entry leads to code twice. */
static void mark_alternatives(const struct patch_table *table, const scanned_sections *sections,
			      const struct alternative_layout *layout)
{
	for (uint64_t at = 0; at < cursor_left(&table->bytes); at += layout->entry_size) {
		uint64_t old_offset;
		uint64_t new_offset;
		struct call_scan *old_code = follow(table, at, sections, &old_offset);
		struct call_scan *new_code = follow(table, at + DISTANCE_SIZE, sections, &new_offset);
		struct cursor length = cursor_at(table->bytes, at + layout->new_length_at);

		for (unsigned end = cursor_byte(&length); old_code && new_code && end; end--)
			if (is_marked_return(new_code, new_offset + end))
				mark_return(old_code, old_offset + end);
	}
}

static bool is_thunk_table(const struct call_rules *rules, const char *name)
{
	array_each (prefix, rules->thunk_tables)
		if (*prefix && starts_with(name, *prefix))
			return true;
	return false;
}

static void read_patch_table(const struct source *source, const struct elf_section *section,
			     const scanned_sections *sections)
{
	const struct call_rules *rules = source->arch->calls;
	const uint8_t *content = elf_section_bytes(source->file, section);
	auto_text text bytes = { 0 };

	if (!content || section->header.sh_size < DISTANCE_SIZE || !loaded_section(source, section->index))
		return;
	put_bytes(&bytes, content, section->header.sh_size);
	if (is_relocatable(source))
		relocate_distances(source, section, &bytes);

	struct patch_table table = { loaded_section(source, section->index)->key,
				     cursor_over(bytes.items, bytes.count, elf_is_big_endian(source->file)) };

	if (is_thunk_table(rules, section->name))
		mark_thunk_calls(&table, sections, source->arch->architecture->instruction_alignment);
	else
		for (const struct alternative_layout *layout = rules->alternatives; layout && layout->entry_size;
		     layout++)
			mark_alternatives(&table, sections, layout);
}

/* Thunks come first, since the code of an alternative may call one. */
static void read_patch_tables(const struct source *source, const scanned_sections *sections)
{
	struct elf_section section = { 0 };
	unsigned tables_left = MAX_PATCH_TABLES;

	while (elf_next_section(source->file, &section))
		if (is_thunk_table(source->arch->calls, section.name) && tables_left) {
			read_patch_table(source, &section, sections);
			tables_left--;
		}
	if (elf_section_named(source->file, ".altinstructions", &section))
		read_patch_table(source, &section, sections);
}

static void take_marks(const struct scanned_section *section, struct call_sites *sites)
{
	for (uint64_t word = 0; 64 * word < cursor_left(&section->scan.code); word++)
		for (uint64_t bits = section->scan.last_bytes[word]; bits; bits &= bits - 1)
			vector_push(&sites->keys, section->key + 64 * word + (unsigned)__builtin_ctzll(bits));
}

/*
 * Only position-independent code is sure to call nothing outside itself. Elsewhere a call may be waiting for its
 * relocation, or lead to a fixed address.
 */
static void bound_targets(const struct source *source, const code_sections *code, struct call_scan *scan)
{
	scan->target_span = UINT64_MAX;
	if (source->file->header.e_type == ET_DYN && !has_text_relocations(source)) {
		scan->first_target = code->items[0].key;
		scan->target_span =
			vector_last(code)->key + cursor_left(&vector_last(code)->bytes) - scan->first_target;
	}
}

void read_call_sites(struct source *source)
{
	struct call_sites *sites = &source->object->call_sites;
	struct call_scan scan = { .is_kernel_code = is_patched_by_kernel(source) };
	scanned_sections scanned = { 0 };
	code_sections code = { 0 };

	sites->is_read = source->arch->calls && list_code(source, &code);
	if (!code.count)
		return;
	bound_targets(source, &code, &scan);
	vector_each (section, &code) {
		scan.code = section->bytes;
		scan.address = section->key;
		scan.last_bytes = must_allocate(cursor_left(&section->bytes) / 64 + 1, sizeof(*scan.last_bytes));
		source->arch->calls->find(&scan);
		vector_push(&scanned, (struct scanned_section){ section->key, scan });
	}
	if (scan.is_kernel_code)
		read_patch_tables(source, &scanned);
	vector_each (section, &scanned) {
		take_marks(section, sites);
		free(section->scan.last_bytes);
	}
	vector_free(&scanned);
	vector_free(&code);
}
