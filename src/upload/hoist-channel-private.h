/* What the parts of a channel share. */
#pragma once

#include "upload/hoist-channel.h"
#include "upload/hoist-work.h"

struct _HoistChannel
{
  GObject parent_instance;

  HoistScheduler *scheduler;
  HoistGate *gate;
  HoistJournal *journal;
  HoistLedger *ledger;
  gboolean dry_run;
  guint parallel; /* the user's setting */
  guint limit;    /* what the gate makes of it */
  gboolean is_paced;
  GPtrArray *drops;

  gboolean running;
  gboolean run_again;
  gboolean wants_pause;
  gboolean paused;    /* as wanted, but never while it is giving up */
  gboolean giving_up; /* after Cancel All, chores get one try at the server */
  gboolean closing;
  char *stop_message;

  GThreadPool *workers;
  GQueue shifts;
  GHashTable *chores;    /* that the scheduler has yet to finish; may be NULL */
  goffset bytes_sent;    /* by shifts that have ended */
  GHashTable *unchecked; /* folders with sent files for which no check is planned yet */
  GQueue unscouted;      /* folders */
  guint n_scouts;

  GCancellable *scans;
  guint n_scans;
  guint n_walks;
  GQueue obstructed; /* drops */
  guint probe_timer;
  gboolean probing;
};

/* One turn of a job or a chore: `run` on a worker thread, then `end` on the main context. */
typedef struct _HoistShift HoistShift;
struct _HoistShift
{
  HoistWork work;
  HoistChannel *channel;
  GTask *task;
  HoistEntry *entry;
  gpointer chore; /* NULL for a job */
  gboolean (*run) (HoistWork *work, GError **error);
  void (*end) (HoistChannel *self, HoistShift *shift);
  GError *error;
  gint64 started_at;
  GList link;
};

/* hoist-channel.c */
void _hoist_channel_wake (HoistChannel *self);
void _hoist_channel_changed (HoistChannel *self);
void _hoist_channel_update_flow (HoistChannel *self);
/* Brings the totals and the journal up to date with @entry, and starts what may follow from it. */
void _hoist_channel_book (HoistChannel *self, HoistEntry *entry, HoistJobState state);
void _hoist_channel_settle_folder (HoistChannel *self, HoistEntry *folder);
void _hoist_channel_settle_drop (HoistChannel *self, HoistDrop *drop);

/* hoist-channel-intake.c */
void _hoist_channel_take_in (HoistChannel *self, HoistDrop *drop, gboolean retry_failed);
void _hoist_channel_scan_again (HoistChannel *self, HoistEntry *folder);

/* hoist-channel-jobs.c */
void _hoist_channel_run_job (GTask *task, gpointer entry, gpointer parent_result, gpointer self);
void _hoist_channel_run_shift (gpointer shift, gpointer unused);
void _hoist_channel_start_shift (HoistChannel *self, HoistShift plan);
/* Returns the milliseconds until the next attempt, or -1 if there is to be none. */
int _hoist_channel_plan_retry (HoistChannel *self, HoistShift *shift, guint8 *attempts);
goffset _hoist_channel_count_sent (HoistChannel *self);
void _hoist_channel_show_progress (HoistChannel *self);
void _hoist_channel_update_limit (HoistChannel *self);

/* hoist-channel-chores.c */
void _hoist_channel_plan_check (HoistChannel *self, HoistEntry *folder);
void _hoist_channel_plan_sweep (HoistChannel *self, HoistEntry *entry);
void _hoist_channel_plan_scouts (HoistChannel *self);

/* hoist-channel-obstacles.c */
void _hoist_channel_obstruct (HoistChannel *self, const HoistEntry *entry, const GError *error);
gboolean _hoist_channel_is_obstructed (const HoistEntry *entry);
void _hoist_channel_clear_obstacles (HoistChannel *self);
