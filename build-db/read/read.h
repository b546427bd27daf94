/* From a file to the model of an object, with everything as the file has it. */
#pragma once

#include "build-db/model/object.h"
#include "common/elf_file.h"

struct symq_index;

enum elf_role {
	ELF_OBJECT,     /* a program, library, kernel or module, or its debug file */
	ELF_UNLINKED,   /* a `.o` file */
	ELF_FIRMWARE,   /* not code that Linux runs itself */
	ELF_SUPPLEMENT, /* a dwz or `.dwo` file */
	ELF_UNUSABLE,   /* a core dump */
};

enum elf_role classify_elf(const struct elf_file *file, const char *name);

struct read_request {
	const struct elf_file *file;
	const char *name;       /* as users know it, which for a package's member is not its path */
	const char *path;       /* NULL for a member */
	const char *dwz_folder; /* holds dwz files under their build IDs; may be NULL */
	unsigned threads;
	bool is_lean;       /* leave out types, variables and calls */
	bool is_boot_image; /* the file came out of one, and so must have a kernel's own tables */
};

/* What could not be read of a file that was otherwise usable. */
struct shortfall {
	const char *reason; /* in the object's pool; NULL if all was read */
	bool lacks_file;    /* a dwz or `.dwo` file is missing, and may come later */
	char dwz_id[MAX_ID_LENGTH + 1];
};

/* Each fills an object that has only its pool. Errors do not name the file. */
bool read_elf(const struct read_request *request, struct object *object, struct shortfall *shortfall);
/* A System.map or kallsyms copy. Without `release`, it is taken from the file's name if that has one. */
bool read_symbol_list(const char *path, const char *release, struct object *object);
/* Gives back what the index was made from, less all that normalize() derives. */
bool read_index(const struct symq_index *index, struct object *object);
/* The rows of one range map, as they were encoded. */
bool read_index_map(const struct symq_index *index, enum chunk_type type, map_rows *rows);
