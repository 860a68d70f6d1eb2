/* Turns what people type or paste into settings. Errors are HOIST_ERROR_SETUP, and never repeat
 * the text, which may hold a password. Calls may read small files, so they block. */
#pragma once

#include "destinations/hoist-url.h"

#define HOIST_TRY_OUT_NAME "try-out"

/* Any DEST of the command line: a saved name, `name:sub/folder`, `try-out`, http(s)://, dav(s)://,
 * tus+http(s)://, s3://bucket/prefix, a .json file, or a host without a scheme. All but saved
 * destinations come back with `typed` set, and with what HOIST_USER and HOIST_PASSWORD hold.
 * @error may not be NULL. */
HoistConfig *hoist_address_parse (const char *text, GError **error);
