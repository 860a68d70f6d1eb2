#include "config.h"

#include <glib/gi18n.h>

#include "upload/hoist-channel-private.h"
#include "upload/hoist-history.h"
#include "upload/hoist-place.h"

G_DEFINE_FINAL_TYPE (HoistChannel, hoist_channel, G_TYPE_OBJECT)

static guint changed_signal;

static void
hoist_channel_finalize (GObject *object)
{
  HoistChannel *self = HOIST_CHANNEL (object);

  g_thread_pool_free (self->workers, FALSE, TRUE);
  g_clear_handle_id (&self->probe_timer, g_source_remove);
  g_object_set_data (G_OBJECT (self->scheduler), "channel", NULL);
  g_object_unref (self->scheduler);
  g_object_unref (self->gate);
  g_object_unref (self->scans);
  g_hash_table_unref (self->unchecked);
  g_queue_clear (&self->unscouted);
  g_clear_pointer (&self->chores, g_hash_table_unref);
  g_ptr_array_unref (self->drops);
  g_free (self->stop_message);

  G_OBJECT_CLASS (hoist_channel_parent_class)->finalize (object);
}

static void
hoist_channel_class_init (HoistChannelClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = hoist_channel_finalize;
  changed_signal = g_signal_new ("changed", HOIST_TYPE_CHANNEL, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
  g_signal_new ("notice", HOIST_TYPE_CHANNEL, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                1, G_TYPE_STRING);
}

void
_hoist_channel_changed (HoistChannel *self)
{
  g_signal_emit (self, changed_signal, 0);
}

void
_hoist_channel_settle_folder (HoistChannel *self, HoistEntry *folder)
{
  HoistLink *link = hoist_gate_get_link (self->gate);

  if (folder->branch->pending > 0 || folder->branch->scan == HOIST_SCAN_ACTIVE)
    return;

  _hoist_channel_plan_check (self, folder);
  if (link != NULL)
    hoist_place_forget (hoist_place_of (link->site, folder));
}

void
_hoist_channel_settle_drop (HoistChannel *self, HoistDrop *drop)
{
  if (drop->left > 0 || drop->scanning || self->closing || self->dry_run)
    return;

  if (drop->may_have_leftovers && drop->worth_a_retry == 0)
    {
      drop->may_have_leftovers = FALSE;
      _hoist_channel_plan_sweep (self, drop->root);
    }
  else if (drop->tally[HOIST_TALLY_FAILED] == 0 && !drop->has_strays && !drop->finished)
    {
      drop->finished = TRUE;
      hoist_history_finish_drop (self->journal, drop);
    }
}

void
_hoist_channel_book (HoistChannel *self, HoistEntry *entry, HoistJobState state)
{
  const HoistFailure *failure =
    state == HOIST_JOB_FAILED ? hoist_scheduler_get_failure (self->scheduler, entry->job) : NULL;
  gboolean was_pending = hoist_entry_is_pending (entry);
  gboolean is_pending = state == HOIST_JOB_READY || state == HOIST_JOB_RUNNING;

  if (is_pending || state == HOIST_JOB_FAILED)
    entry->result = HOIST_RESULT_NONE;
  hoist_ledger_book (self->ledger, entry, state, failure);
  if (was_pending && is_pending)
    return;

  /* Until its check it stays ready in the journal, and after a crash its job looks at it again. */
  entry->attempts = 0;
  if (!entry->booked.unchecked)
    hoist_journal_save_entry (self->journal, entry, state, failure);
  if (is_pending)
    return;

  if (entry->has_leftovers && state != HOIST_JOB_COMPLETED && !entry->booked.worth_a_retry)
    _hoist_channel_plan_sweep (self, entry);
  if (state == HOIST_JOB_COMPLETED && entry->branch != NULL &&
      entry->branch->scan == HOIST_SCAN_DUE)
    _hoist_channel_scan_again (self, entry);
  if (was_pending && entry->result == HOIST_RESULT_FOLDER_FOUND)
    _hoist_channel_plan_scouts (self);
  if (was_pending)
    _hoist_channel_settle_folder (self, entry->parent);
  _hoist_channel_settle_drop (self, entry->drop);
}

static void
on_job_moved (gpointer entry, HoistJobState from, HoistJobState to, gpointer user_data)
{
  _hoist_channel_book (user_data, entry, to);
}

static void
hoist_channel_init (HoistChannel *self)
{
  static const HoistJobFuncs funcs = {
    .run_blocking = _hoist_channel_run_job,
    .run_non_blocking = _hoist_channel_run_job,
    .moved = on_job_moved,
  };

  self->scheduler = hoist_scheduler_new (HOIST_TYPE_ITEM, &funcs, self);
  g_object_set_data (G_OBJECT (self->scheduler), "channel", self);
  g_signal_connect_object (self->scheduler, "changed", G_CALLBACK (_hoist_channel_changed), self,
                           G_CONNECT_SWAPPED);
  self->drops = g_ptr_array_new_with_free_func ((GDestroyNotify) hoist_drop_free);
  /* The pool behind GTask grows too slowly for jobs that mostly wait for the network. */
  self->workers = g_thread_pool_new (_hoist_channel_run_shift, NULL, -1, FALSE, NULL);
  self->unchecked = g_hash_table_new (NULL, NULL);
  self->scans = g_cancellable_new ();
}

static gboolean
needs_user (HoistChannel *self)
{
  HoistHold hold;

  return hoist_gate_get_hold (self->gate, &hold) && hold.kind == HOIST_HOLD_NEEDS_USER;
}

void
_hoist_channel_update_flow (HoistChannel *self)
{
  HoistLink *link = hoist_gate_get_link (self->gate);

  _hoist_channel_update_limit (self);
  hoist_scheduler_set_closed (self->scheduler,
                              !hoist_gate_is_open (self->gate) &&
                                (!self->giving_up || hoist_gate_is_connecting (self->gate)));
  if (link != NULL && self->shifts.length == 0 &&
      (!self->running || self->paused || needs_user (self)))
    {
      hoist_site_rest (link->site);
      hoist_transport_close_idle (hoist_destination_get_transport (link->destination));
    }
  _hoist_channel_changed (self);
}

HoistChannel *
hoist_channel_new (const HoistConfig *config,
                   HoistJournal *journal,
                   HoistLedger *ledger,
                   gboolean dry_run)
{
  HoistChannel *self = g_object_new (HOIST_TYPE_CHANNEL, NULL);

  self->journal = journal;
  self->ledger = ledger;
  self->dry_run = dry_run;
  self->gate = hoist_gate_new (config, journal, dry_run);
  g_signal_connect_object (self->gate, "changed", G_CALLBACK (_hoist_channel_update_flow), self,
                           G_CONNECT_SWAPPED);
  _hoist_channel_update_flow (self);
  return self;
}

HoistChannel *
hoist_channel_of (HoistScheduler *scheduler)
{
  return scheduler != NULL ? g_object_get_data (G_OBJECT (scheduler), "channel") : NULL;
}

HoistScheduler *
hoist_channel_get_scheduler (HoistChannel *self)
{
  return self->scheduler;
}

HoistGate *
hoist_channel_get_gate (HoistChannel *self)
{
  return self->gate;
}

static void
plan_checks (HoistChannel *self, gint64 due)
{
  g_autoptr (GList) folders = g_hash_table_get_keys (self->unchecked);

  for (GList *item = folders; item != NULL; item = item->next)
    if (((HoistEntry *) item->data)->branch->check_by <= due)
      _hoist_channel_plan_check (self, item->data);
}

static void start_run (HoistChannel *self);

static void
on_run_ended (GObject *scheduler, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (HoistChannel) self = user_data;

  if (!self->closing)
    plan_checks (self, G_MAXINT64);

  self->running = FALSE;
  if (self->run_again && !self->closing)
    {
      start_run (self);
      return;
    }

  g_queue_clear (&self->unscouted);
  _hoist_channel_clear_obstacles (self);
  hoist_gate_rest (self->gate);
}

static void
start_run (HoistChannel *self)
{
  self->running = TRUE;
  self->run_again = FALSE;
  hoist_scheduler_run_async (self->scheduler, NULL, on_run_ended, g_object_ref (self));
  _hoist_channel_changed (self);
}

void
_hoist_channel_wake (HoistChannel *self)
{
  if (self->closing)
    return;

  /* The scheduler may have ended the run already, with our callback still to come. */
  self->run_again = TRUE;
  if (!self->running)
    start_run (self);
}

void
hoist_channel_set_options (HoistChannel *self, const HoistOptions *options)
{
  self->parallel = options->parallel;
  self->is_paced = options->start_interval_ms > 0;
  g_object_set (self->scheduler, "blocking-scope", options->blocking_scope, "max-failed",
                options->max_failed, "stop-on-blocking-error", options->stop_on_folder_error,
                "start-interval", options->start_interval_ms, NULL);
  _hoist_channel_update_limit (self);
}

void
hoist_channel_close (HoistChannel *self)
{
  self->closing = TRUE;
  g_cancellable_cancel (self->scans);
  hoist_scheduler_abandon_run (self->scheduler);
  _hoist_channel_clear_obstacles (self);
  hoist_gate_rest (self->gate);
}

goffset
hoist_channel_tick (HoistChannel *self)
{
  if (self->running && !self->closing)
    {
      _hoist_channel_show_progress (self);
      _hoist_channel_update_limit (self);
      plan_checks (self, g_get_monotonic_time ());
    }
  return _hoist_channel_count_sent (self);
}

gboolean
hoist_channel_is_running (HoistChannel *self)
{
  return self->running;
}

gboolean
hoist_channel_is_active (HoistChannel *self)
{
  return self->running || self->n_scans + self->n_walks > 0 || self->probing ||
         hoist_gate_is_connecting (self->gate);
}

gboolean
hoist_channel_is_scanning (HoistChannel *self)
{
  return self->n_scans > 0;
}

gboolean
hoist_channel_is_moving (HoistChannel *self)
{
  HoistHold hold;

  return self->n_scans + self->n_walks + self->shifts.length > 0 ||
         (self->running && !self->paused && !hoist_channel_get_hold (self, &hold));
}

static gboolean
get_stop (HoistChannel *self, HoistHold *hold)
{
  HoistStop stop = hoist_scheduler_get_stop (self->scheduler);
  guint limit;

  if (stop == HOIST_STOP_NONE || hoist_scheduler_get_count (self->scheduler, HOIST_JOB_READY) == 0)
    return FALSE;

  g_object_get (self->scheduler, "max-failed", &limit, NULL);
  g_free (self->stop_message);
  self->stop_message =
    stop == HOIST_STOP_BLOCKING_ERROR
      ? g_strdup (_ ("Stopped because a folder could not be created"))
      : g_strdup_printf (ngettext ("Stopped after %u failure", "Stopped after %u failures", limit),
                         limit);
  *hold = (HoistHold){
    .kind = HOIST_HOLD_STOPPED,
    .message = self->stop_message,
    .config = hoist_gate_get_config (self->gate),
  };
  return TRUE;
}

gboolean
hoist_channel_get_hold (HoistChannel *self, HoistHold *hold)
{
  const HoistDrop *drop = g_queue_peek_head (&self->obstructed);

  if (hoist_gate_get_hold (self->gate, hold) || get_stop (self, hold))
    return TRUE;
  if (drop == NULL)
    return FALSE;

  *hold = (HoistHold){
    .kind = HOIST_HOLD_WAITING,
    .message = drop->obstacle->message,
    .error = drop->obstacle,
    .config = hoist_gate_get_config (self->gate),
    .since = drop->obstructed_since,
  };
  return TRUE;
}
