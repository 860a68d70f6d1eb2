/* The one API for front ends. Every call belongs to the main context, and none blocks.
 *
 * Signals: "changed", at most ten times a second, for totals, activity and the hold; "finished"
 * each time that it stops being active; "notice" (const char *) for something to tell the user. */
#pragma once

#include "destinations/hoist-config.h"
#include "transport/hoist-error.h"
#include "upload/hoist-item.h"

#define HOIST_TYPE_UPLOADER (hoist_uploader_get_type ())
G_DECLARE_FINAL_TYPE (HoistUploader, hoist_uploader, HOIST, UPLOADER, GObject)

typedef struct
{
  guint queued[HOIST_N_JOB_STATES];
  guint tally[HOIST_N_TALLIES];
  guint conflicts; /* among the failed */
  guint cancelled; /* likewise */
  /* Progress since the uploader was last idle. */
  guint files;
  guint files_done;
  goffset bytes;
  goffset bytes_done;
  double bytes_per_second;
  gint64 seconds_left; /* -1 if unknown */
  gboolean scanning;
} HoistTotals;

typedef enum
{
  HOIST_HOLD_PAUSED,
  HOIST_HOLD_METERED,
  HOIST_HOLD_WAITING,    /* goes on by itself: an outage, a missing drive, another process */
  HOIST_HOLD_NEEDS_USER, /* sign-in, quota, certificate, consent, setup: see the error's code */
  HOIST_HOLD_STOPPED,    /* by failures: Retry All lifts it */
} HoistHoldKind;

/* Why nothing is moving. */
typedef struct
{
  HoistHoldKind kind;
  const char *message;       /* translated */
  const GError *error;       /* for WAITING and NEEDS_USER */
  const HoistConfig *config; /* NULL for PAUSED and METERED */
  gint64 since;              /* monotonic time: when the destination last made progress */
  gint64 next_try;           /* monotonic time, for WAITING */
} HoistHold;

typedef enum
{
  HOIST_RESUME_RETRY_FAILED = 1 << 0,
  HOIST_RESUME_HISTORY = 1 << 1, /* also show what has finished lately */
} HoistResumeFlags;

/* Worker threads will yield to the main one, and run at @niceness more than it. This works only
 * before anything has used GTask or GThreadPool. */
void hoist_set_up_workers (int niceness);

/* A dry run writes nothing, here or on a server. */
HoistUploader *hoist_uploader_new (gboolean dry_run);
/* Interrupts what runs, keeps it for the next start, and flushes the journal. Call it last. */
void
hoist_uploader_close_async (HoistUploader *self, GAsyncReadyCallback callback, gpointer user_data);
void hoist_uploader_close_finish (HoistUploader *self, GAsyncResult *result);

/* These two make it active at once, so "finished" always follows. @paths are local and raw. */
void hoist_uploader_add (HoistUploader *self,
                         const char *const *paths,
                         const HoistConfig *config,
                         const HoistOptions *options);
/* Takes over the unfinished drops that no live process owns: all, or those whose gint64 is in @ids,
 * which must last until it is closed. */
void hoist_uploader_resume (HoistUploader *self, HoistResumeFlags flags, GArray *ids);
/* Strikes those from the journal, whatever is left of them. Only closing may follow. */
void hoist_uploader_forget_resumed (HoistUploader *self);

/* A list of GListModel, one for each destination, each of HoistItem. */
GListModel *hoist_uploader_get_queues (HoistUploader *self, HoistJobState state);
void hoist_uploader_set_search (HoistUploader *self, const char *text);
/* Walks every item in submission order. Start with a zero @cursor. Returns a reference, or NULL. */
HoistItem *hoist_uploader_next_item (HoistUploader *self, guint64 *cursor);

HoistTotals hoist_uploader_get_totals (HoistUploader *self);
/* Work is under way, paused or held. A stop after failures ends it. */
gboolean hoist_uploader_is_active (HoistUploader *self);
/* Whether any destination is at work, rather than paused or held. */
gboolean hoist_uploader_is_moving (HoistUploader *self);
/* The most pressing one, or NULL. It lasts until control returns to the main context. */
const HoistHold *hoist_uploader_get_hold (HoistUploader *self);
/* Tries held destinations again now. With @config, the one with that id or location connects anew
 * with those settings; without, all that are held do. */
void hoist_uploader_mend (HoistUploader *self, const HoistConfig *config);

void hoist_uploader_set_paused (HoistUploader *self, gboolean paused);
/* Whether to hold on a metered network. Off until set. */
void hoist_uploader_set_avoid_metered (HoistUploader *self, gboolean avoid);
void hoist_uploader_set_rate_limit (HoistUploader *self, guint64 bytes_per_second);
/* Applies the scheduler's options to work that is already queued. */
void hoist_uploader_set_options (HoistUploader *self, const HoistOptions *options);

void hoist_uploader_retry_all (HoistUploader *self);
void hoist_uploader_resolve_all (HoistUploader *self, HoistConflictChoice choice);
/* Stops scans, and moves what is left to failed as cancelled. */
void hoist_uploader_cancel_all (HoistUploader *self);
/* Forgets the completed or the failed rows, here and in the journal. What waits for a failed
 * folder goes with it. */
void hoist_uploader_clear (HoistUploader *self, HoistJobState state);

/* One drop in the journal. */
typedef struct
{
  gint64 id;
  GStrv paths;
  char *destination; /* its name and folder */
  HoistConfig *config;
  gint64 created;   /* Unix seconds */
  gboolean running; /* a live process owns it */
  gboolean scanned;
  gboolean finished; /* nothing more will be sent or removed */
  guint tally[HOIST_N_TALLIES];
} HoistDropSummary;

void hoist_uploader_list_drops_async (HoistUploader *self,
                                      GAsyncReadyCallback callback,
                                      gpointer user_data);
/* HoistDropSummary, oldest first. */
GPtrArray *
hoist_uploader_list_drops_finish (HoistUploader *self, GAsyncResult *result, GError **error);
