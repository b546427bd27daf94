/* Colours for a terminal. */
#pragma once

#include "query/output/output.h"

#define BOLD "\033[1m"
#define DIM "\033[2m"
#define RED "\033[1;31m"
#define GREEN "\033[32m"
#define YELLOW "\033[33m"
#define PLAIN "\033[0m"

static ALWAYS_INLINE void set_colour(struct output *output, const char *colour)
{
	if (output->colour)
		put(&output->buffer, colour);
}

static ALWAYS_INLINE void put_coloured(struct output *output, const char *colour, const char *string)
{
	set_colour(output, colour);
	put(&output->buffer, string);
	set_colour(output, PLAIN);
}
