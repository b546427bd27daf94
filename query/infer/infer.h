/*
 * Debuggers and profilers leave out what places a frame. Code is loaded at whole pages, so an address's low bits, its
 * function's name and the crash's other frames often supply it. A location is rewritten into a kind that needs
 * nothing more, and is then judged like any other.
 */
#pragma once

#include "query/trial/boot.h"
#include "query/trial/user_trial.h"

/* A whole database is searched for a name only if it has at most this many programs and libraries. */
#define MAX_SEARCHED_PROGRAMS 2048

/* For frames of programs that have only a runtime address. */
void infer_program_places(struct user_trial *trial);
/* For a kernel's frames that have no offset, or that may have lost their module. */
void infer_kernel_places(struct boot *boot, const log_lines *lines);

/* Answers each frame that may have lost its module, or gives it that. `kernel` may be NULL. False on an error. */
bool find_owners(struct resolver *resolver, struct target *kernel, const frame_list *frames);
/* Appends the programs and libraries to try for a frame that names no file. False on an error. */
bool list_searchable_programs(struct scope *scope, target_list *programs);
