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
  GPtrArray *drops;

  gboolean running;
  gboolean run_again;
  gboolean wants_pause;
  gboolean paused;    /* as wanted, but never while it is giving up */
  gboolean giving_up; /* after Cancel All, chores get one try at the server */
  gboolean closing;
  char *stop_message;

  GThreadPool *workers;
  GQueue attempts;
  GHashTable *chores;    /* that the scheduler has yet to finish; may be NULL */
  goffset bytes_sent;    /* by attempts that have ended */
  GHashTable *unchecked; /* folders with sent files for which no check is planned yet */

  GCancellable *scans;
  guint n_scans;
  guint n_walks;
  GQueue obstructed; /* drops */
  guint probe_timer;
  gboolean probing;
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
void _hoist_channel_run_attempt (gpointer attempt, gpointer unused);
void _hoist_channel_plan_check (HoistChannel *self, HoistEntry *folder);
void _hoist_channel_plan_sweep (HoistChannel *self, HoistEntry *entry);
goffset _hoist_channel_count_sent (HoistChannel *self);
void _hoist_channel_show_progress (HoistChannel *self);
void _hoist_channel_update_limit (HoistChannel *self);

/* hoist-channel-obstacles.c */
void _hoist_channel_obstruct (HoistChannel *self, const HoistEntry *entry, const GError *error);
gboolean _hoist_channel_is_obstructed (const HoistEntry *entry);
void _hoist_channel_clear_obstacles (HoistChannel *self);
