/* The Background portal. Outside a Flatpak these do nothing. */
#pragma once

#include <gio/gio.h>

/* Calls @refused, which is the same each time, should the answer be no. */
void hoist_portal_request_background (GCallback refused);
/* For the desktop's list of background applications. */
void hoist_portal_set_status (const char *status);
