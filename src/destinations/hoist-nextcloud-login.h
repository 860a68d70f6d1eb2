/* Signs in to a Nextcloud through the browser (Login Flow v2). Calls block. Of a config, they use
 * the URL and the certificate and plain HTTP settings. */
#pragma once

#include "destinations/hoist-config.h"

/* Asks, without credentials, whether the URL leads to a Nextcloud; if not, HOIST_ERROR_SETUP. */
gboolean
hoist_nextcloud_find (const HoistConfig *config, GCancellable *cancellable, GError **error);

typedef struct _HoistNextcloudLogin HoistNextcloudLogin;

/* Finds the server and starts a sign-in. May fail with HOIST_ERROR_CERTIFICATE or
 * HOIST_ERROR_PLAIN_HTTP, which the user can settle. */
HoistNextcloudLogin *
hoist_nextcloud_login_begin (const HoistConfig *config, GCancellable *cancellable, GError **error);
/* The http(s) page to open in the browser. */
const char *hoist_nextcloud_login_get_url (HoistNextcloudLogin *self);
/* Waits up to 20 minutes for the user to grant access. Returns a copy of the first config with
 * the user and the secret set. */
HoistConfig *
hoist_nextcloud_login_wait (HoistNextcloudLogin *self, GCancellable *cancellable, GError **error);
void hoist_nextcloud_login_free (HoistNextcloudLogin *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HoistNextcloudLogin, hoist_nextcloud_login_free)
