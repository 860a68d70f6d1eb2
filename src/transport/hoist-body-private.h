/* What the transport needs of a body in order to send it. */
#pragma once

#include "transport/hoist-body.h"

/* Large enough that system calls cost little, small enough to stay in the processor's cache. */
#define HOIST_BLOCK_SIZE ((goffset) 128 * 1024)

void hoist_source_add_progress (HoistSource *self, goffset bytes);

/* Reads exactly @length bytes. */
gboolean
hoist_body_read (HoistBody *self, goffset offset, guint8 *buffer, gsize length, GError **error);
gboolean hoist_body_has_source (HoistBody *self);
/* Reports that the first @sent bytes are out; 0 takes them all back. */
void hoist_body_set_sent (HoistBody *self, goffset sent);
