/* Indexes a kernel or a module that the database lacks from the dump's own memory, through the user's cache. */
#pragma once

#include "query/space/space.h"
#include "query/vmcore/vmcore.h"
#include "schema/snapshot.h"

/*
 * Each makes that build the image's one candidate, and places it. Where the dump lacks what that takes, the image is
 * left as it was, and the error says why.
 */
bool place_kernel_from_dump(struct vmcore *vmcore, struct image *image);
bool place_module_from_dump(struct vmcore *vmcore, struct image *image, const struct kernel_module *module);

/* The kernel as the dump has it, without placing it. NULL on failure. */
struct target *index_kernel_from_dump(const struct vmcore *vmcore, const struct image *image);

/* What the two share. */
void begin_snapshot(const struct vmcore *vmcore, uint64_t slide, const char *build_id, text *snapshot);
void put_part(text *snapshot, struct snapshot_part part, const void *bytes);
void put_text_part(text *snapshot, struct snapshot_part part, const char *string);
/* Like the service of that name, which may be missing. */
struct target *open_snapshot(const struct vmcore *vmcore, const char *name, uint64_t key, const text *snapshot);
/* Makes it the image's one candidate. */
void choose_snapshot(struct image *image, struct target *build);
