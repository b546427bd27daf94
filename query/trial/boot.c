#include "query/trial/boot.h"

#include "common/arch.h"

void boot_reset(struct boot *boot)
{
	space_destroy(boot->space);
	free(boot->message);
	*boot = (struct boot){ boot->resolver, boot->known };
}

static void learn_field(struct boot *boot, char *known, const char *stated)
{
	if (*known || !*stated)
		return;
	memcpy(known, stated, MAX_WORD);
	boot->is_final = false;
}

void boot_learn_identity(struct boot *boot, const struct identity *stated)
{
	learn_field(boot, boot->identity.release, stated->release);
	learn_field(boot, boot->identity.build_number, stated->build_number);
	learn_field(boot, boot->identity.version, stated->version);
	learn_field(boot, boot->identity.build_id, stated->build_id);
}

void boot_learn_slide(struct boot *boot, const struct location *frame, const struct answers *answers)
{
	const struct answer *answer = answers->list.items;

	if (boot->slide_source == SLIDE_STATED || !frame->has_address || frame->module || answers->list.count != 1 ||
	    answer->mismatch || answer->location.flags & SYMQ_NO_ADDRESS)
		return;

	uint64_t slide = frame->address - (answer->location.address + answer->is_return);

	/* Some traces have hashed pointers in the place of addresses. */
	if (slide % SMALLEST_PAGE)
		return;
	boot->slide = slide;
	boot->slide_source = SLIDE_SEEN;
}

bool boot_load(struct boot *boot, const candidate_list *kernels)
{
	struct resolver *resolver = boot->resolver;
	const char *release = resolver->scope.release ?: boot->identity.release;
	bool is_chosen = first_survivor(kernels);
	struct symq_space *space = space_create(&resolver->scope);

	/* Modules may be indexed without their vmlinux. Without a release, their own sizes are all to go by. */
	if (!space || !(space->kernel = space_add_image(space, IMAGE_KERNEL, boot->identity.release, NULL, NULL)) ||
	    !scope_init_kernels(&space->kernel_scope, &resolver->targets, is_chosen || !*release ? NULL : release))
		out_of_memory();
	space->kernel_scope.is_everything = !is_chosen && !*release;
	vector_each (kernel, kernels) {
		vector_push(&space->kernel->candidates, *kernel);
		vector_push(&space->kernel_scope.chosen, kernel->build);
	}
	space_destroy(boot->space);
	boot->space = space;
	/* With a kallsyms copy, this space serves only if the copies are of another boot. */
	return resolver->options.kallsyms || space_load_modules(space, &resolver->modules);
}

struct image *image_of_frame(struct boot *boot, const struct location *frame)
{
	if (!frame->module)
		return boot->space->kernel;

	/* A dump has each module's build ID, though its log may not. */
	const struct image *loaded = boot->known ? space_image_named(boot->known, IMAGE_MODULE, frame->module) : NULL;

	return space_image_of(boot->space, IMAGE_MODULE, frame->module,
			      frame->build_id
				      ?: loaded ? loaded->build_id
						: NULL);
}

bool is_arm_boot(const struct boot *boot)
{
	return boot_kernel(boot) && equal(boot_kernel(boot)->entry.arch, architectures[ARCH_ARM].name);
}

bool is_kallsyms_of_other_boot(const struct boot *boot)
{
	return boot->resolver->options.kallsyms && boot->slide_source != SLIDE_UNKNOWN &&
	       boot->slide != boot->known->kernel->bias;
}

bool boot_slide(const struct boot *boot, uint64_t *slide)
{
	const struct resolver_options *options = &boot->resolver->options;

	*slide = boot->slide_source == SLIDE_UNKNOWN ? options->slide : boot->slide;
	return boot->slide_source != SLIDE_UNKNOWN || options->has_slide || is_arm_boot(boot);
}

struct symq_space *boot_space(struct boot *boot)
{
	struct image *kernel = boot->space->kernel;
	uint64_t slide;

	if (boot->known && boot->known->kernel && !is_kallsyms_of_other_boot(boot))
		return boot->known;
	/* A later frame may show another slide. */
	if (!boot_slide(boot, &slide) || (kernel->has_bias && kernel->bias == slide))
		return boot->space;
	kernel->placements.count = boot->space->layers[LAYER_EXACT].count = 0;
	vector_each (candidate, &kernel->candidates)
		if (!candidate->contradiction && !image_place_linked(kernel, candidate->build, slide))
			return NULL;
	return space_map_kernel(boot->space, kernel) ? boot->space : NULL;
}
