/* The sending side of hoist_set_rate_limit(). */
#pragma once

#include <gio/gio.h>

/* Waits for a turn, and returns how many of @wanted bytes may go now: 0 only if cancelled. */
gsize hoist_rate_limit_take (gsize wanted, GCancellable *cancellable);
