/* Writes a request's body to the lane's connection, once libsoup has written the headers.
 *
 * libsoup would copy it 8 kB at a time, at a third of the speed, and would not notice a server that
 * refuses a large body and stops reading. */
#pragma once

#include "transport/hoist-lane.h"
#include "transport/hoist-transport.h"

/* Before the headers, so that they share a packet with the start of the body. */
void hoist_body_writer_prepare (HoistLane *lane);

/* If the server answers before the end, this fails with @early_reply set in place of @error. After
 * any failure the connection is of no more use. */
gboolean hoist_body_writer_write (
  HoistLane *lane, SoupMessage *message, HoistBody *body, HoistReply **early_reply, GError **error);
