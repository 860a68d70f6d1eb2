#include "scheduler/hoist-scheduler-private.h"

#define STEPS_PER_CLOCK_READING 16

static gboolean
is_in (HoistScheduler *self, HoistJobId id, HoistJobState state)
{
  HoistRecord *job = _hoist_scheduler_record (self, id);

  return job->state == state && !job->forgotten;
}

static void
interrupt_job (HoistScheduler *self, HoistJobId id, HoistInterrupt interrupt)
{
  HoistAttempt *attempt = *hoist_record_value (_hoist_scheduler_record (self, id));
  g_autoptr (GCancellable) cancellable = g_object_ref (attempt->cancellable);

  attempt->interrupt = MAX (attempt->interrupt, interrupt);
  g_cancellable_cancel (cancellable);
}

/* Chores are paused, but never cancelled: their owner counts on each one having its turn. */
static void
interrupt_all (HoistScheduler *self, HoistInterrupt interrupt)
{
  g_autoptr (GPtrArray) cancellables = g_ptr_array_new_with_free_func (g_object_unref);

  for (GList *link = self->attempts.head; link != NULL; link = link->next)
    {
      HoistAttempt *attempt = link->data;

      if (attempt->chore != NULL && interrupt == HOIST_INTERRUPT_CANCEL)
        continue;
      attempt->interrupt = MAX (attempt->interrupt, interrupt);
      g_ptr_array_add (cancellables, g_object_ref (attempt->cancellable));
    }

  /* Their handlers may end attempts, which changes the list. */
  for (guint i = 0; i < cancellables->len; i++)
    g_cancellable_cancel (g_ptr_array_index (cancellables, i));
}

void
hoist_scheduler_pause (HoistScheduler *self, HoistJobId id)
{
  g_return_if_fail (_hoist_scheduler_has_job (self, id));

  if (is_in (self, id, HOIST_JOB_READY) || is_in (self, id, HOIST_JOB_RUNNING))
    _hoist_scheduler_record (self, id)->pause_round = self->pause_round;
  if (is_in (self, id, HOIST_JOB_RUNNING))
    interrupt_job (self, id, HOIST_INTERRUPT_PAUSE);
}

void
hoist_scheduler_pause_all (HoistScheduler *self)
{
  self->paused = TRUE;
  interrupt_all (self, HOIST_INTERRUPT_PAUSE);
}

void
hoist_scheduler_resume (HoistScheduler *self, HoistJobId id)
{
  g_return_if_fail (_hoist_scheduler_has_job (self, id));

  HoistRecord *job = _hoist_scheduler_record (self, id);
  if (job->pause_round == self->pause_round && job->place == HOIST_PLACE_LANE)
    {
      _hoist_scheduler_unlink (self, id);
      _hoist_scheduler_link (self, id, TRUE);
    }
  job->pause_round = 0;
  _hoist_scheduler_wake (self);
}

void
hoist_scheduler_resume_all (HoistScheduler *self)
{
  self->paused = FALSE;
  if (++self->pause_round == 0)
    {
      for (HoistJobId id = 1; id <= self->table.last_id; id++)
        _hoist_scheduler_record (self, id)->pause_round = 0;
      self->pause_round = 1;
    }

  for (guint i = 0; i < HOIST_N_LANES; i++)
    hoist_lane_splice (&self->lanes[i], &self->table, &self->parked[i], TRUE);
  _hoist_scheduler_wake (self);
}

void
hoist_scheduler_cancel (HoistScheduler *self, HoistJobId id)
{
  g_return_if_fail (_hoist_scheduler_has_job (self, id));

  _hoist_scheduler_wake (self);
  if (is_in (self, id, HOIST_JOB_READY))
    _hoist_scheduler_move_to_failed (self, id, self->cancelled);
  else if (is_in (self, id, HOIST_JOB_RUNNING))
    interrupt_job (self, id, HOIST_INTERRUPT_CANCEL);
}

void
hoist_scheduler_cancel_all (HoistScheduler *self)
{
  self->discarded = self->run != NULL;
  self->retry_sweep = (HoistSweep){ 0 };
  self->cancel_sweep = (HoistSweep){ .last = self->table.last_id };
  for (GList *link = self->cascades.head; link != NULL; link = link->next)
    _hoist_scheduler_record (self, GPOINTER_TO_UINT (link->data))->reviving = FALSE;

  _hoist_scheduler_wake (self);
  interrupt_all (self, HOIST_INTERRUPT_CANCEL);
  _hoist_scheduler_sweep_slice (self);
}

static void
lift_stop (HoistScheduler *self)
{
  self->n_counted_failures = 0;
  self->blocking_failed = FALSE;
  self->discarded = FALSE;
  _hoist_scheduler_plan_batch (self);
  _hoist_scheduler_wake (self);
}

static void
retry_with_dependants (HoistScheduler *self, HoistJobId id, gboolean at_head)
{
  HoistRecord *job = _hoist_scheduler_record (self, id);

  if (job->kind == HOIST_JOB_BLOCKING && _hoist_scheduler_is_cancelled (self, id))
    {
      _hoist_scheduler_cascade (self, id);
      job->reviving = TRUE;
    }
  _hoist_scheduler_move_to_ready (self, id, at_head);
}

void
hoist_scheduler_retry (HoistScheduler *self, HoistJobId id)
{
  g_return_if_fail (_hoist_scheduler_has_job (self, id));

  if (!is_in (self, id, HOIST_JOB_FAILED))
    return;
  lift_stop (self);
  retry_with_dependants (self, id, TRUE);

  /* It needs the cancelled jobs above it, but not their other dependants. */
  while ((id = _hoist_scheduler_record (self, id)->parent) != HOIST_NO_JOB &&
         hoist_scheduler_get_state (self, id) != HOIST_JOB_COMPLETED)
    if (is_in (self, id, HOIST_JOB_FAILED) && _hoist_scheduler_is_cancelled (self, id))
      _hoist_scheduler_move_to_ready (self, id, TRUE);
}

void
hoist_scheduler_retry_all (HoistScheduler *self)
{
  self->cancel_sweep = (HoistSweep){ 0 };
  self->retry_sweep = (HoistSweep){ .last = self->table.last_id };
  for (GList *link = self->attempts.head; link != NULL; link = link->next)
    {
      HoistAttempt *attempt = link->data;

      attempt->interrupt = MIN (attempt->interrupt, HOIST_INTERRUPT_PAUSE);
    }

  lift_stop (self);
  _hoist_scheduler_sweep_slice (self);
}

void
hoist_scheduler_move_to_front (HoistScheduler *self, HoistJobId id)
{
  g_return_if_fail (_hoist_scheduler_has_job (self, id));

  if (!is_in (self, id, HOIST_JOB_READY))
    return;
  _hoist_scheduler_hide (self, id);
  _hoist_scheduler_record (self, id)->pinned = TRUE;
  _hoist_scheduler_show (self, id);

  while (id != HOIST_NO_JOB && is_in (self, id, HOIST_JOB_READY))
    {
      HoistRecord *job = _hoist_scheduler_record (self, id);

      _hoist_scheduler_unlink (self, id);
      job->front = TRUE;
      _hoist_scheduler_link (self, id, TRUE);
      id = job->parent;
    }
  _hoist_scheduler_wake (self);
}

/* Has the dependants of a blocking job follow it, in slices. */
void
_hoist_scheduler_cascade (HoistScheduler *self, HoistJobId id)
{
  HoistRecord *job = _hoist_scheduler_record (self, id);

  if (!job->cascading)
    g_queue_push_tail (&self->cascades, GUINT_TO_POINTER (id));
  job->cascading = TRUE;
  job->reviving = FALSE;
}

static void
cascade_step (HoistScheduler *self)
{
  HoistJobId id = GPOINTER_TO_UINT (g_queue_peek_head (&self->cascades));
  HoistRecord *job = _hoist_scheduler_record (self, id);
  HoistJobId waiting = HOIST_NO_JOB;

  for (guint i = 0; i < HOIST_N_LANES && waiting == HOIST_NO_JOB; i++)
    waiting = job->blocker->waiting[i].head;

  if (waiting != HOIST_NO_JOB && _hoist_scheduler_is_cancelled (self, id))
    _hoist_scheduler_move_to_failed (self, waiting, self->cancelled);
  else if (job->reviving && job->blocker->cancelled.head != HOIST_NO_JOB)
    retry_with_dependants (self, job->blocker->cancelled.head, FALSE);
  else
    {
      job->cascading = job->reviving = FALSE;
      g_queue_pop_head (&self->cascades);
    }
}

static gboolean
sweep_step (HoistScheduler *self)
{
  if (!hoist_sweep_is_done (&self->cancel_sweep))
    {
      HoistJobId id = ++self->cancel_sweep.visited;

      if (is_in (self, id, HOIST_JOB_READY))
        _hoist_scheduler_move_to_failed (self, id, self->cancelled);
    }
  else if (!hoist_sweep_is_done (&self->retry_sweep))
    {
      HoistJobId id = ++self->retry_sweep.visited;

      if (is_in (self, id, HOIST_JOB_FAILED))
        _hoist_scheduler_move_to_ready (self, id, FALSE);
    }
  else if (!g_queue_is_empty (&self->cascades))
    cascade_step (self);
  else if (!hoist_sweep_is_done (&self->filter_sweep))
    _hoist_scheduler_show (self, ++self->filter_sweep.visited);
  else
    return FALSE;
  return TRUE;
}

gboolean
_hoist_scheduler_has_sweeps (HoistScheduler *self)
{
  return !hoist_sweep_is_done (&self->cancel_sweep) || !hoist_sweep_is_done (&self->retry_sweep) ||
         !g_queue_is_empty (&self->cascades);
}

void
_hoist_scheduler_sweep_slice (HoistScheduler *self)
{
  gint64 deadline = g_get_monotonic_time () + HOIST_SLICE_US;

  if (self->sweeping)
    return;

  self->sweeping = TRUE;
  for (guint steps = 1; sweep_step (self); steps++)
    if (steps % STEPS_PER_CLOCK_READING == 0 && g_get_monotonic_time () >= deadline)
      break;
  self->sweeping = FALSE;
}
