/* Finds Go's table in a program, and the two addresses that the table leaves to the runtime's module record. */
#include "build-db/elf/relocations.h"
#include "build-db/elf/symbol_table.h"
#include "build-db/go/go_lines.h"
#include "build-db/read/source.h"

/* Go makes about ten that hold data. Each pointer is looked up among them. */
#define MAX_GO_SECTIONS 64

/* The words of a module record, from Go 1.18. */
enum {
	MODULE_TABLE = 0,
	MODULE_NAMES = 1,
	MODULE_CODE_END = 21,
	MODULE_TEXT = 22,
	/* `gofunc` is word 38 in Go 1.18, 40 in 1.20 and 43 in 1.27. */
	MODULE_TREES_FIRST = 38,
	MODULE_TREES_LAST = 63
};

struct go_program {
	const struct elf_file *file;
	go_memory memory;
	string_list copies; /* by span; NULL until a relocation changes it */
};

static void go_program_deinit(struct go_program *program)
{
	vector_free(&program->memory);
	string_list_free(&program->copies);
}

static void store_pointer(struct go_program *program, uint64_t address, uint64_t value)
{
	unsigned size = elf_address_size(program->file);

	for (size_t i = 0; i < program->memory.count; i++) {
		struct go_span *span = &program->memory.items[i];
		size_t length = cursor_left(&span->bytes);
		char **copy = &program->copies.items[i];

		if (length < size || address - span->address > length - size)
			continue;
		*copy = *copy ?: memcpy(must_resize(NULL, length, 1), span->bytes.next, length);
		span->bytes = cursor_over(*copy, length, span->bytes.is_big_endian);
		store_integer((uint8_t *)*copy + (address - span->address), size, span->bytes.is_big_endian, value);
		return;
	}
}

/* A PIE may have its pointers only in relocations. Those without a symbol are the relative ones. */
static void load_data(struct go_program *program)
{
	const struct elf_file *file = program->file;
	struct relocation relocation;

	for (struct elf_section section = { 0 };
	     elf_next_section(file, &section) && program->memory.count < MAX_GO_SECTIONS;)
		if ((section.header.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC &&
		    section.header.sh_type == SHT_PROGBITS && elf_section_bytes(file, &section)) {
			vector_push(&program->memory,
				    (struct go_span){ section.header.sh_addr,
						      cursor_over(elf_section_bytes(file, &section),
								  section.header.sh_size, elf_is_big_endian(file)) });
			vector_push(&program->copies, NULL);
		}
	for (struct elf_section section = { 0 }; elf_next_section(file, &section);) {
		if (!(section.header.sh_flags & SHF_ALLOC))
			continue;

		struct relocations relocations = relocations_in(file, &section);

		while (next_relocation(&relocations, &relocation))
			if (relocation.has_addend && relocation.type && !relocation.symbol)
				store_pointer(program, relocation.offset, relocation.addend);
	}
}

static uint64_t word_of(const struct go_table *table, struct cursor record, uint64_t number)
{
	cursor_bytes(&record, number * table->pointer_size);
	return cursor_unsigned(&record, table->pointer_size);
}

/* The record starts with pointers to the table and to its names. Overrun if there is none. */
static struct cursor find_module_record(const struct go_table *table, uint64_t address)
{
	vector_each (span, table->memory)
		for (struct cursor rest = cursor_at(span->bytes, -span->address % table->pointer_size);
		     cursor_left(&rest); cursor_bytes(&rest, table->pointer_size))
			if (word_of(table, rest, MODULE_TABLE) == address &&
			    word_of(table, rest, MODULE_NAMES) == address + table->names_offset)
				return rest;
	return (struct cursor){ .has_overrun = true };
}

/* The record grows without a change of the table's version, so each of its words is tried against the functions. */
static void find_trees(struct go_table *table, struct cursor record)
{
	for (unsigned word = MODULE_TREES_FIRST; word <= MODULE_TREES_LAST; word++) {
		table->trees_start = word_of(table, record, word);
		if (go_trees_are_plausible(table))
			return;
	}
	table->trees_start = 0;
}

static bool find_bases(struct go_table *table, uint64_t address)
{
	struct cursor record = find_module_record(table, address);

	if (record.has_overrun)
		return table->text_start || fail("it does not say where its code starts");
	table->text_start = word_of(table, record, MODULE_TEXT);
	find_trees(table, record);
	return word_of(table, record, MODULE_CODE_END) == go_function_start(table, table->function_count) ||
	       fail("its code is in several parts, which an external linker has moved apart");
}

/* An external linker merges a PIE's table into `.data.rel.ro`. */
static bool find_table(const struct go_program *program, struct go_table *table, uint64_t *address)
{
	struct elf_section section;
	bool is_merged = !elf_section_named(program->file, ".gopclntab", &section) &&
			 !elf_section_named(program->file, ".data.rel.ro.gopclntab", &section);

	if (is_merged && !elf_section_named(program->file, ".data.rel.ro", &section))
		return false;
	*address = section.header.sh_addr;
	for (struct cursor rest = go_bytes_at(&program->memory, *address); !go_table_init(table, rest); *address += 4)
		if (!is_merged || !cursor_bytes(&rest, 4))
			return false;
	table->memory = &program->memory;
	return true;
}

static bool is_go_program(const struct source *source)
{
	struct elf_section section = { 0 };

	while (!is_relocatable(source) && elf_next_section(source->file, &section))
		if ((ends_with(section.name, ".gopclntab") || equal(section.name, ".go.buildinfo")) &&
		    elf_section_bytes(source->file, &section))
			return true;
	return false;
}

static bool read_table(struct source *source)
{
	CLEANUP(go_program_deinit) struct go_program program = { .file = source->file };
	struct go_table table;
	uint64_t address;

	load_data(&program);
	if (!find_table(&program, &table, &address))
		return fail("it is missing, or of a version that is not known");
	return (table.version < GO_1_18 || find_bases(&table, address)) &&
	       add_go_functions(&table, !symbol_table_of_type(source->file, SHT_SYMTAB).count, source->object);
}

void read_go_table(struct source *source)
{
	if (source->file->has_dwarf || !is_go_program(source) || read_table(source))
		return;
	error_prefix("its Go table could not be read");
	fall_short(source, error_message());
	source->object->strings[OBJECT_NOTE] = object_string(source->object, error_message());
}
