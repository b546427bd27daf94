#include "query/output/demangle.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>

#include "common/hash.h"
#include "common/memory.h"
#include "query/lib/symq.h"

/* A longer name can keep the demangler searching a parameter pack for ever, with no output. */
#define MAX_HARMLESS_LENGTH 100
#define MAX_MICROSECONDS 100000
/* Demangling costs many lookups' time, and a batch of addresses meets the same names again and again. */
#define CACHE_SIZE (1U << 16)
#define MAX_CACHED_BYTES (64U << 20)

struct cached {
	char *name;
	const char *plain; /* in the same allocation; NULL if there is none */
};

static sigjmp_buf too_costly;

static void give_up(int signal_number)
{
	(void)signal_number;
	siglongjmp(too_costly, 1);
}

static void limit_cpu_time(const char *name, suseconds_t microseconds)
{
	if (strlen(name) <= MAX_HARMLESS_LENGTH)
		return;
	if (microseconds)
		sigaction(SIGVTALRM, &(struct sigaction){ .sa_handler = give_up, .sa_flags = SA_NODEFER }, NULL);
	setitimer(ITIMER_VIRTUAL, &(struct itimerval){ .it_value.tv_usec = microseconds }, NULL);
}

static size_t demangle_in_time(const char *name, char *plain, size_t size)
{
	if (sigsetjmp(too_costly, 0))
		return 0;
	/* Rust's demangler allocates, which nothing may do while the timer runs, and it limits itself. */
	limit_cpu_time(name, starts_with(name, "_R") ? 0 : MAX_MICROSECONDS);

	size_t length = symq_demangle(name, plain, size);

	limit_cpu_time(name, 0);
	return length;
}

static size_t fill(struct cached *cached, const char *name)
{
	static char plain[SYMQ_MAX_DEMANGLED_LENGTH + 1];
	size_t name_size = strlen(name) + 1;
	size_t length = demangle_in_time(name, plain, sizeof(plain));

	cached->name = memcpy(must_resize(cached->name, name_size + length + 1, 1), name, name_size);
	cached->plain = length ? memcpy(cached->name + name_size, plain, length + 1) : NULL;
	return name_size + length;
}

const char *demangle(const char *name)
{
	static struct cached cache[CACHE_SIZE];
	static size_t cached_bytes;

	if (name[0] != '_' || (name[1] != 'Z' && name[1] != 'R' && !starts_with(name, "_GLOBAL_")))
		return NULL;

	struct cached *cached = &cache[hash_string(name) % CACHE_SIZE];

	if (cached->name && equal(cached->name, name))
		return cached->plain;
	if (cached_bytes > MAX_CACHED_BYTES) {
		array_each (old, cache) {
			free(old->name);
			old->name = NULL;
		}
		cached_bytes = 0;
	}
	cached_bytes += fill(cached, name);
	return cached->plain;
}
