/* The saved destinations, in $XDG_CONFIG_HOME/hoist/destinations.ini. Calls block, and any number
 * of threads and processes may make them. A file that cannot be read, or that a newer Hoist wrote,
 * gives an error and is never overwritten. */
#pragma once

#include "destinations/hoist-config.h"

/* For messages, and to watch for changes. */
char *hoist_saved_get_path (void);

/* HoistConfig, oldest first and without secrets. The try-out is not among them. */
GPtrArray *hoist_saved_load (GError **error);
/* By id or by name, in any case. HOIST_ERROR_NOT_FOUND if there is none. */
HoistConfig *hoist_saved_find (const char *name, GError **error);

/* Adds @config and gives it an id, or updates the one with its id. Its secret, if set, goes to
 * hoist_secret_store(), and @secret_lasts (optional) is FALSE if that could only keep it in memory.
 * A taken name is HOIST_ERROR_EXISTS; an empty one, or one with ":" or "/", HOIST_ERROR_BAD_NAME.
 * A typed address keeps the credentials that the environment gave it. */
gboolean hoist_saved_store (HoistConfig *config,
                            gboolean *secret_lasts,
                            GCancellable *cancellable,
                            GError **error);
/* Removes its secret too. */
gboolean hoist_saved_remove (const char *id, GCancellable *cancellable, GError **error);

/* @wish, changed as far as needed for hoist_saved_store() to take it: "Photos 2". */
char *hoist_saved_suggest_name (const char *wish);
