/* Finds a vmcore's kernel by its VMCOREINFO, and puts it into the dump's address space. */
#include "query/lib/cold/blocks.h"
#include "query/lib/lookup.h"
#include "query/space/space.h"
#include "query/vmcore/snapshot.h"
#include "query/vmcore/vmcoreinfo.h"

#define MAX_NOTES_SIZE 1024
#define MAX_BANNER_LENGTH 1024

/* Every kernel states where its code starts. Not every one that has moved states its offset. */
static struct kernel kernel_of_build(const struct dump_file *file, const struct symq_index *index)
{
	struct kernel kernel = {
		.memory = &file->memory, .architecture = file->architecture, .index = index, .types = index
	};
	uint64_t linked;
	uint64_t running;

	if (kernel_symbol(&kernel, "_stext", &linked) &&
	    vmcoreinfo_number(file->vmcoreinfo, "SYMBOL", "_stext", &running))
		kernel.slide = running - linked;
	else
		kernel.slide = vmcoreinfo_hex(file->vmcoreinfo, "KERNELOFFSET");
	return kernel;
}

/* Before Linux 5.14 the build ID is only in the kernel's notes. It is sought where this build would have them. */
static bool has_its_build_id(const struct kernel *kernel, const struct section_info *notes)
{
	uint8_t bytes[MAX_NOTES_SIZE];
	char hex[2 * MAX_NOTES_SIZE + 1];
	size_t size = min_u64(notes->size, sizeof(bytes));

	if (!memory_read(kernel->memory, notes->address + kernel->slide, bytes, size))
		return false;
	bytes_to_hex(bytes, size, hex);
	return strstr(hex, index_text(kernel->index, OBJECT_ID));
}

static bool has_its_banner(const struct kernel *kernel)
{
	const char *known = index_text(kernel->index, OBJECT_BANNER);
	auto_free char *expected =
		*known ? must_copy(known) : must_format("Linux version %s ", index_text(kernel->index, OBJECT_RELEASE));
	char banner[MAX_BANNER_LENGTH + 1];
	uint64_t address;

	return kernel_symbol(kernel, "linux_banner", &address) &&
	       memory_string(kernel->memory, address, banner, sizeof(banner)) && starts_with(banner, expected);
}

/* What the dump's memory shows for a build that was found by its release; 0 if nothing does. */
static unsigned evidence_for(const struct kernel *kernel)
{
	struct section_info notes;
	uint32_t number = 0;

	if (index_flags(kernel->index) & OBJECT_HAS_BUILD_ID &&
	    next_section_named(kernel->index, ".notes", &number, &notes) == SYMQ_FOUND)
		return has_its_build_id(kernel, &notes) ? EVIDENCE_BUILD_ID : 0;
	return has_its_banner(kernel) ? EVIDENCE_VERSION : 0;
}

static bool place_kernel(struct image *image, struct candidate *candidate)
{
	struct kernel kernel = kernel_of_build(image->context, candidate->build->index);

	candidate->evidence |= image->build_id ? 0 : evidence_for(&kernel);
	if (!candidate->evidence)
		refute(candidate, "the dump's memory does not hold this build");
	return image_place_linked(image, candidate->build, kernel.slide);
}

/* `obstacle` is why the kernel could not be read from the dump. */
static char *what_to_index(const struct kernel *kernel, const struct image *image, const char *obstacle)
{
	auto_free char *build = image->build_id ? must_format("%s (build ID %s)", image->name, image->build_id)
						: must_copy(image->name);

	if (!kernel->index)
		return must_format("the dump's kernel, %s, is not indexed%s, and cannot be read from the dump (%s); "
				   "add its debug package or its vmlinux with "
				   "`symdb add`",
				   build, image->candidates.count ? ", though another build is" : "", obstacle);
	if (kernel_has(kernel, "task_struct.pid"))
		return NULL;
	return must_format("kernel %s has no layouts of its structures, which tasks and modules need: it %s", build,
			   cold_chunk_advice(kernel->index, CHUNK_TYPES)
				   ?: "has no type `task_struct`, or its index is damaged");
}

/* An index without types, as `--lean` makes, must not give less than no index does. */
static void borrow_types(struct vmcore *vmcore, const struct image *image)
{
	struct target *copy =
		kernel_has(&vmcore->kernel, "task_struct.pid") ? NULL : index_kernel_from_dump(vmcore, image);

	if (copy) {
		vmcore->kernel.types = copy->index;
		vmcore->fields = (struct field_cache){ 0 };
	}
}

bool place_kernel_and_modules(struct vmcore *vmcore)
{
	auto_free char *release = copy_span(vmcoreinfo_value(vmcore->file.vmcoreinfo, "OSRELEASE"));
	auto_free char *build_id = copy_span(vmcoreinfo_value(vmcore->file.vmcoreinfo, "BUILD-ID"));
	struct symq_space *space = vmcore->dump.space = space_create(&vmcore->resolver->scope);
	/* A kernel states zeros if its build ID is not of 20 bytes. */
	bool has_id = build_id && is_hex_word(build_id) && build_id[strspn(build_id, "0")];
	struct image *image =
		space ? space_add_image(space, IMAGE_KERNEL, or_empty(release), has_id ? build_id : NULL, place_kernel)
		      : NULL;

	if (!image)
		return false;
	space->arch = vmcore->file.architecture->name;
	image->context = &vmcore->file;
	if (!space_place(space, image, 0))
		return false;

	bool is_indexed = image->placements.count && !is_names_only(image->placements.items->target);
	auto_free char *obstacle =
		is_indexed || place_kernel_from_dump(vmcore, image) ? NULL : must_copy(error_message());
	const struct symq_index *index = image->placements.count ? image->placements.items->target->index : NULL;

	vmcore->kernel = kernel_of_build(&vmcore->file, index);
	image->bias = vmcore->kernel.slide;
	vmcore->kernel.fields = index ? &vmcore->fields : NULL;
	if (is_indexed)
		borrow_types(vmcore, image);
	if (!space_map_kernel(space, image))
		return false;
	vmcore->advice = what_to_index(&vmcore->kernel, image, obstacle);
	if (!vmcore->advice)
		return place_modules(vmcore);
	vector_push(&vmcore->dump.notes, must_copy(vmcore->advice));
	return true;
}
