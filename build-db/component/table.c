#include "build-db/model/component.h"

extern const struct component unwind_component;

const struct component *const components[] = {
	&unwind_component,
	NULL,
};
