#include "query/crash/resolution.h"
#include "query/decode/infer.h"

void infer_program_places(struct resolver *resolver, const log_lines *lines)
{
	(void)resolver;
	vector_each (line, lines)
		vector_each (frame, &line->locations)
			if (frame->kind == USER_ADDRESS || (frame->kind == USER_SYMBOL && !frame->module))
				answers_note(&resolution_begin(frame)->answers,
					     "the log does not say where this frame's file was loaded");
}
