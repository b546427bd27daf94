#include "build-db/workers/time_limit.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>

#define BASE_SECONDS 60
#define BYTES_PER_SECOND (256U << 10) /* hundreds of times slower than any real file is read */
#define TICKS_PER_SECOND 4

static atomic_llong ticks_left;

/* The ticks that fall while a process is stopped reach it as one. */
static void count_tick(int number)
{
	if (atomic_fetch_sub(&ticks_left, 1) > 0)
		return;
	signal(number, SIG_DFL);
	raise(number);
}

void limit_time(unsigned seconds, uint64_t size)
{
	struct timeval tick = { .tv_usec = 1000000 / TICKS_PER_SECOND };

	ticks_left = (long long)(seconds ?: BASE_SECONDS + size / BYTES_PER_SECOND) * TICKS_PER_SECOND;
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = count_tick, .sa_flags = SA_RESTART }, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ tick, tick }, NULL);
}

void lift_time_limit(void)
{
	setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
}
