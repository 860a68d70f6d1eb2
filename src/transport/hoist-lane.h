/* One kept-alive connection, which one thread uses at a time. Each has a SoupSession to itself,
 * because a session looks at every one of its connections, under a lock, for every request. */
#pragma once

#include <libsoup/soup.h>

typedef struct
{
  SoupSession *session;
  GIOStream *stream; /* of the current connection, like the socket under it; may be NULL */
  GSocket *socket;
  GCancellable *cancellable; /* once it is cancelled, the lane is spent */
  gint64 idle_since;
  gboolean has_turn;       /* to connect; see hoist-pool.h */
  _Atomic gint64 deadline; /* monotonic; past it, the lane is cancelled */
  _Atomic gboolean has_stalled;

  /*< private >*/
  GMainContext *context;
  GList link;
  gulong cancel_handler;
  int queued; /* bytes in the socket at the last look */
} HoistLane;

HoistLane *hoist_lane_new (gboolean use_proxy);
void hoist_lane_free (HoistLane *self);

/* Between these two, the lane is this thread's, and obeys its deadline and @cancellable. */
void hoist_lane_enter (HoistLane *self, GCancellable *cancellable);
void hoist_lane_leave (HoistLane *self, GCancellable *cancellable);

void hoist_lane_set_socket (HoistLane *self, GSocket *socket);
/* Drops the connection at once, from the lane's own thread. */
void hoist_lane_break (HoistLane *self);

/* How long a connection may do nothing, in microseconds. */
gint64 hoist_get_stall_timeout (void);
/* Gives the lane that long from now. */
void hoist_lane_renew (HoistLane *self);
