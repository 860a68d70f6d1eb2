/* Finds how many requests a destination should have in flight. Any thread may call it. */
#pragma once

#include <glib.h>

typedef struct _HoistTuner HoistTuner;

HoistTuner *hoist_tuner_new (void);
void hoist_tuner_free (HoistTuner *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HoistTuner, hoist_tuner_free)

/* A request was answered at monotonic time @now_us. */
void hoist_tuner_observe (HoistTuner *self, gint64 now_us, gint64 duration_us, goffset bytes_sent);
/* The server has throttled or refused a request. */
void hoist_tuner_back_off (HoistTuner *self, gint64 now_us);
/* Asked as each job ends and ten times a second. @busy slots are in use, and @total_sent counts
 * the bytes of unfinished requests too. */
guint hoist_tuner_get_limit (HoistTuner *self, gint64 now_us, guint busy, goffset total_sent);
