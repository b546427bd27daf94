/* The parts of read_elf(). */
#pragma once

#include "build-db/arch/arch.h"
#include "build-db/read/read.h"
#include "common/error.h"

struct source {
	const struct read_request *request;
	const struct elf_file *file;
	const struct arch_rules *arch;
	struct object *object;
	struct shortfall *shortfall;
	uint32_t *section_numbers; /* the model's, by the file's index; 0 for a section that is not loaded */
	uint64_t name_bytes;       /* read so far; symbols can share a long name, or each take a tail of it */
};

static inline bool is_relocatable(const struct source *source)
{
	return source->file->header.e_type == ET_REL;
}

/* The model's section for one of the file's, or NULL. */
static inline struct section *loaded_section(const struct source *source, size_t index)
{
	if (index >= source->file->section_count || !source->section_numbers[index])
		return NULL;
	return object_section(source->object, source->section_numbers[index]);
}

static inline bool names_are_within_limit(const struct source *source)
{
	return is_within_expansion(source->file->size, source->name_bytes);
}

/* The first reason is the one that is kept. */
static inline void fall_short(struct source *source, const char *reason)
{
	if (!source->shortfall->reason)
		source->shortfall->reason = object_string(source->object, reason);
}

bool read_sections(struct source *source);
void read_identity(struct source *source);
/* NULL for a name that is damaged or too long, and for all once they add up to too much. */
const char *read_name(struct source *source, const Elf_Data *strings, uint64_t offset);
void read_symbols(struct source *source);
/* Takes the symbols from kallsyms, if the file is a kernel that has no others. */
void read_stripped_kernel(struct source *source);
void read_plt(struct source *source);
void read_facts(struct source *source);
void read_unwind_rules(struct source *source);
/* A failure costs only the lines: it becomes the object's note. */
void read_lines(struct source *source);
/* Likewise, for a Go program without DWARF. */
void read_go_table(struct source *source);
/* Reads `.BTF`, unless the DWARF has given types. A failure costs only the types. */
void read_btf_section(struct source *source);
