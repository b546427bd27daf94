/* The loader for a log: an address space from the kernel and the slide that a boot has shown. */
#include "common/arch.h"
#include "query/trial/boot.h"

bool is_arm_boot(const struct boot *boot)
{
	return boot->scope.chosen.count && equal((*boot->scope.chosen.items)->entry.arch, architectures[ARCH_ARM].name);
}

bool has_foreign_copies(const struct boot *boot)
{
	return boot->resolver->options.kallsyms && boot->slide_source != SLIDE_UNKNOWN &&
	       boot->slide != resolver_kernel(boot->resolver)->bias;
}

bool boot_slide(const struct boot *boot, uint64_t *slide)
{
	const struct resolver_options *options = &boot->resolver->options;

	*slide = boot->slide_source == SLIDE_UNKNOWN ? options->slide : boot->slide;
	return boot->slide_source != SLIDE_UNKNOWN || options->has_slide || is_arm_boot(boot);
}

void boot_forget_space(struct boot *boot)
{
	space_destroy(boot->space);
	boot->space = NULL;
}

static bool load_boot(struct boot *boot, struct symq_space *space)
{
	auto_targets target_list kernels = { 0 };
	uint64_t slide;

	if (!has_foreign_copies(boot) && !space_load_modules(space, &boot->resolver->modules))
		return false;
	if (!boot_slide(boot, &slide))
		return true;
	vector_each (kernel, &boot->scope.chosen)
		if (!is_wrong_build(boot, *kernel))
			vector_push(&kernels, *kernel);

	struct image *kernel = space_add_image(space, IMAGE_KERNEL, boot->identity.release, NULL, NULL);

	return kernel && space_place_kernel(space, kernel, &kernels, slide);
}

struct symq_space *boot_space(struct boot *boot)
{
	uint64_t slide;

	if (resolver_kernel(boot->resolver) && !has_foreign_copies(boot))
		return boot->resolver->space;
	/* A later frame may have shown the slide. */
	if (boot->space && boot_slide(boot, &slide) && (!boot->space->kernel || boot->space->kernel->bias != slide))
		boot_forget_space(boot);
	if (!boot->space && (boot->space = space_create(&boot->scope)) && !load_boot(boot, boot->space))
		boot_forget_space(boot);
	return boot->space;
}
