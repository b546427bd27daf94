/* Cores, vmcores and logs among a command's arguments, each of which stands for the objects that it needs. */
#pragma once

#include "build-db/commands/commands.h"

/* symdb add: runs add_files() with each crash replaced by its files, and then says what is still missing. */
int add_with_crashes(const struct invocation *invocation);
/* Selects what each argument means. A kernel brings all its modules, and a vmcore only those that it had loaded. */
bool select_for_export(const struct invocation *invocation, struct store *store, struct tally *tally);
