/* What libkdumpfile does not tell of a dump's file: its form, and whether all of it is there. */
#pragma once

#include "common/error.h"

enum container_form {
	FORM_NONE, /* not a vmcore */
	FORM_ELF,
	FORM_COMPRESSED, /* makedumpfile's own, which QEMU writes too */
	FORM_FLATTENED   /* either, as the stream of `makedumpfile -F` */
};

struct container {
	enum container_form form;
	uint64_t size;
	uint64_t block_size; /* of the compressed form */
	bool is_cut_short;
};

enum container_form container_form(int descriptor);
bool container_examine(int descriptor, struct container *container);
/* Replays a flattened dump into an unnamed file, and returns that; or -1. */
int container_unflatten(int descriptor, bool *is_cut_short);
