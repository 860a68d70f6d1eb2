/* Making replies and errors, inside the transport. */
#pragma once

#include "transport/hoist-transport.h"

/* With an empty body. */
HoistReply *hoist_reply_new (SoupMessage *message, guint status, SoupMessageHeaders *headers);
/* Without the user, query and fragment, which may hold secrets. */
char *hoist_uri_to_safe_string (GUri *uri);
