/*
 * An address space: which objects lay where in a process or a kernel. Loaders fill it, and one lookup reads it. This
 * folder is part of libsymq, so a function that returns false or NULL may also have run out of memory.
 */
#pragma once

#include "common/kallsyms.h"
#include "query/evidence/candidate.h"

/* Where one build, or one section of it, was at run time. */
struct placement {
	uint64_t start, last; /* runtime addresses, both included */
	struct target *target;
	uint32_t section; /* 0 for a whole linked object */
	uint64_t bias;    /* a runtime address, less its link address or its offset in the section */
};

enum image_kind {
	IMAGE_FILE,
	IMAGE_MEMORY, /* of a process, and from no file */
	IMAGE_KERNEL,
	IMAGE_MODULE
};

#define DELETED_FILE_ADVICE "the file was deleted or replaced while it ran, so add the old build, not what is there now"

struct image;
/* Finds an image's builds and places them. It runs when an address in the image is first looked up. */
typedef bool image_placer(struct symq_space *space, struct image *image, uint64_t address);
/* Reports what its loader knows for or against one build, whose index is open, and places that build. */
typedef bool build_placer(struct image *image, struct candidate *candidate);

/* One load of a file, a kernel or a module. It need not be indexed. */
struct image {
	enum image_kind kind;
	char *name;                /* a path, a kernel's release or a module's name; may be empty */
	char *build_id;            /* in hex; NULL if unknown */
	uint64_t bias;             /* of a file or a kernel, if `has_bias`; a listed module's base */
	uint64_t code_start, size; /* of a file's first run of executable mappings; a listed module has only a size */
	bool has_bias;
	bool is_deleted;                     /* the file was removed or replaced while it was mapped */
	void *context;                       /* the placer's own */
	image_placer *place;                 /* NULL once it has run */
	build_placer *place_build;           /* NULL if the image's frames do not have addresses */
	candidate_list candidates;           /* empty if nothing with its name or build ID is indexed */
	VECTOR(struct placement) placements; /* of the candidates that fit */
};

/* A later layer is asked only where the earlier ones have no answer. */
enum layer {
	LAYER_EXACT,
	LAYER_MODULE_LIST,
	LAYER_SLIDE,
	LAYER_COUNT
};

enum mapping_use {
	MAPPING_IS_IMAGE,
	MAPPING_MAY_BE_IMAGE, /* only the image's placements tell */
	MAPPING_NAMES_IMAGE,  /* for an address that no placement has */
};

/* A range of runtime addresses that belongs to an image. Mappings may overlap. */
struct mapping {
	uint64_t start, last; /* both included */
	struct image *image;
	uint64_t file_offset;
	bool is_executable;
	bool is_past_file; /* the part of .bss that the file does not back */
	enum mapping_use use;
	enum layer layer;
	uint64_t reach; /* the space's own: the highest `last` so far */
};

struct symq_space {
	struct scope *scope; /* where builds are looked for */
	const char *arch;    /* of all its images; NULL if unknown */
	VECTOR(struct image *) images;
	VECTOR(struct mapping) layers[LAYER_COUNT];
	bool is_sorted;
	struct mapping latest;     /* of a process, which the next may continue */
	struct image *kernel;      /* NULL unless a loader knows which kernel ran */
	struct scope kernel_scope; /* the builds of that kernel, and their modules */
	struct kallsyms kallsyms;  /* empty unless a copy was loaded */
};

/* The scope must outlive the space. */
struct symq_space *space_create(struct scope *scope);
void space_destroy(struct symq_space *space);

/* Filling. */

/*
 * The image is the space's, and does not move. `build_id` and `place_build` may be NULL. A file's path may end in the
 * kernel's ` (deleted)`.
 */
struct image *space_add_image(struct symq_space *space, enum image_kind kind, const char *name, const char *build_id,
			      build_placer *place_build);
bool space_add_mapping(struct symq_space *space, struct mapping mapping);
/* The usual placer: it finds the candidates, and gives each to `place_build`. */
image_placer place_candidates;
/* Removes the placements of the candidates that have been refuted. */
void image_unplace_refuted(struct image *image);
bool image_place_linked(struct image *image, struct target *build, uint64_t bias);
/* The build's index must be open. */
bool image_place_section(struct image *image, struct target *build, uint32_t section, uint64_t address);
/* Maps a kernel that has been placed or refused, and from then on looks for modules among its own. */
bool space_map_kernel(struct symq_space *space, struct image *kernel);
/* Whether the file's image was added with this path. */
bool image_has_path(const struct image *image, const char *path);
/* The first image of that kind and name, or NULL. */
struct image *space_image_named(const struct symq_space *space, enum image_kind kind, const char *name);
/* The image that a log means by this name and build ID, which may be NULL. A new one gets its candidates. */
struct image *space_image_of(struct symq_space *space, enum image_kind kind, const char *name, const char *build_id);
/* Runs the image's placer, if it has not run. */
bool space_place(struct symq_space *space, struct image *image, uint64_t address);

/* Looking up. */

static inline enum object_kind image_object_kind(const struct image *image)
{
	return image->kind == IMAGE_KERNEL ? KIND_KERNEL : image->kind == IMAGE_MODULE ? KIND_MODULE : KIND_BINARY;
}

/* Whether only other builds of it are indexed. */
static inline bool image_is_refused(const struct image *image)
{
	return image->candidates.count && !first_survivor(&image->candidates);
}

/* NULL if the build is none of the image's. */
struct candidate *image_candidate(const struct image *image, const struct target *build);

static inline unsigned image_evidence(const struct image *image, const struct target *build)
{
	const struct candidate *candidate = image_candidate(image, build);

	return candidate && !candidate->contradiction ? candidate->evidence : 0;
}

/* The first lookup does this, if nobody has. */
void space_sort(struct symq_space *space);

struct space_hit {
	const struct mapping *mapping;     /* NULL if nothing is known to lie there; valid until one is added */
	const struct placement *placement; /* NULL without a location */
	struct symq_location location;     /* in the placement's target, whose index is open */
	uint64_t key;                      /* of the location; set by space_find() */
	bool is_ambiguous;                 /* likewise */
};

typedef bool hit_visitor(void *context, const struct space_hit *hit);

/* Visits each location that an address has. Where it has none, `*owner` is the mapping that it lies in, or NULL. */
bool space_each_hit(struct symq_space *space, uint64_t address, hit_visitor *visit, void *context,
		    const struct mapping **owner);
/* The first of them. SYMQ_FOUND or SYMQ_GAP if it is the only one, else SYMQ_AMBIGUOUS, SYMQ_ABSENT or SYMQ_ERROR. */
enum symq_status space_find(struct symq_space *space, uint64_t address, struct space_hit *hit);
