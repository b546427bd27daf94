/* What an instruction does with pointers, in terms that all architectures share. Registers have DWARF's numbers. */
#pragma once

#include "common/arch.h"
#include "common/memory.h"

/* base + index * scale + displacement. Either register may be REGISTER_NONE. */
struct sum {
	uint8_t base, index;
	uint8_t index_bits; /* 32 if only the index's lower half counts, with its sign; else 64 */
	bool is_relative;   /* to the instruction, whose address the displacement now includes */
	uint64_t scale;     /* 0 if it is not known */
	uint64_t displacement;
};

enum step_kind {
	STEP_OTHER,
	STEP_LOAD,       /* of a whole word at `sum` into `results[0]`, and of the next into `results[1]` */
	STEP_SUM,        /* `results[0]` becomes `sum` */
	STEP_ADD_LOADED, /* the word at `sum` is added to `results[0]` */
	STEP_CALL,   /* of `target`, else of the word at `sum` if it has an access, else of the address in `sum.base` */
	STEP_JUMP,   /* likewise; a return has none of these */
	STEP_BRANCH, /* to `target`, on a condition */
};

struct step {
	uint64_t address;
	unsigned size;
	enum step_kind kind;
	struct sum sum;
	unsigned access_size; /* of the memory at `sum`; 0 if it has no access there */
	bool is_store;
	bool is_pair; /* it accesses as much again, right after that */
	uint8_t results[2];
	uint64_t written; /* a bit for each register that it may change */
	uint8_t advanced; /* one of those, to which it only adds `advance`; else REGISTER_NONE */
	uint64_t advance;
	uint64_t target;
	bool has_target;
};
typedef VECTOR(struct step) step_list;

static inline struct step empty_step(uint64_t address, unsigned size)
{
	return (struct step){ address, size, .sum = { REGISTER_NONE, REGISTER_NONE, 64 },
			      .results = { REGISTER_NONE, REGISTER_NONE }, .advanced = REGISTER_NONE };
}

/* Each appends the instructions up to the end, or to the first that it does not know. */
typedef void step_decoder(const uint8_t *bytes, size_t size, uint64_t address, step_list *steps);
step_decoder decode_x86_64_steps, decode_aarch64_steps;
