/* Reads what S3 servers answer. No I/O. */
#pragma once

#include "destinations/hoist-destination.h"
#include "destinations/hoist-xml.h"

/* The root of the document in @body, if it is called @name. */
HoistXmlRoot *hoist_s3_parse (GBytes *body, const char *name, GError **error);

/* Like hoist_reply_check(), but goes by S3's error document, even under status 200. Only its code
 * and message are passed on, without the session @token (may be NULL). @error may not be NULL. */
gboolean hoist_s3_check_reply (const HoistReply *reply, const char *token, GError **error);
/* Whether that call made @error from an error document with @code. */
gboolean hoist_s3_error_has_code (const GError *error, const char *code);

/* The region that a refusal names, or NULL. */
char *hoist_s3_read_region (const HoistReply *reply);

/* Adds what one page of ListObjectsV2 shows directly below @prefix to @remotes. The marker of the
 * folder itself comes as a folder with an empty name. @next_token is NULL after the last page. */
gboolean hoist_s3_read_listing (
  GBytes *body, const char *prefix, GPtrArray *remotes, char **next_token, GError **error);
/* An object as the reply to HEAD describes it. */
HoistRemote *hoist_s3_read_head (const char *name, SoupMessageHeaders *headers);

gboolean hoist_s3_etag_is_md5 (const char *etag);
gboolean hoist_s3_is_truncated (const xmlNode *page);
