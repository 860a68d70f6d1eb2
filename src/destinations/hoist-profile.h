/* The description of an HTTP API, read from JSON. Errors are HOIST_ERROR_SETUP and name the field.
 */
#pragma once

#include <gio/gio.h>

typedef struct _HoistProfile HoistProfile;

/* Reads and checks a small file, so it blocks. */
HoistProfile *hoist_profile_load (const char *path, GError **error);
void hoist_profile_free (HoistProfile *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HoistProfile, hoist_profile_free)

/* Whether the user has to give a password or token. */
gboolean hoist_profile_needs_secret (const HoistProfile *self);
/* What the profile calls the service, or NULL. */
const char *hoist_profile_get_name (const HoistProfile *self);
/* Where its requests go: to be shown before a secret is entered. */
const char *hoist_profile_get_url (const HoistProfile *self);
