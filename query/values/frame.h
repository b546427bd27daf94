/* The variables of one physical frame of a resolved crash, and where each is. */
#pragma once

#include "query/crash/crash.h"
#include "query/crash/resolution.h"
#include "query/lib/cold/variables.h"

#define MAX_SCENE_INDEXES 32

/* What a crash's values are read from. */
struct scene {
	const struct crash *crash;
	struct machine machine;   /* without `read` for a log, and without an architecture if that is unknown */
	struct symq_space *space; /* may be NULL */
				  /* Of its frames, whose calls may name each other's functions. */
	const struct symq_index *indexes[MAX_SCENE_INDEXES];
	size_t index_count;
};

/* `memory` and `space` are a dump's, or NULL. */
struct scene scene_of(const struct crash *crash, const struct machine *memory, struct symq_space *space);

/* Whether the crash's registers are those of this frame of a log. */
bool has_logged_registers(const struct stack *stack, const struct location *location);
/* Sets each register that the crash names. The scene must have an architecture. */
void add_logged_registers(const struct scene *scene, struct symq_registers *registers);

struct value_frame {
	const struct scene *scene;
	const struct stack *stack;
	const struct location *location; /* in that stack */
	const struct answer *answer;
	uint64_t key; /* of the instruction that stopped, or within the call */
	struct symq_registers registers;
	uint64_t misleading_registers; /* a bit for each that is left out of those, though the frame has it */
	uint64_t cfa;                  /* 0 if unknown */
	struct function_record function;
	struct variables variables;
};

/*
 * Fills a zeroed or used frame. SYMQ_ABSENT where its values cannot be trusted or told: the frame is a guess, its build
 * or function is not certain, the index has no variables there, or a log has no registers for it.
 */
enum symq_status open_value_frame(const struct scene *scene, const struct stack *stack, const struct location *location,
				  struct value_frame *frame);
/* For what it has passed. Its variables are not listed, so it needs no deinit. */
bool open_calling_frame(const struct value_frame *callee, struct value_frame *caller);

static inline void value_frame_deinit(struct value_frame *frame)
{
	variables_deinit(&frame->variables);
}

/* Turns a key of the frame's object into an address at run time. */
enum absence runtime_address(const struct value_frame *frame, uint64_t *address);
/* For a frame from which the walk has made no step. 0 if its rule does not tell. */
uint64_t cfa_by_rule(const struct symq_index *index, uint64_t key, const struct architecture *architecture,
		     const struct symq_registers *registers);

/* Of one of the frame's variables. A piece in a register says which. */
void find_variable(const struct value_frame *frame, const struct variable *variable, struct place *place);
