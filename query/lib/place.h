/* Where a variable's bytes are, once its expression has been evaluated. */
#pragma once

#include "query/lib/machine.h"

#define MAX_PIECES 32

/* Why a value is not known. */
enum absence {
	PRESENT,
	OPTIMIZED_OUT,
	NOT_SAVED,         /* its register has been used again since, or the dump does not have it */
	NOT_IN_MEMORY,     /* the dump lacks the address, or there is only a log */
	NOT_YET_STORED,    /* the frame stopped in its prologue */
	IN_OTHER_REGISTER, /* a floating-point or vector one, which is not read */
	NOT_COMPUTED,      /* its expression is damaged, or needs what is not done here */
};

enum piece_kind {
	PIECE_ABSENT,
	PIECE_MEMORY,   /* `number` is its address */
	PIECE_REGISTER, /* `number` is what the register holds */
	PIECE_NUMBER,
	PIECE_BYTES,
};

struct piece {
	enum piece_kind kind;
	enum absence absence;
	unsigned register_number;
	uint64_t number;
	const uint8_t *bytes;
	uint64_t available;            /* how many bytes a register, a number or `bytes` has */
	uint64_t bit_size, bit_offset; /* how much of the variable it is, and from where in its source */
};

/* The pieces follow each other in the variable. One whose `bit_size` is 0 is all of it. */
struct place {
	unsigned count;
	struct piece pieces[MAX_PIECES];
};

static inline void place_set_absent(struct place *place, enum absence absence)
{
	place->count = 1;
	place->pieces[0] = (struct piece){ .absence = absence };
}

/* Some bytes of a variable of `whole_size` bytes. Without `machine->read`, nothing is in memory. */
enum absence read_place(const struct machine *machine, const struct place *place, uint64_t whole_size, uint64_t offset,
			size_t size, uint8_t *bytes);
