#include "config.h"

#include "scheduler/hoist-scheduler-private.h"

#include <glib/gi18n-lib.h>

static void
failure_clear (gpointer data)
{
  HoistFailure *failure = data;

  g_error_free (failure->error);
  g_free (failure->detail);
}

static void
failure_unref (HoistFailure *failure)
{
  g_rc_box_release_full (failure, failure_clear);
}

/* A million cancelled jobs share one failure. */
static HoistFailure *
keep_failure (HoistScheduler *self, const HoistFailure *failure)
{
  if (g_error_matches (failure->error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return g_rc_box_acquire (self->cancelled);

  HoistFailure *copy = g_rc_box_new (HoistFailure);
  *copy = (HoistFailure){
    .error = g_error_copy (failure->error),
    .detail = g_strdup (failure->detail),
    .counts = failure->counts,
  };
  return copy;
}

static void
clear_outcome (HoistScheduler *self, HoistRecord *job)
{
  gpointer value = g_steal_pointer (hoist_record_value (job));

  if (job->state == HOIST_JOB_FAILED)
    failure_unref (value);
  else if (job->state == HOIST_JOB_COMPLETED && value != NULL && self->funcs.free_result != NULL)
    self->funcs.free_result (value);
}

void
_hoist_scheduler_init_jobs (HoistScheduler *self)
{
  hoist_job_table_init (&self->table);
  self->revoked_results = g_ptr_array_new_with_free_func (self->funcs.free_result);
  self->timers = g_sequence_new (g_free);
  self->cancelled = g_rc_box_new0 (HoistFailure);
  self->cancelled->error = g_error_new_literal (G_IO_ERROR, G_IO_ERROR_CANCELLED, _ ("Cancelled"));
}

static void
free_timer_chore (gpointer timer, gpointer user_data)
{
  g_free (((HoistTimer *) timer)->chore);
}

void
_hoist_scheduler_clear_jobs (HoistScheduler *self)
{
  for (HoistJobId id = 1; id <= self->table.last_id; id++)
    clear_outcome (self, _hoist_scheduler_record (self, id));
  hoist_job_table_clear (&self->table);
  g_sequence_foreach (self->timers, free_timer_chore, NULL);
  g_sequence_free (self->timers);
  g_ptr_array_unref (self->revoked_results);
  failure_unref (self->cancelled);
}

gboolean
_hoist_scheduler_is_cancelled (HoistScheduler *self, HoistJobId id)
{
  return id != HOIST_NO_JOB && hoist_scheduler_get_failure (self, id) == self->cancelled;
}

gboolean
_hoist_scheduler_must_wait (HoistScheduler *self, HoistRecord *job)
{
  return job->parent != HOIST_NO_JOB &&
         _hoist_scheduler_record (self, job->parent)->state != HOIST_JOB_COMPLETED;
}

static HoistBlocker *
get_blocker (HoistScheduler *self, HoistRecord *job)
{
  return _hoist_scheduler_record (self, job->parent)->blocker;
}

static HoistLane *
get_lane (HoistLane *lanes, HoistRecord *job)
{
  return &lanes[job->front ? HOIST_LANE_FRONT : job->kind];
}

void
_hoist_scheduler_link (HoistScheduler *self, HoistJobId id, gboolean at_head)
{
  HoistRecord *job = _hoist_scheduler_record (self, id);
  HoistLane *lanes =
    _hoist_scheduler_must_wait (self, job) ? get_blocker (self, job)->waiting : self->lanes;

  job->place = HOIST_PLACE_LANE;
  hoist_lane_insert (get_lane (lanes, job), &self->table, id, at_head);
  if (_hoist_scheduler_is_cancelled (self, job->parent))
    _hoist_scheduler_cascade (self, job->parent);
}

static gboolean
ends_with (const HoistLane *lane, HoistJobId id)
{
  return lane->head == id || lane->tail == id;
}

/* Splicing does not tell each job its new lane, but a lane only changes if one of its ends goes. */
static HoistLane *
find_lane (HoistScheduler *self, HoistJobId id)
{
  HoistRecord *job = _hoist_scheduler_record (self, id);

  if (job->place == HOIST_PLACE_CANCELLED)
    return &get_blocker (self, job)->cancelled;
  if (ends_with (get_lane (self->parked, job), id))
    return get_lane (self->parked, job);
  if (job->parent == HOIST_NO_JOB || ends_with (get_lane (self->lanes, job), id))
    return get_lane (self->lanes, job);
  return get_lane (get_blocker (self, job)->waiting, job);
}

void
_hoist_scheduler_unlink (HoistScheduler *self, HoistJobId id)
{
  HoistRecord *job = _hoist_scheduler_record (self, id);

  if (job->place == HOIST_PLACE_DEFERRED)
    g_sequence_remove (g_steal_pointer (hoist_record_value (job)));
  else if (job->place != HOIST_PLACE_NONE)
    hoist_lane_remove (find_lane (self, id), &self->table, id);
  job->place = HOIST_PLACE_NONE;
}

static int
compare_timers (gconstpointer a, gconstpointer b, gpointer user_data)
{
  gint64 due_a = ((const HoistTimer *) a)->due;
  gint64 due_b = ((const HoistTimer *) b)->due;

  return (due_a > due_b) - (due_a < due_b);
}

GSequenceIter *
_hoist_scheduler_add_timer (HoistScheduler *self, guint delay_ms, HoistJobId id, HoistChore *chore)
{
  HoistTimer timer = { g_get_monotonic_time () + delay_ms * G_TIME_SPAN_MILLISECOND, id, chore };

  return g_sequence_insert_sorted (self->timers, g_memdup2 (&timer, sizeof timer), compare_timers,
                                   NULL);
}

static void
leave_queue (HoistScheduler *self, HoistJobId id)
{
  HoistRecord *job = _hoist_scheduler_record (self, id);

  _hoist_scheduler_unlink (self, id);
  _hoist_scheduler_hide (self, id);
  self->counts[job->state]--;
  job->front = job->pinned = FALSE;
}

static void
enter_queue (HoistScheduler *self, HoistJobId id, HoistJobState state, gpointer value)
{
  HoistRecord *job = _hoist_scheduler_record (self, id);

  job->state = state;
  *hoist_record_value (job) = value;
  self->counts[state]++;
  if (value == self->cancelled && job->parent != HOIST_NO_JOB)
    {
      job->place = HOIST_PLACE_CANCELLED;
      hoist_lane_insert (&get_blocker (self, job)->cancelled, &self->table, id, FALSE);
    }
  _hoist_scheduler_show (self, id);
}

static HoistJobState
begin_move (HoistScheduler *self, HoistJobId id, HoistJobState to, gpointer value)
{
  HoistRecord *job = _hoist_scheduler_record (self, id);
  HoistJobState from = job->state;

  leave_queue (self, id);
  clear_outcome (self, job);
  enter_queue (self, id, to, value);

  if (to == HOIST_JOB_COMPLETED || to == HOIST_JOB_FAILED)
    job->pause_round = 0;
  /* Any row may be one of those that wait for it. */
  if (job->kind == HOIST_JOB_BLOCKING && (from == HOIST_JOB_FAILED || to == HOIST_JOB_FAILED))
    self->all_touched = TRUE;
  hoist_scheduler_touch (self, id);
  return from;
}

static void
finish_move (HoistScheduler *self, HoistJobId id, HoistJobState from)
{
  HoistRecord *job = _hoist_scheduler_record (self, id);

  if (self->funcs.moved != NULL)
    self->funcs.moved (job->data, from, job->state, self->user_data);
}

void
_hoist_scheduler_move_to_ready (HoistScheduler *self, HoistJobId id, gboolean at_head)
{
  HoistJobState from = begin_move (self, id, HOIST_JOB_READY, NULL);

  _hoist_scheduler_link (self, id, at_head);
  finish_move (self, id, from);
}

void
_hoist_scheduler_move_to_deferred (HoistScheduler *self, HoistJobId id, guint delay_ms)
{
  GSequenceIter *timer = _hoist_scheduler_add_timer (self, delay_ms, id, NULL);
  HoistJobState from = begin_move (self, id, HOIST_JOB_READY, timer);

  _hoist_scheduler_record (self, id)->place = HOIST_PLACE_DEFERRED;
  finish_move (self, id, from);
}

void
_hoist_scheduler_move_to_running (HoistScheduler *self, HoistAttempt *attempt)
{
  finish_move (self, attempt->id, begin_move (self, attempt->id, HOIST_JOB_RUNNING, attempt));
}

void
_hoist_scheduler_move_to_completed (HoistScheduler *self, HoistJobId id, gpointer result)
{
  HoistRecord *job = _hoist_scheduler_record (self, id);
  HoistJobState from = begin_move (self, id, HOIST_JOB_COMPLETED, result);

  if (job->kind == HOIST_JOB_BLOCKING)
    for (guint i = 0; i < HOIST_N_LANES; i++)
      hoist_lane_splice (&self->lanes[i], &self->table, &job->blocker->waiting[i],
                         i == HOIST_LANE_FRONT);
  finish_move (self, id, from);
}

void
_hoist_scheduler_move_to_failed (HoistScheduler *self, HoistJobId id, const HoistFailure *failure)
{
  HoistRecord *job = _hoist_scheduler_record (self, id);
  HoistFailure *kept = keep_failure (self, failure);
  HoistJobState from = begin_move (self, id, HOIST_JOB_FAILED, kept);

  if (kept->counts)
    self->n_counted_failures++;
  if (job->kind == HOIST_JOB_BLOCKING && kept == self->cancelled)
    _hoist_scheduler_cascade (self, id);
  else if (job->kind == HOIST_JOB_BLOCKING)
    self->blocking_failed = TRUE;
  finish_move (self, id, from);
}

static gboolean
can_be_parent (HoistScheduler *self, HoistJobId id)
{
  return id == HOIST_NO_JOB || (_hoist_scheduler_has_job (self, id) &&
                                _hoist_scheduler_record (self, id)->kind == HOIST_JOB_BLOCKING);
}

HoistJobId
hoist_scheduler_add (HoistScheduler *self, HoistJobKind kind, HoistJobId parent, gpointer data)
{
  g_return_val_if_fail (can_be_parent (self, parent), HOIST_NO_JOB);

  HoistJobId id = hoist_job_table_append (&self->table, kind, parent, data);
  enter_queue (self, id, HOIST_JOB_READY, NULL);
  _hoist_scheduler_link (self, id, FALSE);
  _hoist_scheduler_wake (self);
  return id;
}

HoistJobId
hoist_scheduler_restore (HoistScheduler *self,
                         HoistJobKind kind,
                         HoistJobId parent,
                         gpointer data,
                         const HoistFailure *failure)
{
  g_return_val_if_fail (can_be_parent (self, parent), HOIST_NO_JOB);

  HoistJobId id = hoist_job_table_append (&self->table, kind, parent, data);
  if (failure != NULL)
    enter_queue (self, id, HOIST_JOB_FAILED, keep_failure (self, failure));
  else
    enter_queue (self, id, HOIST_JOB_COMPLETED, NULL);
  return id;
}

void
hoist_scheduler_revoke (HoistScheduler *self, HoistJobId id, const HoistFailure *failure)
{
  g_return_if_fail (_hoist_scheduler_has_job (self, id));

  HoistRecord *job = _hoist_scheduler_record (self, id);
  g_return_if_fail (job->state == HOIST_JOB_COMPLETED);

  if (job->kind == HOIST_JOB_BLOCKING && job->blocker->value != NULL)
    g_ptr_array_add (self->revoked_results, g_steal_pointer (&job->blocker->value));

  /* A failure must be seen, even if its row was cleared while it counted as completed. */
  self->counts[HOIST_JOB_COMPLETED] += job->forgotten;
  job->forgotten = FALSE;
  _hoist_scheduler_wake (self);
  _hoist_scheduler_move_to_failed (self, id, failure);
}

void
hoist_scheduler_forget (HoistScheduler *self, HoistJobId id)
{
  g_return_if_fail (_hoist_scheduler_has_job (self, id));

  HoistRecord *job = _hoist_scheduler_record (self, id);
  g_return_if_fail (job->state != HOIST_JOB_RUNNING);

  if (job->forgotten)
    return;
  leave_queue (self, id);
  job->forgotten = TRUE;
  _hoist_scheduler_wake (self);
}

HoistJobId
hoist_scheduler_get_last_id (HoistScheduler *self)
{
  return self->table.last_id;
}

gboolean
hoist_scheduler_is_forgotten (HoistScheduler *self, HoistJobId id)
{
  g_return_val_if_fail (_hoist_scheduler_has_job (self, id), TRUE);

  return _hoist_scheduler_record (self, id)->forgotten;
}

gpointer
hoist_scheduler_get_data (HoistScheduler *self, HoistJobId id)
{
  g_return_val_if_fail (_hoist_scheduler_has_job (self, id), NULL);

  return _hoist_scheduler_record (self, id)->data;
}

HoistJobState
hoist_scheduler_get_state (HoistScheduler *self, HoistJobId id)
{
  g_return_val_if_fail (_hoist_scheduler_has_job (self, id), HOIST_JOB_FAILED);

  return _hoist_scheduler_record (self, id)->state;
}

const HoistFailure *
hoist_scheduler_get_failure (HoistScheduler *self, HoistJobId id)
{
  g_return_val_if_fail (_hoist_scheduler_has_job (self, id), NULL);

  HoistRecord *job = _hoist_scheduler_record (self, id);
  return job->state == HOIST_JOB_FAILED ? *hoist_record_value (job) : NULL;
}

HoistJobId
hoist_scheduler_get_obstacle (HoistScheduler *self, HoistJobId id)
{
  if (hoist_scheduler_get_state (self, id) != HOIST_JOB_READY)
    return HOIST_NO_JOB;

  do
    id = _hoist_scheduler_record (self, id)->parent;
  while (id != HOIST_NO_JOB && hoist_scheduler_get_state (self, id) == HOIST_JOB_READY);

  return id != HOIST_NO_JOB && hoist_scheduler_get_failure (self, id) != NULL ? id : HOIST_NO_JOB;
}

guint
hoist_scheduler_get_count (HoistScheduler *self, HoistJobState state)
{
  return self->counts[state];
}
