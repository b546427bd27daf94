/* A build that a package did not change is in several of its versions, and any of them may be the one that ran. */
#pragma once

#include "common/text.h"
#include "query/scope/targets.h"

/* With a blank before it, or nothing: ` 1.0-9`, ` 1.0-9 or 1.0-10`, ` one of 5 versions from 1.0-6 to 1.0-10`. */
void put_text_versions(text *buffer, const struct target *build);
/* The fields `version`, which is the latest, and `versions`. `build` may be NULL. */
void put_json_versions(text *buffer, const struct target *build);
