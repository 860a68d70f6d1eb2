/* What a service's replies mean, by its profile. No I/O. An @error may not be NULL. */
#pragma once

#include "destinations/hoist-destination.h"
#include "destinations/hoist-profile.h"

/* Whether @reply to @call is a success. */
gboolean hoist_api_reply_check (const HoistProfile *profile,
                                const HoistCall *call,
                                const HoistReply *reply,
                                GError **error);
JsonNode *
hoist_api_reply_parse (const HoistProfile *profile, const HoistReply *reply, GError **error);
/* What the reply to a new folder, or to a file of @size, says of it. */
HoistRemote *hoist_api_reply_read_created (const HoistProfile *profile,
                                           const HoistCall *call,
                                           const HoistReply *reply,
                                           goffset size,
                                           GError **error);
/* Adds what the server said, without the secret, to an @error that is set. Returns FALSE. */
gboolean
hoist_api_reply_explain (const HoistProfile *profile, const HoistReply *reply, GError **error);

/* What @node says of one file: an entry, or the reply to an upload. It has no name yet. */
HoistRemote *hoist_api_read_remote (const HoistCall *call, JsonNode *node);
/* For a reply that holds nothing of use at the path that @call has as @field. Returns FALSE. */
gboolean hoist_api_report_missing (const HoistCall *call, const char *field, GError **error);
