/* Requests that take a slot but have no row: checks, sweeps, parts, and listings made ahead. */
#include "config.h"

#include <glib/gi18n.h>

#include "upload/hoist-channel-private.h"
#include "upload/hoist-place.h"

#define ROWS_PER_TURN 2000

typedef struct
{
  HoistEntry *entry;
  gboolean (*run) (HoistWork *work, GError **error);
  void (*end) (HoistChannel *self, HoistShift *shift);
  guint8 attempts;

  GArray *batch; /* a check's */
  guint n_booked;
  GError *error;   /* for all of the batch */
  HoistCrew *crew; /* that a part is to be sent for */
  char *path;      /* that a scout is to list */
} Chore;

static void
chore_free (gpointer data)
{
  Chore *chore = data;

  g_clear_pointer (&chore->batch, g_array_unref);
  g_clear_error (&chore->error);
  g_clear_pointer (&chore->crew, hoist_crew_unref);
  g_free (chore->path);
  g_free (chore);
}

static void
run_chore (GTask *task, gpointer data, gpointer parent_result, gpointer self)
{
  Chore *chore = data;

  _hoist_channel_start_shift (self, (HoistShift){ .work.batch = chore->batch,
                                                  .task = task,
                                                  .entry = chore->entry,
                                                  .chore = chore,
                                                  .run = chore->run,
                                                  .end = chore->end });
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
defer_chore (HoistChannel *self, HoistShift *shift)
{
  Chore *chore = shift->chore;
  int delay = 0;

  if (shift->error == NULL ||
      (!g_cancellable_is_cancelled (shift->work.cancellable) &&
       (delay = _hoist_channel_plan_retry (self, shift, &chore->attempts)) < 0))
    return FALSE;

  hoist_task_defer (shift->task, delay);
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
end_check (HoistChannel *self, HoistShift *shift)
{
  Chore *chore = shift->chore;

  if (defer_chore (self, shift))
    return;

  shift->entry->branch->last_check_us = g_get_monotonic_time () - shift->started_at;
  g_prefix_error (&shift->error, "%s ", _ ("Sent, but it could not be checked."));
  chore->error = g_steal_pointer (&shift->error);
  book_check (self, shift->task, chore);
}

static void
run_check (GTask *task, gpointer data, gpointer parent_result, gpointer self)
{
  Chore *chore = data;

  if (chore->n_booked > 0)
    book_check (self, task, chore);
  else
    run_chore (task, chore, NULL, self);
}

void
_hoist_channel_plan_check (HoistChannel *self, HoistEntry *folder)
{
  if (g_hash_table_remove (self->unchecked, folder))
    add_chore (self, TRUE, run_check,
               (Chore){ folder, hoist_work_check, end_check,
                        .batch = g_steal_pointer (&folder->branch->sent) });
}

static void
end_sweep (HoistChannel *self, HoistShift *shift)
{
  HoistDrop *drop = shift->entry->drop;

  if (defer_chore (self, shift))
    return;

  if (shift->entry == drop->root)
    drop->has_strays = shift->error != NULL;
  if (shift->entry == drop->root && drop->has_strays)
    g_signal_emit_by_name (self, "notice",
                           _ ("Parts of an unfinished file could not be removed from the server. "
                              "Hoist tries again when it next resumes."));
  drop->left--;
  _hoist_channel_settle_drop (self, drop);
  finish_chore (self, shift->task, shift->chore);
}

void
_hoist_channel_plan_sweep (HoistChannel *self, HoistEntry *entry)
{
  entry->has_leftovers = FALSE;
  entry->drop->left++;
  add_chore (self, TRUE, run_chore,
             (Chore){ .entry = entry, .run = hoist_work_sweep, .end = end_sweep });
}

static Chore *
get_chore (HoistWork *work)
{
  return ((HoistShift *) work)->chore;
}

static gboolean
send_part (HoistWork *work, GError **error)
{
  work->advanced = hoist_crew_send_part (get_chore (work)->crew);
  return TRUE;
}

/* One part a turn, so that a lower limit or a waiting job soon gets the slot back. */
static void
end_part (HoistChannel *self, HoistShift *shift)
{
  if (shift->work.advanced)
    hoist_task_defer (shift->task, 0);
  else
    finish_chore (self, shift->task, shift->chore);
}

typedef struct
{
  HoistShift *leader;
  HoistCrew *crew;
  guint count;
} Call;

static gboolean
on_crew_called (gpointer data)
{
  g_autofree Call *call = data;

  for (guint i = 0; i < call->count; i++)
    add_chore (
      call->leader->channel, FALSE, run_chore,
      (Chore){ call->leader->entry, send_part, end_part, .crew = hoist_crew_ref (call->crew) });
  hoist_crew_unref (call->crew);
  return G_SOURCE_REMOVE;
}

/* Sources of one priority run in order, so the leader's shift is still there. */
void
hoist_work_call_crew (HoistWork *work, HoistCrew *crew, guint count)
{
  Call call = { (HoistShift *) work, hoist_crew_ref (crew), count };

  g_idle_add_full (G_PRIORITY_DEFAULT, on_crew_called, g_memdup2 (&call, sizeof call), NULL);
}

/* The next folder that has to wait for others, below one that the server had already. */
static HoistEntry *
take_unscouted (HoistChannel *self)
{
  HoistEntry *folder;

  while ((folder = g_queue_pop_head (&self->unscouted)) != NULL)
    {
      const HoistEntry *above = folder;

      while (above->parent != NULL && hoist_entry_is_pending (above))
        above = above->parent;
      if (above != folder && above != folder->parent && above->result == HOIST_RESULT_FOLDER_FOUND)
        break;
    }
  return folder;
}

static gboolean
scout (HoistWork *work, GError **error)
{
  return hoist_link_lock_drop (work->link, work->entry->drop, error) != 0 &&
         hoist_place_glimpse (hoist_place_get (work->link->site, get_chore (work)->path), work,
                              error);
}

/* Trouble is left to the jobs, which will meet it too. */
static void
end_scout (HoistChannel *self, HoistShift *shift)
{
  if (shift->error != NULL && !g_error_matches (shift->error, HOIST_ERROR, HOIST_ERROR_NOT_FOUND))
    g_queue_clear (&self->unscouted);
  hoist_task_defer (shift->task, 0);
}

static void
run_scout (GTask *task, gpointer data, gpointer parent_result, gpointer user_data)
{
  HoistChannel *self = user_data;
  Chore *chore = data;

  chore->entry =
    hoist_scheduler_get_stop (self->scheduler) == HOIST_STOP_NONE ? take_unscouted (self) : NULL;
  if (chore->entry == NULL)
    {
      self->n_scouts--;
      finish_chore (self, task, chore);
      return;
    }

  /* Here, because the folders above it may yet be given other names. */
  g_free (chore->path);
  chore->path = hoist_entry_dup_remote_path (chore->entry);
  run_chore (task, chore, NULL, self);
}

/* A folder's job waits for the one above, so a tree that is there already would take a round trip a
 * level. Scouts fetch the listings ahead, in slots that would stand idle. */
void
_hoist_channel_plan_scouts (HoistChannel *self)
{
  HoistLink *link = hoist_gate_get_link (self->gate);

  /* Where starts are paced, none is spare. */
  if (link == NULL || !link->features->can_list || link->features->folders_have_ids ||
      self->is_paced)
    return;

  for (; self->n_scouts < MIN (self->unscouted.length, self->limit); self->n_scouts++)
    add_chore (self, FALSE, run_scout, (Chore){ .run = scout, .end = end_scout });
}
