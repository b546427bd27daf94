/* The layout of a kernel's table of structure offsets. docs/index-format.md is its specification. */
#pragma once

enum layout_column {
	LAYOUT_NAME,
	LAYOUT_OFFSET,
	LAYOUT_BYTES,
	LAYOUT_COLUMN_COUNT
};
