#include "build-db/model/component.h"

const struct component *const components[] = {
	NULL,
};
