/* The parts of an address as people type or paste them, without I/O. Errors are HOIST_ERROR_SETUP,
 * and never repeat the text, which may hold a password. */
#pragma once

#include "destinations/hoist-config.h"

/* The address of a server of a known @kind, as in a dialog; for S3, of the endpoint. Without a
 * scheme it means https, or http for this computer. */
HoistConfig *hoist_address_parse_url (const char *text, HoistKind kind, GError **error);

/* One line of UTF-8, without the white space around it. */
char *hoist_address_trim (const char *text, GError **error);
/* Decodes percent escapes, but leaves "100%" as it is. */
char *hoist_address_unescape (const char *text);
/* "/a//b/" gives "a/b". Refuses "..". */
char *hoist_address_clean_folder (const char *text, GError **error);
/* Whether a bucket, region or account of that name can be part of a host name. */
gboolean hoist_address_is_plain_word (const char *text);
gboolean hoist_address_check_bucket (const char *bucket, GError **error);
