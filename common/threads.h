#pragma once

#include <pthread.h>
#include <sched.h>

#include "common/memory.h"

/* That this process may run on. */
static inline unsigned core_count(void)
{
	cpu_set_t cores;

	return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}

/* Runs `work` on up to `count` threads, this one included. They share out the work among themselves. */
static inline void run_on_threads(size_t count, void *(*work)(void *context), void *context)
{
	auto_free pthread_t *threads = must_allocate(count, sizeof(*threads));
	size_t started = 0;

	while (started + 1 < count && pthread_create(&threads[started], NULL, work, context) == 0)
		started++;
	work(context);
	while (started)
		pthread_join(threads[--started], NULL);
}

/* Lets threads do one thing each in a fixed order. The turns are numbered from 0. */
struct turns {
	pthread_mutex_t lock;
	pthread_cond_t has_changed;
	size_t current;
};

#define FIRST_TURN                                                                                                     \
	{                                                                                                              \
		PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER                                                    \
	}

static inline void await_turn(struct turns *turns, size_t number)
{
	pthread_mutex_lock(&turns->lock);
	while (turns->current != number)
		pthread_cond_wait(&turns->has_changed, &turns->lock);
	pthread_mutex_unlock(&turns->lock);
}

static inline void end_turn(struct turns *turns)
{
	pthread_mutex_lock(&turns->lock);
	turns->current++;
	pthread_mutex_unlock(&turns->lock);
	pthread_cond_broadcast(&turns->has_changed);
}
