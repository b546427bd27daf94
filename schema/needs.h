/*
 * How symdb learns what a crash needs: it runs `symq --needs DATABASE FILE...`, which alone reads crashes. That
 * writes records, each a tag and a string with its NUL. Both programs are of one installation, so this has no version.
 */
#pragma once

#define NEEDS_OPTION "--needs"

enum need_tag {
	NEED_CRASH = 'c',   /* one of the FILEs, which is a dump or a log with a crash */
	NEED_OBJECT = 'o',  /* the ID of an object in the database */
	NEED_FILE = 'f',    /* the path of a file on this machine */
	NEED_MISSING = 'm', /* a sentence on what the database lacks */
	NEED_LINES = 'l',   /* one on an object that it has without lines */
};
