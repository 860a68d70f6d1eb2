/* Makes the receiver act like a slow, unreliable server, so that a newcomer sees every queue. The
 * state is the process's, so a retry succeeds even through another receiver. */
#pragma once

#include <glib.h>

/* The pause after each mebibyte of an upload. */
#define HOIST_REHEARSAL_PAUSE_MS 100

/* TRUE for the third file and every seventh after it, the first time only, and never while five
 * are waiting for their retry: that stays clear of the limit that stops a run. */
gboolean hoist_rehearsal_should_fail (const char *path);
/* How long to hold back a reply. Replies are spaced out, however many uploads run at once. */
guint hoist_rehearsal_next_delay_ms (void);
