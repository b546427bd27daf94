#include "query/cause/capstone.h"

#define QUOTED(number) #number
#define LIBRARY_OF_VERSION(major) "libcapstone.so." QUOTED(major)

const struct capstone *load_capstone(void)
{
	static struct capstone functions;
	static void *library;

	if (!library && (library = dlopen(LIBRARY_OF_VERSION(CS_API_MAJOR), RTLD_LAZY))) {
		CAPSTONE_FUNCTIONS(FIND_FUNCTION)
	}
	return library ? &functions : NULL;
}
