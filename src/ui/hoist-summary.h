/* The state of the whole upload in words, for the window and for notifications. */
#pragma once

#include "upload/hoist-uploader.h"

/* "Uploading", "Paused", "Upload Finished". */
const char *hoist_summary_get_title (HoistUploader *uploader);
/* From 0 to 1. */
double hoist_summary_get_fraction (const HoistTotals *totals);
/* "Uploading, 40% done". */
char *hoist_summary_dup_status (HoistUploader *uploader);
/* "12 uploaded, 3 already there, 1 failed", of all that the queues hold. */
char *hoist_summary_dup_tallies (const HoistTotals *totals);
/* One sentence on the run that has just ended. */
char *hoist_summary_dup_outcome (const HoistTotals *totals);
/* "1.2 MB of 3.4 MB". */
char *hoist_summary_dup_bytes (goffset done, goffset total);
/* "5 minutes left", or nothing if that is unknown. */
char *hoist_summary_dup_time_left (gint64 seconds);
