/*
 * Errors. A function that can fail returns false (or NULL) and leaves one message for its thread.
 * Callers add what they know in front of it; only a program's top level prints it.
 */
#pragma once

#include <errno.h>

#include "common/util.h"

void error_set(int number, const char *format, ...) PRINTF_LIKE(2, 3) __attribute__((cold));
void error_prefix(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((cold));

/* The input is at fault. */
#define fail(...) (error_set(0, __VA_ARGS__), false)
/* A system call failed: errno's text is appended. */
#define fail_errno(...) (error_set(errno, __VA_ARGS__), false)
/* Puts "context: " before the current message. */
#define fail_within(...) (error_prefix(__VA_ARGS__), false)

const char *error_message(void);
/* The errno behind the current message, or 0 where the input was at fault. */
int error_number(void);
