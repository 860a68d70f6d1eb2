/* Passwords and keys of saved destinations: in the keyring or, without one, in memory until the
 * process ends. Calls block, for as long as the keyring shows a prompt. */
#pragma once

#include "destinations/hoist-config.h"

/* Whether there is a keyring to store in. Shows no prompt. */
gboolean hoist_secret_has_keyring (GCancellable *cancellable);

/* Keeps the secret of @config, which has an id. TRUE if it reached the keyring. */
gboolean hoist_secret_store (const HoistConfig *config, GCancellable *cancellable);
/* NULL if there is none, or if it was stored for another server than the one @config names. */
char *hoist_secret_lookup (const HoistConfig *config, GCancellable *cancellable);
/* Fails if the keyring goes on holding it. */
gboolean hoist_secret_forget (const char *id, GCancellable *cancellable, GError **error);

/* Gives @config the secret that it lacks, if there is one: from the keyring for a saved
 * destination, from HOIST_USER and HOIST_PASSWORD for a typed address. */
void hoist_secret_fill (HoistConfig *config, GCancellable *cancellable);
