/* Reading JSON that people and servers wrote. */
#pragma once

#include <json-glib/json-glib.h>

#define HOIST_JSON_MAX_DEPTH 64

/* Fails with a JSON_PARSER_ERROR that names the line. */
JsonNode *hoist_json_parse (GBytes *text, GError **error);

/* Whether @path is JSONPath that names one value: `$`, then any of `.name`, `['name']`, `[0]`. */
gboolean hoist_json_path_is_valid (const char *path);
/* NULL if @root holds nothing there, or if either is NULL. */
JsonNode *hoist_json_find (JsonNode *root, const char *path);
/* A string that is not empty, a whole number or a boolean, as text; else NULL. */
char *hoist_json_find_text (JsonNode *root, const char *path);
/* A whole number that is not negative, quoted or not; else -1. */
gint64 hoist_json_find_count (JsonNode *root, const char *path);

/* With its quotation marks. */
void hoist_json_append_string (GString *out, const char *text);
