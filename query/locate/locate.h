/* From the locations of a log or a dump to their resolutions. An error stays with the location that met it. */
#pragma once

#include "query/crash/crash.h"
#include "query/crash/resolution.h"
#include "query/trial/boot.h"

/*
 * Resolves the locations of one line of a window that boot_examine() has seen. In user space it resolves the rest of
 * their crash too, which is judged as a whole. The resolutions outlive the boot, but not the resolver.
 */
void resolve_line(struct boot *boot, const log_lines *window, struct log_line *line);
/* Resolves every location of a dump's crash. */
void resolve_dump_crash(struct symq_space *space, struct crash *crash);

/* The parts of resolve_line(). */

#define CUT_NOTE "the line was cut within its offset, or may have been: no call ends there"

/* False on an error. */
bool locate_in_kernel(struct boot *boot, const struct location *location, struct resolution *resolution);
/* Resolves the frames in user space of one crash, from this line of the window on. */
void locate_user_crash(struct resolver *resolver, const log_lines *window, struct log_line *line, uint64_t crash);
