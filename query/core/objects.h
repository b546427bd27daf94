/* The programs and libraries of a core's process, as images of an address space. */
#pragma once

#include "common/bounds.h"
#include "query/core/notes.h"
#include "query/space/space.h"

/* An entry of NT_FILE. */
struct mapped_file {
	uint64_t start, end, offset;
	const char *path;
	bool is_taken; /* by a load */
};
typedef VECTOR(struct mapped_file) mapped_files;

/* One load of an object, as far as the core tells. */
struct load {
	const struct core_file *file;
	uint64_t start, end;
	const struct mapped_file *first, *last; /* in NT_FILE; NULL if the load is not from there */
	uint64_t dynamic;                       /* where the link map says its dynamic section is, or 0 */
	segment_list segments;                  /* its PT_LOADs; empty if the core lacks its ELF header */
	uint64_t bias;                          /* known if it has segments */
	char build_id[MAX_ID_LENGTH + 1];
	bool has_notes; /* the core holds all its notes, so an empty `build_id` means that it has none */
	char *problem;  /* why it could not be placed; may be NULL */
};

struct objects {
	const struct core_file *file;
	const struct process *process;
	struct symq_space *space;
	mapped_files files; /* by address */
	VECTOR(struct load *) loads;
	const char *problem; /* why some are missing; may be NULL */
};

/* The caller has set the first three members. The objects must outlive the space's lookups. */
bool place_objects(struct objects *objects);
void objects_deinit(struct objects *objects);

/* load.c. Reads the ELF header at `start`, if the core has one. Without it, `end` is left to the caller. */
struct load read_load(const struct core_file *file, uint64_t start);
/* Takes the load's segments over. */
bool add_load(struct objects *objects, struct load *load, const char *path, image_placer *place);

/* The three ways in which a core lists loads: mapped_files.c, link_map.c and vdso.c. */
bool add_mapped_files(struct objects *objects);
bool add_link_map(struct objects *objects);
bool add_vdso(struct objects *objects);

/* mapped_files.c. Whether NT_FILE allows that a segment of the load's file lay at this bias. */
bool is_mapped_as(const struct load *load, const struct program_header *segment, uint64_t bias);
