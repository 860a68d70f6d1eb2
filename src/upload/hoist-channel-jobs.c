/* Runs a channel's jobs and chores on worker threads, and applies the policy to how they end. */
#include "config.h"

#include <glib/gi18n.h>

#include "upload/hoist-channel-private.h"
#include "upload/hoist-local.h"
#include "upload/hoist-policy.h"

/* Files wait for the rest of their folder this long, or so many times as long as a check takes. */
#define CHECK_DELAY_US (10 * G_TIME_SPAN_SECOND)
#define CHECK_DELAY_FACTOR 20
#define ROWS_PER_TURN 2000

typedef struct
{
  HoistEntry *entry;
  GArray *batch;   /* a check's */
  HoistCrew *crew; /* that a part is to be sent for */
  guint8 attempts;
  guint n_booked; /* of the batch */
  GError *error;  /* for all of it */
} Chore;

typedef struct _Attempt Attempt;
struct _Attempt
{
  HoistWork work;
  HoistChannel *channel;
  GTask *task;
  HoistEntry *entry;
  Chore *chore; /* NULL for a job */
  gboolean (*run) (HoistWork *work, GError **error);
  void (*end) (HoistChannel *self, Attempt *attempt);
  GError *error;
  gint64 started_at;
  GList link;
};

static gboolean
on_attempt_ended (gpointer data)
{
  g_autofree Attempt *attempt = data;
  g_autoptr (HoistChannel) self = attempt->channel;

  if (attempt->error == NULL && (attempt->chore == NULL || attempt->chore->batch != NULL))
    hoist_gate_note_success (self->gate);
  _hoist_channel_update_limit (self);
  g_queue_unlink (&self->attempts, &attempt->link);
  self->bytes_sent += attempt->work.progress;
  attempt->end (self, attempt);

  g_clear_pointer (&attempt->work.link, hoist_link_unref);
  hoist_sent_clear (&attempt->work.sent);
  g_free (attempt->work.stored_as);
  g_clear_error (&attempt->error);
  if (self->attempts.length == 0)
    _hoist_channel_update_flow (self);
  return G_SOURCE_REMOVE;
}

void
_hoist_channel_run_attempt (gpointer data, gpointer unused)
{
  Attempt *attempt = data;

  if (attempt->work.link != NULL)
    attempt->run (&attempt->work, &attempt->error);
  else
    g_set_error_literal (&attempt->error, G_IO_ERROR, G_IO_ERROR_CANCELLED, _ ("Cancelled"));
  g_idle_add_full (G_PRIORITY_DEFAULT, on_attempt_ended, attempt, NULL);
}

static void
start_attempt (HoistChannel *self, Attempt plan)
{
  Attempt *attempt = g_memdup2 (&plan, sizeof plan);
  HoistLink *link = hoist_gate_get_link (self->gate);

  attempt->channel = g_object_ref (self);
  attempt->work.link = link != NULL ? hoist_link_ref (link) : NULL;
  attempt->work.entry = attempt->entry;
  attempt->work.cancellable = g_task_get_cancellable (attempt->task);
  attempt->started_at = g_get_monotonic_time ();
  attempt->link.data = attempt;
  g_queue_push_tail_link (&self->attempts, &attempt->link);
  g_thread_pool_push (self->workers, attempt, NULL);
}

/* Returns the milliseconds until the next attempt, or -1 if there is to be none. */
static int
plan_retry (HoistChannel *self, Attempt *attempt, guint8 *attempts)
{
  const GError *error = attempt->error;
  HoistTrouble trouble = hoist_classify (error);

  if (attempt->work.advanced)
    {
      *attempts = 0;
      hoist_gate_note_success (self->gate);
    }
  if (self->giving_up)
    return -1;

  if (trouble == HOIST_TROUBLE_OUTAGE || trouble == HOIST_TROUBLE_NEEDS_USER)
    {
      /* What is throttled time and again while the rest gets through is no outage. */
      if (error->code == HOIST_ERROR_THROTTLED && hoist_gate_is_healthy (self->gate) &&
          ++*attempts >= hoist_get_max_attempts (error))
        return -1;
      return (int) hoist_gate_note_trouble (self->gate, attempt->work.link, error) + 10;
    }

  if (!g_error_matches (error, HOIST_ERROR, HOIST_ERROR_INTERRUPTED))
    hoist_gate_note_success (self->gate); /* it has answered, at least */
  /* Waiting for a file to settle is cheap; sending it in vain is not. */
  if (error->code == HOIST_ERROR_SOURCE_CHANGED && attempt->work.has_sent)
    *attempts += 9;
  if (trouble == HOIST_TROUBLE_PASSING && ++*attempts < hoist_get_max_attempts (error))
    return (int) hoist_get_retry_delay (*attempts);
  return trouble == HOIST_TROUBLE_OWN && attempt->work.advanced &&
             error->code == HOIST_ERROR_TOO_LARGE
           ? 0
           : -1;
}

static void
park (HoistChannel *self, GTask *task, HoistEntry *entry)
{
  hoist_scheduler_pause (self->scheduler, entry->job);
  hoist_task_fail (task, g_error_copy (entry->drop->obstacle), NULL, FALSE);
}

static void
await_check (HoistChannel *self, HoistEntry *entry, HoistSent *sent)
{
  HoistBranch *branch = entry->parent->branch;

  if (branch->sent == NULL)
    {
      branch->sent = g_array_new (FALSE, FALSE, sizeof (HoistSent));
      g_array_set_clear_func (branch->sent, hoist_sent_clear);
      branch->check_by =
        g_get_monotonic_time () + MAX (CHECK_DELAY_US, CHECK_DELAY_FACTOR * branch->last_check_us);
      g_hash_table_add (self->unchecked, entry->parent);
    }
  sent->entry = entry;
  g_array_append_val (branch->sent, *sent);
  *sent = (HoistSent){ 0 };
}

static void
complete_job (HoistChannel *self, Attempt *attempt)
{
  HoistEntry *entry = attempt->entry;

  entry->drop->obstructed_since = g_get_monotonic_time ();
  entry->result = attempt->work.result;
  entry->has_leftovers = FALSE;
  if (g_strcmp0 (entry->stored_as, attempt->work.stored_as) != 0)
    {
      g_free (entry->stored_as);
      entry->stored_as = g_steal_pointer (&attempt->work.stored_as);
    }
  if (entry->result == HOIST_RESULT_SENT)
    await_check (self, entry, &attempt->work.sent);
  hoist_task_complete (attempt->task, NULL);
}

static void
end_job (HoistChannel *self, Attempt *attempt)
{
  HoistEntry *entry = attempt->entry;
  const HoistWork *work = &attempt->work;
  GError *error = attempt->error;
  int delay;

  hoist_ledger_set_progress (self->ledger, entry, work->resumed + work->progress, work->size);
  entry->has_leftovers |= work->has_leftovers;
  entry->drop->may_have_leftovers |= work->has_leftovers;
  entry->replaceable = work->replaceable;
  entry->unsettled = g_error_matches (error, HOIST_ERROR, HOIST_ERROR_SOURCE_CHANGED);
  if (error == NULL)
    {
      complete_job (self, attempt);
      return;
    }

  if (hoist_classify (error) == HOIST_TROUBLE_OBSTACLE && !self->closing)
    {
      _hoist_channel_obstruct (self, entry, error);
      park (self, attempt->task, entry);
    }
  else if (!g_cancellable_is_cancelled (work->cancellable) &&
           (delay = plan_retry (self, attempt, &entry->attempts)) >= 0)
    hoist_task_defer (attempt->task, delay);
  else
    hoist_task_fail (attempt->task, g_steal_pointer (&attempt->error),
                     hoist_error_get_detail (error), hoist_counts_against_server (error));
}

static gboolean
do_job (HoistWork *work, GError **error)
{
  gboolean done;

  work->locked_at = hoist_link_lock_drop (work->link, work->entry->drop, error);
  if (work->locked_at == 0)
    return FALSE;

  done = work->entry->branch != NULL ? hoist_work_make_folder (work, error)
                                     : hoist_work_upload_file (work, error);
  hoist_local_explain (work->entry, error);
  return done;
}

static void call_crew (HoistWork *work, HoistCrew *crew, guint count);

void
_hoist_channel_run_job (GTask *task, gpointer data, gpointer parent_result, gpointer user_data)
{
  HoistChannel *self = user_data;
  HoistEntry *entry = data;

  if (_hoist_channel_is_obstructed (entry))
    park (self, task, entry);
  else if (entry->parent->result == HOIST_RESULT_SKIPPED_CONFLICT)
    {
      entry->result = HOIST_RESULT_SKIPPED_CONFLICT;
      hoist_task_complete (task, NULL);
    }
  else
    start_attempt (self, (Attempt){
                           .work = { .choice = hoist_entry_get_choice (entry),
                                     .attempts = entry->attempts,
                                     .size = entry->size,
                                     .replaceable = entry->replaceable,
                                     .call_crew = call_crew },
                           .task = task,
                           .entry = entry,
                           .run = do_job,
                           .end = end_job,
                         });
}

static void
chore_free (gpointer data)
{
  Chore *chore = data;

  g_clear_pointer (&chore->batch, g_array_unref);
  g_clear_error (&chore->error);
  g_clear_pointer (&chore->crew, hoist_crew_unref);
  g_free (chore);
}

static void
add_chore (HoistChannel *self, gboolean urgent, HoistJobFunc func, Chore plan)
{
  Chore *chore = g_memdup2 (&plan, sizeof plan);

  if (self->chores == NULL)
    self->chores = g_hash_table_new_full (NULL, NULL, chore_free, NULL);
  g_hash_table_add (self->chores, chore);
  if (!self->paused && !self->closing)
    hoist_gate_open (self->gate);
  hoist_scheduler_add_chore (self->scheduler, urgent, func, chore);
  _hoist_channel_wake (self);
}

static void
finish_chore (HoistChannel *self, GTask *task, Chore *chore)
{
  g_hash_table_remove (self->chores, chore);
  hoist_task_complete (task, NULL);
}

/* Returns whether it will run again. */
static gboolean
defer_chore (HoistChannel *self, Attempt *attempt)
{
  int delay = 0;

  if (attempt->error == NULL ||
      (!g_cancellable_is_cancelled (attempt->work.cancellable) &&
       (delay = plan_retry (self, attempt, &attempt->chore->attempts)) < 0))
    return FALSE;

  hoist_task_defer (attempt->task, delay);
  return TRUE;
}

/* A slice at a turn: one flat folder can have a million rows to book. */
static void
book_check (HoistChannel *self, GTask *task, Chore *chore)
{
  guint end = MIN (chore->n_booked + ROWS_PER_TURN, chore->batch->len);

  for (; chore->n_booked < end; chore->n_booked++)
    {
      HoistSent *sent = &g_array_index (chore->batch, HoistSent, chore->n_booked);
      GError *error = chore->error != NULL ? chore->error : sent->error;
      HoistFailure failure = { error, (char *) hoist_error_get_detail (error), TRUE };

      sent->entry->result = sent->result;
      if (error != NULL)
        hoist_scheduler_revoke (self->scheduler, sent->entry->job, &failure);
      else
        _hoist_channel_book (self, sent->entry, HOIST_JOB_COMPLETED);
      hoist_scheduler_touch (self->scheduler, sent->entry->job);
    }

  if (end < chore->batch->len)
    hoist_task_defer (task, 0);
  else
    finish_chore (self, task, chore);
}

static void
end_check (HoistChannel *self, Attempt *attempt)
{
  if (defer_chore (self, attempt))
    return;

  attempt->entry->branch->last_check_us = g_get_monotonic_time () - attempt->started_at;
  g_prefix_error (&attempt->error, "%s ", _ ("Sent, but it could not be checked."));
  attempt->chore->error = g_steal_pointer (&attempt->error);
  book_check (self, attempt->task, attempt->chore);
}

static void
run_check (GTask *task, gpointer data, gpointer parent_result, gpointer self)
{
  Chore *chore = data;

  if (chore->n_booked > 0)
    book_check (self, task, chore);
  else
    start_attempt (self, (Attempt){ .work.batch = chore->batch,
                                    .task = task,
                                    .entry = chore->entry,
                                    .chore = chore,
                                    .run = hoist_work_check,
                                    .end = end_check });
}

void
_hoist_channel_plan_check (HoistChannel *self, HoistEntry *folder)
{
  if (g_hash_table_remove (self->unchecked, folder))
    add_chore (self, TRUE, run_check,
               (Chore){ .entry = folder, .batch = g_steal_pointer (&folder->branch->sent) });
}

static void
end_sweep (HoistChannel *self, Attempt *attempt)
{
  HoistDrop *drop = attempt->entry->drop;

  if (defer_chore (self, attempt))
    return;

  if (attempt->entry == drop->root)
    drop->has_strays = attempt->error != NULL;
  if (attempt->entry == drop->root && drop->has_strays)
    g_signal_emit_by_name (self, "notice",
                           _ ("Parts of an unfinished file could not be removed from the server. "
                              "Hoist tries again when it next resumes."));
  drop->left--;
  _hoist_channel_settle_drop (self, drop);
  finish_chore (self, attempt->task, attempt->chore);
}

static void
run_sweep (GTask *task, gpointer data, gpointer parent_result, gpointer self)
{
  Chore *chore = data;

  start_attempt (self, (Attempt){ .task = task,
                                  .entry = chore->entry,
                                  .chore = chore,
                                  .run = hoist_work_sweep,
                                  .end = end_sweep });
}

void
_hoist_channel_plan_sweep (HoistChannel *self, HoistEntry *entry)
{
  entry->has_leftovers = FALSE;
  entry->drop->left++;
  add_chore (self, TRUE, run_sweep, (Chore){ .entry = entry });
}

static gboolean
send_part (HoistWork *work, GError **error)
{
  work->advanced = hoist_crew_send_part (((Attempt *) work)->chore->crew);
  return TRUE;
}

/* One part a turn, so that a lower limit or a waiting job soon gets the slot back. */
static void
end_part (HoistChannel *self, Attempt *attempt)
{
  if (attempt->work.advanced)
    hoist_task_defer (attempt->task, 0);
  else
    finish_chore (self, attempt->task, attempt->chore);
}

static void
run_part (GTask *task, gpointer data, gpointer parent_result, gpointer self)
{
  Chore *chore = data;

  start_attempt (
    self,
    (Attempt){
      .task = task, .entry = chore->entry, .chore = chore, .run = send_part, .end = end_part });
}

typedef struct
{
  Attempt *leader;
  HoistCrew *crew;
  guint count;
} Call;

static gboolean
on_crew_called (gpointer data)
{
  g_autofree Call *call = data;

  for (guint i = 0; i < call->count; i++)
    add_chore (call->leader->channel, FALSE, run_part,
               (Chore){ .entry = call->leader->entry, .crew = hoist_crew_ref (call->crew) });
  hoist_crew_unref (call->crew);
  return G_SOURCE_REMOVE;
}

/* Sources of one priority run in order, so the leader's attempt is still there. */
static void
call_crew (HoistWork *work, HoistCrew *crew, guint count)
{
  Call call = { (Attempt *) work, hoist_crew_ref (crew), count };

  g_idle_add_full (G_PRIORITY_DEFAULT, on_crew_called, g_memdup2 (&call, sizeof call), NULL);
}

goffset
_hoist_channel_count_sent (HoistChannel *self)
{
  goffset sent = self->bytes_sent;

  for (GList *link = self->attempts.head; link != NULL; link = link->next)
    sent += (goffset) g_atomic_pointer_get (&((Attempt *) link->data)->work.progress);
  return sent;
}

void
_hoist_channel_show_progress (HoistChannel *self)
{
  for (GList *link = self->attempts.head; link != NULL; link = link->next)
    {
      Attempt *attempt = link->data;
      goffset sent = (goffset) g_atomic_pointer_get (&attempt->work.resumed) +
                     (goffset) g_atomic_pointer_get (&attempt->work.progress);

      if (attempt->chore != NULL || sent == attempt->entry->sent)
        continue;
      hoist_ledger_set_progress (self->ledger, attempt->entry, sent, attempt->entry->size);
      hoist_scheduler_touch (self->scheduler, attempt->entry->job);
    }
}

void
_hoist_channel_update_limit (HoistChannel *self)
{
  guint limit = hoist_gate_get_limit (self->gate, self->parallel, self->attempts.length,
                                      _hoist_channel_count_sent (self));

  if (limit == self->limit)
    return;
  self->limit = limit;
  g_object_set (self->scheduler, "max-parallel", limit, NULL);
}
