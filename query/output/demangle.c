#include "query/output/demangle.h"

#include <setjmp.h>
#include <signal.h>
#include <time.h>

#include "common/hash.h"
#include "common/memory.h"
#include "query/lib/symq.h"

/* A longer name can keep the demangler searching a parameter pack for ever, with no output. */
#define MAX_HARMLESS_LENGTH 100
#define MAX_NANOSECONDS 100000000
/* Demangling costs many lookups' time, and a batch of addresses meets the same names again and again. */
#define CACHE_SIZE (1U << 16)
#define MAX_CACHED_BYTES (64U << 20)

struct cached {
	char *name;
	const char *plain; /* in the same allocation; NULL if there is none */
};

static struct demangler {
	struct cached cache[CACHE_SIZE];
	size_t cached_bytes;
	char plain[SYMQ_MAX_DEMANGLED_LENGTH + 1];
} demanglers[DEMANGLER_COUNT];

static _Thread_local struct demangler *demangler = demanglers;
static _Thread_local sigjmp_buf too_costly;

void use_demangler(size_t number)
{
	demangler = &demanglers[number];
}

static void give_up(int signal_number)
{
	(void)signal_number;
	siglongjmp(too_costly, 1);
}

static size_t demangle_in_time(const char *name, char *plain, size_t size)
{
	/* Rust's demangler allocates, which nothing may do while the timer runs, and it limits itself. */
	if (strlen(name) <= MAX_HARMLESS_LENGTH || starts_with(name, "_R"))
		return symq_demangle(name, plain, size);

	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID,
				  .sigev_signo = SIGVTALRM,
				  ._sigev_un._tid = gettid() };
	volatile size_t length = 0;
	timer_t timer;

	sigaction(SIGVTALRM, &(struct sigaction){ .sa_handler = give_up, .sa_flags = SA_NODEFER }, NULL);
	if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0)
		return 0;
	if (!sigsetjmp(too_costly, 0)) {
		timer_settime(timer, 0, &(struct itimerspec){ .it_value.tv_nsec = MAX_NANOSECONDS }, NULL);
		length = symq_demangle(name, plain, size);
	}
	timer_delete(timer);
	return length;
}

static size_t fill(struct cached *cached, const char *name)
{
	char *plain = demangler->plain;
	size_t name_size = strlen(name) + 1;
	size_t length = demangle_in_time(name, plain, sizeof(demangler->plain));

	cached->name = memcpy(must_resize(cached->name, name_size + length + 1, 1), name, name_size);
	cached->plain = length ? memcpy(cached->name + name_size, plain, length + 1) : NULL;
	return name_size + length;
}

const char *demangle(const char *name)
{
	if (name[0] != '_' || (name[1] != 'Z' && name[1] != 'R' && !starts_with(name, "_GLOBAL_")))
		return NULL;

	struct cached *cached = &demangler->cache[hash_string(name) % CACHE_SIZE];

	if (cached->name && equal(cached->name, name))
		return cached->plain;
	if (demangler->cached_bytes > MAX_CACHED_BYTES) {
		array_each (old, demangler->cache) {
			free(old->name);
			old->name = NULL;
		}
		demangler->cached_bytes = 0;
	}
	demangler->cached_bytes += fill(cached, name);
	return cached->plain;
}
