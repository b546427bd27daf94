/* Links declarations to their definitions. */
#pragma once

#include "build-db/types/graph.h"

/*
 * Afterwards the graph has cycles, and only a declaration that has no certain definition is still referred to. Gives
 * the nodes that must be stored, which the uses are among. There may be repeats.
 */
void link_definitions(struct type_graph *graph, number_list *kept);
