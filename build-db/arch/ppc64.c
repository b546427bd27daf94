/* The linker names its own call stubs, so there is no PLT to decode. */
#include "build-db/arch/arch.h"

static const struct relocation_rule relocations[] = {
	{ R_PPC64_ADDR32, RELOCATE_SET, 32 },     { R_PPC64_ADDR64, RELOCATE_SET, 64 },
	{ R_PPC64_UADDR32, RELOCATE_SET, 32 },    { R_PPC64_UADDR64, RELOCATE_SET, 64 },
	{ R_PPC64_REL32, RELOCATE_RELATIVE, 32 }, { R_PPC64_REL64, RELOCATE_RELATIVE, 64 },
	{ R_PPC64_NONE, RELOCATE_NOTHING, 0 },    { R_PPC64_DTPREL64, RELOCATE_NOTHING, 0 },
	{ R_PPC64_TOC, RELOCATE_NOTHING, 0 },     { 0 },
};

static const char *const growing_sections[] = { ".stubs", NULL };

const struct arch_rules arch_ppc64 = {
	.architecture = &architectures[ARCH_PPC64],
	.calls = &ppc64_calls,
	.relocations = relocations,
	.has_descriptors = true,
	.page_shift = 16,
	.keeps_init_text = true,
	.growing_sections = growing_sections,
};

const struct arch_rules arch_ppc64le = {
	.architecture = &architectures[ARCH_PPC64LE],
	.calls = &ppc64_calls,
	.relocations = relocations,
	.page_shift = 16,
	.keeps_init_text = true,
	.growing_sections = growing_sections,
	.kernel_symbol = "opal_event_request",
};
