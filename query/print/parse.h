/* The expressions of --print: C's, without its arithmetic. They are evaluated as they are read. */
#pragma once

#include "query/print/operand.h"

/* After a failure, `*place` is the offset of the part that the error is about. */
bool read_expression(struct evaluation *evaluation, const char *expression, struct operand *result, size_t *place);
