#include "query/decode/locate.h"

#include "query/output/miss.h"

#define RECENT_LOCATIONS 4093

void resolve_line(struct boot *boot, const log_lines *window, struct log_line *line)
{
	(void)window;
	vector_each (location, &line->locations) {
		if (location->resolution)
			continue;

		struct resolution *resolution = resolution_begin(location);

		if (!(is_in_user_space(location) ? locate_in_user_space(boot->resolver, location, resolution)
						 : locate_in_kernel(boot, location, resolution)))
			resolution_fail(resolution);
	}
}

void resolve_dump_crash(struct symq_space *space, struct crash *crash)
{
	/* A stack that overflowed has the same few frames half a million times. */
	const struct location *recent[RECENT_LOCATIONS] = { 0 };

	vector_each (stack, &crash->stacks)
		vector_each (location, &stack->locations) {
			const struct location **twin = &recent[location->address % RECENT_LOCATIONS];

			if (*twin && (*twin)->address == location->address && (*twin)->role == location->role &&
			    !location->resolution) {
				location->resolution = (*twin)->resolution;
				location->resolution->sharers++;
				continue;
			}
			*twin = location;

			struct resolution *resolution = resolution_begin(location);
			struct probe probe = { location->address, READING_RUNTIME, location->role == ROLE_RETURN };

			resolution->is_return = location->role != ROLE_PC;
			resolution->answers.has_evidence = true;
			if (!answer_runtime(space, probe, &resolution->answers))
				resolution_fail(resolution);
			note_miss(space, &resolution->answers);
		}
}
