/* Debuggers and profilers leave out what places a frame. The crash's other frames and the indexes may supply it. */
#pragma once

#include "query/crash/location.h"
#include "query/resolve/resolve.h"

/*
 * Gives each frame of a program that has only its runtime address a file and a link address, or else a resolution
 * that says why it has none.
 */
void infer_program_places(struct resolver *resolver, const log_lines *lines);
