/* What needs the file's content, and so must be kept for when only a debug file is at hand. */
#include "build-db/elf/relocate.h"
#include "build-db/elf/relocations.h"
#include "build-db/elf/symbol_table.h"

#define BANNER_START "Linux version "
#define MAX_BANNER_LENGTH 1024
#define MAX_BANNERS 16

static void read_descriptors(struct source *source)
{
	struct object *object = source->object;
	auto_text text bytes = { 0 };
	struct elf_section opd;

	if (!(object->flags & OBJECT_HAS_DESCRIPTORS) || !elf_section_named(source->file, ".opd", &opd) ||
	    !loaded_section(source, opd.index))
		return;
	if (elf_section_bytes(source->file, &opd))
		put_bytes(&bytes, elf_section_bytes(source->file, &opd), opd.header.sh_size);
	if (bytes.count && is_relocatable(source) && !relocate_section(source, &opd, &bytes)) {
		error_prefix("section .opd");
		fall_short(source, error_message());
		return;
	}
	/* Descriptors take 16 or 24 bytes, so every word is kept that may be one's first. */
	for (size_t offset = 0; offset + 8 <= bytes.count; offset += 8) {
		uint64_t target = load_integer((const uint8_t *)bytes.items + offset, 8, true);

		if (target % 4 == 0 && (target || !offset))
			vector_push(&object->facts,
				    (struct fact){ .kind = FACT_DESCRIPTOR,
						   .key = loaded_section(source, opd.index)->key + offset,
						   .target = target });
	}
}

static void add_banner(struct object *object, struct code data, uint64_t offset)
{
	const char *start = (const char *)data.bytes + offset;
	size_t length = strnlen(start, min_u64(data.size - offset, MAX_BANNER_LENGTH));
	const char *newline = memchr(start, '\n', length);

	vector_push(&object->facts,
		    (struct fact){ .kind = FACT_BANNER,
				   .key = data.address + offset,
				   .text = string_pool_add(object->pool, start,
							   newline ? (size_t)(newline - start) : length) });
}

/* A stripped kernel cannot say which of these is `linux_banner`. Its debug file can, later. */
static void scan_for_banners(struct object *object, struct code data)
{
	const uint8_t *found = data.bytes;

	for (int count = 0; count < MAX_BANNERS && (found = memmem(found, data.size - (size_t)(found - data.bytes),
								   BANNER_START, strlen(BANNER_START)));
	     count++)
		add_banner(object, data, (uint64_t)(found++ - data.bytes));
}

/* Aliases are searched once. Functions that overlap beyond all reason go without their stubs. */
static void find_stubs(struct source *source, const struct code *contents)
{
	CLEANUP(record_set_deinit) struct record_set searched = { 0 };
	uint64_t searched_size = 0;

	vector_each (symbol, &source->object->symbols) {
		struct code content = contents[symbol->section];
		uint64_t offset = symbol->key - content.address;
		uint64_t extent[] = { symbol->key, symbol->size };
		uint32_t count = record_set_count(&searched);

		if (!(symbol->flags & SYMBOL_FUNCTION) || offset >= content.size ||
		    record_set_add(&searched, extent, sizeof(extent)) <= count)
			continue;
		searched_size += min_u64(symbol->size, content.size - offset);
		if (searched_size / MAX_OVERLAP > source->file->size)
			return;
		source->arch->find_stubs(source->object, content, symbol);
	}
}

static void read_content(struct source *source)
{
	struct object *object = source->object;
	auto_free struct code *contents = must_allocate(object->sections.count + 1, sizeof(*contents));
	const char *banner = object_string(object, "linux_banner");
	uint64_t needed;
	bool may_be_stripped_kernel = object->kind == KIND_BINARY &&
				      !symbol_table_of_type(source->file, SHT_SYMTAB).count &&
				      !dynamic_value(source->file, DT_NEEDED, &needed);

	for (struct elf_section section = { 0 }; elf_next_section(source->file, &section);) {
		const struct section *loaded = loaded_section(source, section.index);
		const uint8_t *bytes = elf_section_bytes(source->file, &section);

		if (!loaded || !bytes)
			continue;
		contents[source->section_numbers[section.index]] = (struct code){ bytes, loaded->size, loaded->key };
		if (may_be_stripped_kernel)
			scan_for_banners(object, contents[source->section_numbers[section.index]]);
	}
	vector_each (symbol, &object->symbols) {
		struct code content = contents[symbol->section];

		if (symbol->name == banner && symbol->key - content.address < content.size)
			add_banner(object, content, symbol->key - content.address);
	}
	if (source->arch->find_stubs)
		find_stubs(source, contents);
}

static uint64_t count_symbols_with(const struct elf_file *file, const uint32_t *types)
{
	CLEANUP(record_set_deinit) struct record_set symbols = { 0 };
	struct relocation relocation;

	for (struct elf_section section = { 0 }; elf_next_section(file, &section);) {
		if (strstr(section.name, "debug_"))
			continue;

		struct relocations relocations = relocations_in(file, &section);

		while (next_relocation(&relocations, &relocation))
			for (const uint32_t *type = types; *type; type++)
				if (*type == relocation.type)
					record_set_add(&symbols, &relocation.symbol, sizeof(relocation.symbol));
	}
	return record_set_count(&symbols);
}

static void read_module_prefix(struct source *source)
{
	const struct module_prefix_rule *rule = source->arch->module_prefix;

	if (source->object->kind != KIND_MODULE || !rule || !(source->object->flags & OBJECT_HAS_FILE_OFFSETS))
		return;

	struct module_prefix prefix = rule->measure(source->object, count_symbols_with(source->file, rule->got_types),
						    count_symbols_with(source->file, rule->plt_types));

	vector_push(&source->object->facts,
		    (struct fact){ .kind = FACT_MODULE_PREFIX, .size = prefix.least, .target = prefix.most });
}

void read_facts(struct source *source)
{
	read_descriptors(source);
	read_content(source);
	read_module_prefix(source);
}
