/* One message and its reply on a lane from the pool, with nothing sent twice. */
#pragma once

#include "transport/hoist-pool.h"
#include "transport/hoist-transport.h"
#include "transport/hoist-trust.h"

typedef struct
{
  HoistPool *pool;
  HoistTrust *trust;
  const HoistRequest *request;
  SoupMessage *message;
  gboolean uses_store;    /* see hoist-trust.h */
  gboolean distrusts_web; /* a web page in reply is a login page */
  gboolean was_reached;   /* the server has answered before */

  /* What happened. */
  gint64 started_at; /* 0 if nothing was sent */
  gboolean has_connected;
  gboolean found_lane_dead; /* a kept connection closed without a word */

  /*< private >*/
  HoistLane *lane;
  HoistReply *early_reply;
  GError *error;
} HoistExchange;

/* Errors are HOIST_ERROR or a cancellation. */
HoistReply *hoist_exchange_run (HoistExchange *self, GCancellable *cancellable, GError **error);
