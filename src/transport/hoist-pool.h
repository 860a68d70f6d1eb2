/* The lanes that are not in use.
 *
 * GLib runs only ten TLS handshakes at a time, so a request that queued for one could wait for
 * seconds while lanes stand idle. Here requests queue for whichever comes first: a lane that is
 * given back, or a turn to connect. */
#pragma once

#include "transport/hoist-lane.h"

typedef struct _HoistPool HoistPool;

HoistPool *hoist_pool_new (gboolean use_proxy);
void hoist_pool_free (HoistPool *self);

/* Only a lane that @needs_tls is waited for. Fails only if cancelled. */
HoistLane *
hoist_pool_take (HoistPool *self, gboolean needs_tls, GCancellable *cancellable, GError **error);
/* Ends the lane's turn to connect, if it has one. */
void hoist_pool_end_turn (HoistPool *self, HoistLane *lane);
/* A lane that is spent is freed. */
void hoist_pool_give_back (HoistPool *self, HoistLane *lane);
void hoist_pool_close_idle (HoistPool *self);
