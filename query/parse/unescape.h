/* Takes a log's lines out of JSON, HTML, Markdown, quoted-printable and rsyslog's escapes. */
#pragma once

/* Works in place on the string that ends at `end`, and returns its new end. Lines that were joined get newlines. */
char *unescape(char *line, char *end);
