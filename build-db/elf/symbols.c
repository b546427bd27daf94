/* The symbols that name places, from .symtab, .dynsym and MiniDebugInfo. */
#include "build-db/elf/inflate.h"
#include "build-db/elf/symbol_table.h"
#include "build-db/model/intervals.h"
#include "build-db/read/source.h"

#define VERSION_INDEX_MASK 0x7fff
#define DESCRIPTOR_SIZE 24

struct table_reader {
	struct source *source;
	struct symbol_table table;
	enum symbol_origin origin;
	interval_list by_address;      /* of the sections, for a table whose indexes are not this file's */
	uint64_t shift;                /* of this file's addresses above the table's */
	VECTOR(const char *) versions; /* by version index */
};

const char *read_name(struct source *source, const Elf_Data *strings, uint64_t offset)
{
	if (!names_are_within_limit(source))
		return NULL;

	const char *name = string_in(strings, offset);

	if (name) {
		source->name_bytes += strlen(name);
		return name;
	}
	if (strings && offset < strings->d_size)
		source->name_bytes += min_u64(strings->d_size - offset, MAX_NAME_LENGTH);
	fall_short(source, "a symbol whose name is damaged, or longer than the limit of 1 MiB, was left out");
	return NULL;
}

static void read_versions(struct table_reader *reader)
{
	GElf_Verdef definition = { .vd_next = 0 };
	GElf_Verdaux name;
	Elf_Data *definitions = reader->table.version_definitions;

	for (uint64_t offset = 0; definitions && offset < INT32_MAX && offset % 4 == 0 &&
				  gelf_getverdef(definitions, (int)offset, &definition);
	     offset += definition.vd_next ? definition.vd_next : INT32_MAX) {
		if (definition.vd_flags & VER_FLG_BASE || offset + definition.vd_aux > INT32_MAX ||
		    definition.vd_aux % 4 || !gelf_getverdaux(definitions, (int)(offset + definition.vd_aux), &name))
			continue;
		while (reader->versions.count <= definition.vd_ndx)
			vector_push(&reader->versions, NULL);
		reader->versions.items[definition.vd_ndx] = object_string(
			reader->source->object, read_name(reader->source, reader->table.strings, name.vda_name));
	}
}

static const char *version_of(const struct table_reader *reader, size_t index)
{
	GElf_Versym version;

	if (!reader->table.versions || !gelf_getversym(reader->table.versions, (int)index, &version))
		return NULL;
	version &= VERSION_INDEX_MASK;
	return version < reader->versions.count ? reader->versions.items[version] : NULL;
}

/* The number of the model's section that the symbol is in, or 0. */
static uint32_t section_of(const struct table_reader *reader, const struct elf_symbol *symbol)
{
	const struct elf_file *file = reader->table.file;
	struct elf_section own;

	if (!reader->by_address.count)
		return symbol->section < file->section_count && file == reader->source->file
			       ? reader->source->section_numbers[symbol->section]
			       : 0;
	if (!symbol->section || (file->section_count &&
				 (!elf_section_at(file, symbol->section, &own) || !(own.header.sh_flags & SHF_ALLOC))))
		return 0;
	const struct interval *span = interval_at(&reader->by_address, symbol->entry.st_value);

	return span ? span->value : 0;
}

static uint32_t flags_of(const GElf_Sym *entry)
{
	unsigned type = GELF_ST_TYPE(entry->st_info);
	unsigned binding = GELF_ST_BIND(entry->st_info);

	return (type == STT_FUNC || type == STT_GNU_IFUNC ? SYMBOL_FUNCTION : 0) |
	       (binding != STB_LOCAL ? SYMBOL_GLOBAL : 0) | (binding == STB_WEAK ? SYMBOL_WEAK : 0);
}

static void set_name(struct object *object, const char *name, struct symbol *symbol)
{
	const char *at = strchr(name + 1, '@');

	if (object->flags & OBJECT_HAS_DESCRIPTORS && symbol->flags & SYMBOL_FUNCTION && name[0] == '.' && name[1] &&
	    at != name + 1)
		name++;
	if (at && !equal(at, "@plt")) {
		symbol->name = string_pool_add(object->pool, name, (size_t)(at - name));
		symbol->version = object_string(object, at + strspn(at, "@"));
	} else {
		symbol->name = object_string(object, name);
	}
}

static void add_symbol(struct table_reader *reader, size_t index, const struct elf_symbol *found, const char *name)
{
	struct source *source = reader->source;
	struct object *object = source->object;
	struct symbol symbol = { .size = found->entry.st_size,
				 .version = version_of(reader, index),
				 .section = section_of(reader, found),
				 .flags = flags_of(&found->entry),
				 .rank = object->kind == KIND_MODULE ? (uint32_t)index : 0,
				 .origin = reader->origin };

	source->name_bytes += strlen(or_empty(symbol.version));
	if (!symbol.section)
		return;
	const struct section *section = object_section(object, symbol.section);
	uint64_t offset = found->entry.st_value - section->address;

	if (source->arch->has_thumb_bit && symbol.flags & SYMBOL_FUNCTION)
		offset -= found->entry.st_value & 1;
	/* Past a section that was given spare keys lie another's. */
	if (section->key != section->address && offset > section->size)
		return;
	symbol.key = section->key + offset;
	if (!arch_is_mapping_symbol(source->arch, name)) {
		set_name(object, name, &symbol);
		vector_push(&object->symbols, symbol);
	} else if (offset < section->size) {
		vector_push(&object->facts, (struct fact){ .key = symbol.key,
							   .kind = name[1] == 'd' ? FACT_DATA_MARK : FACT_CODE_MARK });
	}
}

static void read_entries(struct table_reader *reader)
{
	struct elf_symbol symbol;

	for (size_t index = 1; symbol_at(&reader->table, index, &symbol); index++) {
		unsigned type = GELF_ST_TYPE(symbol.entry.st_info);

		if (!symbol.section || type == STT_SECTION || type == STT_FILE || type == STT_TLS)
			continue;
		const char *name = read_name(reader->source, reader->table.strings, symbol.entry.st_name);

		symbol.entry.st_value += reader->shift;
		if (name && *name && !starts_with(name, ".L"))
			add_symbol(reader, index, &symbol, name);
	}
}

/* prelink moves a library, but not the MiniDebugInfo inside it. */
static uint64_t shift_between(const struct elf_file *outer, const struct elf_file *inner)
{
	struct elf_section moved;
	struct elf_section linked;

	return outer != inner && elf_section_named(outer, ".text", &moved) && elf_section_named(inner, ".text", &linked)
		       ? moved.header.sh_addr - linked.header.sh_addr
		       : 0;
}

static void read_table(struct source *source, const struct elf_file *file, unsigned type, enum symbol_origin origin)
{
	struct table_reader reader = { .source = source,
				       .table = symbol_table_of_type(file, type),
				       .origin = origin,
				       .shift = shift_between(source->file, file) };

	if (reader.table.is_damaged)
		fall_short(source, "a damaged symbol table was left out");
	if (file != source->file || !file->section_count)
		for (uint32_t number = 1; number <= source->object->sections.count; number++) {
			const struct section *section = object_section(source->object, number);

			if (section->key == section->address)
				vector_push(&reader.by_address,
					    (struct interval){ section->key, section_end(section), number });
		}
	flatten_intervals(&reader.by_address);
	read_versions(&reader);
	read_entries(&reader);
	vector_free(&reader.by_address);
	vector_free(&reader.versions);
}

static void read_mini_debug_info(struct source *source)
{
	auto_text text bytes = { 0 };
	CLEANUP(elf_file_close) struct elf_file inner = ELF_FILE_CLOSED;
	struct elf_section section;

	if (!elf_section_named(source->file, ".gnu_debugdata", &section) || !elf_section_bytes(source->file, &section))
		return;
	if (inflate_xz(elf_section_bytes(source->file, &section), section.header.sh_size, &bytes) &&
	    elf_file_open_memory(bytes.items, bytes.count, &inner)) {
		read_table(source, &inner, SHT_SYMTAB, ORIGIN_MINIDEBUGINFO);
		return;
	}
	error_prefix("its MiniDebugInfo was left out");
	fall_short(source, error_message());
}

/* Where `.foo` gives the size of the code, `foo` has only its descriptor's. */
static void drop_descriptor_sizes(struct object *object)
{
	CLEANUP(record_set_deinit) struct record_set code_names = { 0 };

	vector_each (symbol, &object->symbols)
		if (symbol->size && object_section(object, symbol->section)->flags & SECTION_EXECUTABLE)
			record_set_add(&code_names, &symbol->name, sizeof(symbol->name));

	uint32_t count = record_set_count(&code_names);

	vector_each (symbol, &object->symbols)
		if (symbol->size == DESCRIPTOR_SIZE && equal(object_section(object, symbol->section)->name, ".opd") &&
		    record_set_add(&code_names, &symbol->name, sizeof(symbol->name)) <= count)
			symbol->size = 0;
}

void read_symbols(struct source *source)
{
	read_table(source, source->file, SHT_SYMTAB, ORIGIN_SYMTAB);
	read_table(source, source->file, SHT_DYNSYM, ORIGIN_DYNSYM);
	read_mini_debug_info(source);
	if (source->object->flags & OBJECT_HAS_DESCRIPTORS)
		drop_descriptor_sizes(source->object);
}
