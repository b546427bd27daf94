/* The kernel's own forms of a location, `name+0xOFF/0xSIZE [module]` and a bare address, wherever a line has them. */
#pragma once

#include "query/crash/location.h"
#include "query/parse/lead.h"

/* A location whose strings are still in its line, with what the line has around it. */
struct kernel_place {
	struct location location;
	struct span text, name, module, build_id;
	const char *sources; /* its `file:line` words, innermost first; may be NULL */
	struct lead lead;    /* without the addresses and marks that belong to the location */
	const char *trail;
	bool is_bracketed; /* a bare address in the form `[<ADDRESS>]` */
};

/* Finds the first named place from `start` on. Its lead begins there. */
bool find_named_place(const char *start, struct kernel_place *place);
/* A bare address must end its line. */
bool find_bare_place(const char *line, const char *end, struct kernel_place *place);
/* `name (file:line file:line) module`, into which the kernel's decode_stacktrace.sh turns a place. */
bool find_decoded_place(const char *line, struct kernel_place *place);
/* Gives the location its own strings. */
struct location location_of_place(const struct kernel_place *place);

/* Whether only the log's prefix precedes a place. This is read from its end, because prefixes are of any form. */
bool is_only_prefix(struct lead lead);
