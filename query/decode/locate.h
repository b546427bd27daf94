/* The answers to one location. Each function returns false on an error. */
#pragma once

#include "query/decode/boot.h"
#include "query/decode/remarks.h"

struct located {
	struct answers answers;
	bool is_return;    /* the log gives it as a return address */
	bool is_pointer;   /* yet it turned out to be the start of a function, after padding */
	bool is_noise;     /* a number that turned out to be no location */
	bool is_explained; /* a remark on the whole boot says why it has no good answer */
};

bool locate_in_kernel(struct boot *boot, const struct location *location, struct remarks *remarks,
		      struct located *located);
bool locate_in_user_space(struct resolver *resolver, const struct location *location, struct remarks *remarks,
			  struct located *located);
