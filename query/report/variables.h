/* The variables and registers of a report's frames. They are read only as they are printed. */
#pragma once

#include "query/output/output.h"
#include "query/values/frame.h"

struct variable_printer {
	struct output *output;
	const struct scene *scene;
	struct value_frame frame;
	bool has_variables; /* at the present location */
	uint64_t cost;      /* of all contents so far */
	bool is_intact;
};

static inline void variable_printer_deinit(struct variable_printer *printer)
{
	value_frame_deinit(&printer->frame);
}

/* Before the frames of each location. */
void turn_to_location(struct variable_printer *printer, const struct stack *stack, const struct location *location);
/* Each is for one of the location's `count` frames, from 0 for the innermost. Text is whole lines. */
void put_text_variables(struct variable_printer *printer, size_t number, size_t count, size_t margin);
void put_json_variables(void *printer, size_t number, size_t count);

/* These print only in a full report. */
void put_text_registers(struct variable_printer *printer, const struct stack *stack, const struct location *location,
			size_t margin);
void put_json_registers(struct variable_printer *printer, const struct stack *stack, const struct location *location);

/* NULL unless the build has lines without variables, which adding it again would mend. */
const char *why_no_variables(const struct target *build);
