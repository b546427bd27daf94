/* The answers to one location of a kernel's log. */
#include "query/decode/boot.h"
#include "query/output/details.h"

/* Where a WARN is a call rather than a trap, and where the kernel is never moved. */
#define ARCH_WITH_WARN_CALL "arm"
#define ARCH_WITHOUT_KASLR "arm"
#define LOWEST_POINTER 4096

static const struct target *first_kernel(const struct boot *boot)
{
	const target_list *chosen = &boot->scope.chosen;

	return chosen->count && (*chosen->items)->entry.kind == KIND_KERNEL ? *chosen->items : NULL;
}

static bool is_arch(const struct boot *boot, const char *arch)
{
	return first_kernel(boot) && equal(first_kernel(boot)->entry.arch, arch);
}

static bool slide_of(const struct resolver *resolver, const struct boot *boot, uint64_t *slide)
{
	*slide = boot->has_slide ? boot->slide : resolver->space.slide;
	return boot->has_slide || resolver->space.has_slide || is_arch(boot, ARCH_WITHOUT_KASLR);
}

/* Of two functions with one name and size, the frame's address says which. */
static void narrow_by_address(const struct boot *boot, const struct location *location, struct answers *answers)
{
	size_t kept = 0;

	if (!boot->has_slide || !location->has_address || location->module)
		return;
	vector_each (answer, &answers->list)
		if (shown_address(answer) + boot->slide == location->address)
			answers->list.items[kept++] = *answer;
	answers->list.count = kept ?: answers->list.count;
}

static void condemn(const struct boot *boot, struct answers *answers)
{
	vector_each (answer, &answers->list)
		if (boot->verdict == BUILD_WRONG || is_wrong_module(boot, answer->target))
			*answer = (struct answer){ .target = answer->target,
						   .location.status = SYMQ_ABSENT,
						   .mismatch = "the log is from another build" };
	drop_needless_mismatches(answers);
}

static bool locate_symbol(struct boot *boot, const struct location *location, struct remarks *remarks,
			  struct located *located)
{
	struct answers *answers = &located->answers;
	const char *object = location->module ?: "vmlinux";

	if (boot->verdict == BUILD_MISSING && !location->module) {
		answers_note(answers, "the log's kernel is not indexed");
		return true;
	}
	if (!answer_kernel_symbol(&boot->scope, location, located->is_return, answers))
		return false;

	const target_list *builds = scope_module(&boot->scope, object);

	if (!builds)
		return false;
	if (!answers->list.count)
		vector_each (build, builds)
			if (!location->module || !is_names_only(*build))
				answers_add_mismatch(answers, *build, "this build has no such symbol");
	condemn(boot, answers);
	narrow_by_address(boot, location, answers);
	if (!answers->list.count) {
		answers_note(answers, "module %s is not indexed", object);
		if (boot->verdict == BUILD_CHOSEN)
			remark_once(remarks,
				    "module %s is not indexed for this kernel; `symdb add` its .ko or debug package",
				    object);
	} else if (answers->list.items->mismatch && boot->verdict != BUILD_WRONG) {
		remark_once(remarks,
			    "mismatch: frames in %s do not fit the indexed build; if the log is intact, `symdb add` "
			    "the build that ran",
			    object);
	}
	return true;
}

static bool locate_address(struct resolver *resolver, struct boot *boot, struct probe probe, struct answers *answers)
{
	uint64_t slide;

	if (boot->verdict != BUILD_CHOSEN)
		return true;
	if (resolver->space.modules && !resolver->space.kallsyms &&
	    !answer_by_module_list(&resolver->modules, &boot->scope, probe, answers))
		return false;
	if (answers->list.count || answers->note)
		return true;
	/* A copy from another boot of the same kernel would place everything wrongly. */
	if (resolver->space.kallsyms && (!boot->has_slide || boot->slide == resolver->boot.kernels.items->base))
		return answer_by_kallsyms(&resolver->boot, probe, answers);
	if (!slide_of(resolver, boot, &slide)) {
		answers_note(answers, "the log does not say where the kernel was loaded; give --slide or --kallsyms");
		return true;
	}
	probe.number -= slide;
	vector_each (kernel, &boot->scope.chosen)
		if (!answer_link_address(&resolver->targets, *kernel, probe, answers))
			return false;
	return true;
}

static bool is_in_code(const struct answers *answers)
{
	struct section_info section;

	vector_each (answer, &answers->list)
		if (!answer->mismatch &&
		    index_section(answer->target->index, answer->location.internal[AT_SECTION], &section) &&
		    section.flags & SECTION_EXECUTABLE)
			return true;
	return false;
}

/* Only a kernel that lies in the upper half says that the lower half is the user's: s390x's does not. */
static bool is_user_address(const struct boot *boot, uint64_t address)
{
	const struct target *kernel = first_kernel(boot);
	unsigned top_bit = !kernel || kernel->entry.flags & OBJECT_IS_64_BIT ? 63 : 31;

	return address < LOWEST_POINTER || (!(address >> top_bit) && (!kernel || kernel->entry.high >> top_bit));
}

bool locate(struct resolver *resolver, struct boot *boot, const struct location *location, struct remarks *remarks,
	    struct located *located)
{
	struct answers *answers = &located->answers;

	located->is_return =
		location->role == ROLE_RETURN || (location->role == ROLE_WARNING && is_arch(boot, ARCH_WITH_WARN_CALL));
	located->is_noise = false;
	if (boot->verdict == BUILD_UNREADABLE && location->kind <= KERNEL_ADDRESS)
		return fail("%s", boot->trouble);
	if (location->kind == KERNEL_SYMBOL)
		return locate_symbol(boot, location, remarks, located);
	if (location->kind != KERNEL_ADDRESS && location->kind != KERNEL_REGISTER) {
		if (!locate_in_user_space(resolver, location, answers))
			return false;
		if (answers->note && !location->is_outside)
			remark_once(remarks, "%s", answers->note);
		return true;
	}
	located->is_noise = is_user_address(boot, location->address);
	if (!located->is_noise &&
	    !locate_address(resolver, boot, (struct probe){ location->address, READING_RUNTIME, located->is_return },
			    answers))
		return false;
	if (location->kind == KERNEL_REGISTER)
		located->is_noise = !any_found(answers);
	else if (location->is_unreliable && !is_in_code(answers))
		located->is_noise = true;
	else if (!answers->list.count)
		answers_note(answers, "%s",
			     boot->verdict == BUILD_CHOSEN
				     ? "not in vmlinux; --kallsyms or --modules would place a module"
				     : "the log's kernel is not known");
	return true;
}
