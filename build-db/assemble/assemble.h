/* One object, from its files to the bytes of its index. */
#pragma once

#include "build-db/assemble/extent.h"
#include "build-db/read/read.h"
#include "build-db/walk/paths.h"
#include "common/text.h"

/* It may not be moved, since the object points at the pool. */
struct assembly {
	struct string_pool pool;
	struct object object;
	struct shortfall shortfall;
	char *debug_file;      /* the one that was found and read, or NULL */
	bool is_read_again;    /* the old index holds an earlier reading of this file, which the new one replaces */
	bool is_unchanged;     /* since that reading */
	bool guards_old_index; /* against a file that gives less */
	struct extent least;   /* what the result must keep of the old index */
	const char *loss;      /* what it does not, or NULL */
};

void assembly_init(struct assembly *assembly);
void assembly_deinit(struct assembly *assembly);
#define auto_assembly CLEANUP(assembly_deinit)

/*
 * Reads an ELF file and, if it has no DWARF, its debug file, unless `walk` (which may be NULL) will come to
 * that anyway. A debug file that does not fit is reported on stderr.
 */
bool assemble_elf(struct assembly *assembly, const struct read_request *request, const struct walk *walk);
/* Reads the kernel in a boot image. The request needs no file. Fails, with `is_other` set, if there is none. */
bool assemble_boot_image(struct assembly *assembly, const char *path, struct read_request request, bool *is_other);
/* Adds what an earlier index of the object knows. Fails for one that a newer symdb wrote, which must stay. */
bool assemble_index(struct assembly *assembly, const struct symq_index *index);
/* Of several files of the same content, the name that sorts first is the object's. */
void assemble_file_name(struct assembly *assembly, const char *path);
/* Fails, with `loss` set, if a file gives less than the old index had of it. */
bool finish_assembly(struct assembly *assembly, text *bytes);
