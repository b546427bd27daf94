/* The versions of packages. */
#pragma once

/* As strcmp(), in dpkg's order of [EPOCH:]VERSION[-REVISION], which RPM's follows in all common cases. */
int compare_package_versions(const char *a, const char *b);
