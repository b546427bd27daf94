#include "build-db/model/component.h"

extern const struct component call_sites_component;
extern const struct component code_hashes_component;
extern const struct component unwind_component;
extern const struct component layouts_component;
extern const struct component cold_component;

const struct component *const components[] = {
	&call_sites_component, &code_hashes_component, &unwind_component, &layouts_component, &cold_component, NULL,
};
