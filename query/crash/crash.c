#include "query/crash/crash.h"

void stack_deinit(struct stack *stack)
{
	location_list_free(&stack->locations);
	free(stack->name);
	free(stack->note);
	free(stack->waits_for.name);
}

void crash_deinit(struct crash *crash)
{
	vector_each (stack, &crash->stacks)
		stack_deinit(stack);
	vector_free(&crash->stacks);
	vector_free(&crash->registers);
	string_list_free(&crash->notes);
	vector_free(&crash->usage.processes);
	vector_free(&crash->usage.slab_caches);
	free(crash->title);
	free(crash->message);
	free(crash->taint);
	free(crash->command);
	*crash = (struct crash){ 0 };
}
