/* The expressions of --print: C's, without its arithmetic. They are evaluated as they are read. */
#pragma once

#include "query/print/operand.h"

/* `*place` is the offset of the part that the error is about, or else of the step that led to the result. */
bool read_expression(struct evaluation *evaluation, const char *expression, struct operand *result, size_t *place);
