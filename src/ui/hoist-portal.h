/* The Background portal. Outside a Flatpak these do nothing. */
#pragma once

#include <gio/gio.h>

/* Calls @refused with @object, if that is still alive, should the answer be no. */
void hoist_portal_request_background (void (*refused) (gpointer object), gpointer object);
/* For the desktop's list of background applications. */
void hoist_portal_set_status (const char *status);
