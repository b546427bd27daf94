#include "query/locate/locate.h"

#include "query/output/miss.h"

#define RECENT_LOCATIONS 4093

/* Says which builds only a name ties to the crash. */
static void remark_unverified(struct resolution *resolution)
{
	resolution->answers.has_evidence = true; // NOLINT(clang-analyzer-core.NullDereference): both locators set it
	vector_each (answer, &resolution->answers.list) {
		const struct catalog_entry *entry = &answer->target->entry;
		const char *version = *entry->release ? entry->release : entry->version;

		if (answer->mismatch || answer->evidence || resolution->is_noise)
			continue;

		bool is_older = index_component_state(answer->target->index, CHUNK_CALL_SITES) == COMPONENT_PREDATED;

		resolution_remark(
			resolution, "%s%s%s (%.12s) is unverified: only its name says that it is the build that ran%s",
			entry->name, *version ? " " : "", version, entry->id,
			is_older ? "; `symdb add` it again, and its index can check return addresses and code" : "");
	}
}

static void leave_to_log(struct location *location)
{
	struct resolution *resolution = resolution_begin(location);

	resolution->is_return = location->role != ROLE_PC;
	answers_note(&resolution->answers, "the log gives this frame by its source line");
}

void resolve_line(struct boot *boot, const log_lines *window, struct log_line *line)
{
	vector_each (location, &line->locations) {
		if (!location->resolution && is_in_user_space(location))
			locate_user_crash(boot->resolver, window, line, location->crash);
		else if (location->kind == KERNEL_NAME)
			leave_to_log(location);
		else if (!location->resolution && !locate_in_kernel(boot, location, resolution_begin(location)))
			resolution_fail(location->resolution);
		remark_unverified(location->resolution);
	}
}

void resolve_dump_crash(struct symq_space *space, struct crash *crash)
{
	/* A stack that overflowed has the same few frames half a million times. */
	const struct location *recent[RECENT_LOCATIONS] = { 0 };

	vector_each (stack, &crash->stacks)
		vector_each (location, &stack->locations) {
			/* A vmcore that cannot be unwound has frames from its log. */
			if (location->resolution)
				continue;

			const struct location **twin = &recent[location->address % RECENT_LOCATIONS];

			if (*twin && (*twin)->address == location->address && (*twin)->role == location->role) {
				location->resolution = (*twin)->resolution;
				location->resolution->sharers++;
				continue;
			}
			*twin = location;

			struct resolution *resolution = resolution_begin(location);
			struct probe probe = { location->address, READING_RUNTIME, location->role == ROLE_RETURN };

			resolution->is_return = location->role != ROLE_PC;
			if (!answer_runtime(space, probe, &resolution->answers))
				resolution_fail(resolution);
			note_miss(space, &resolution->answers);
			remark_unverified(resolution);
		}
}
