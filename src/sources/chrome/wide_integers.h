/* json-c 0.13 reads every integer above INT64_MAX, such as a hashed id, as INT64_MAX. */
#pragma once

#include <json.h>

/* Makes such integers in `value`, which was parsed from `text`, print with their own digits. */
void restore_wide_integers(json_object *value, const char *text, size_t length);
