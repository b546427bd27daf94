/* Preloaded, it stops read-ahead in mapped files, so that the pages read from disk are the pages touched. */
#undef _FILE_OFFSET_BITS /* which would rename mmap */
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved ones */
void *mmap(void *address, size_t size, int protection, int flags, int descriptor, off_t offset)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	void *map = (void *)syscall(SYS_mmap, address, size, protection, flags, descriptor, offset);

	if (map != MAP_FAILED && descriptor >= 0)
		madvise(map, size, MADV_RANDOM);
	return map;
}

extern __typeof__(mmap64) mmap64 __attribute__((alias("mmap")));
