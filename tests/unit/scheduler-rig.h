/* A scheduler whose jobs run until the test ends them, and copies of its four models that are kept
 * only by replaying "items-changed". */
#pragma once

#include "scheduler/hoist-scheduler-private.h"

typedef struct
{
  HoistJobId id;
  HoistJobId parent;
  HoistJobKind kind;
  HoistJobState state; /* as `moved` has told it */
  GTask *task;
  gpointer parent_result;
  guint starts;
  gboolean paused;
  gboolean revoked;
} Work;

typedef struct _Rig Rig;
struct _Rig
{
  HoistScheduler *scheduler;
  GPtrArray *works;
  GString *log; /* ids as they start, "c" for a chore, and the hooks */
  GArray *mirrors[HOIST_N_JOB_STATES];
  GArray *outcomes;
  guint n_runs_ended;
  gboolean running;
  void (*on_start) (Rig *rig, Work *work);
  void (*on_moved) (Rig *rig, Work *work);
};

static inline Work *
work_of (Rig *rig, HoistJobId id)
{
  return g_ptr_array_index (rig->works, id - 1);
}

static inline void
rig_start_job (GTask *task, gpointer data, gpointer parent_result, gpointer user_data)
{
  Rig *rig = user_data;
  Work *work = data;

  g_assert_null (work->task);
  work->task = task;
  work->parent_result = parent_result;
  work->starts++;
  g_string_append_printf (rig->log, work->id != HOIST_NO_JOB ? "%u " : "c ", work->id);
  if (rig->on_start != NULL)
    rig->on_start (rig, work);
}

static inline void
rig_moved (gpointer data, HoistJobState from, HoistJobState to, gpointer user_data)
{
  Rig *rig = user_data;
  Work *work = data;

  g_assert_cmpint (work->state, ==, from);
  g_assert_cmpint (from, !=, to);
  g_assert_true ((to == HOIST_JOB_FAILED) ==
                 (hoist_scheduler_get_failure (rig->scheduler, work->id) != NULL));
  work->state = to;
  if (to == HOIST_JOB_COMPLETED || to == HOIST_JOB_FAILED)
    work->paused = FALSE;
  if (rig->on_moved != NULL)
    rig->on_moved (rig, work);
}

static inline HoistJobId
id_at (GListModel *model, guint position)
{
  g_autoptr (HoistJob) item = g_list_model_get_item (model, position);

  return hoist_job_get_id (item);
}

static inline void
replay (GListModel *model, guint position, guint removed, guint added, GArray *mirror)
{
  g_assert_cmpuint (position + removed, <=, mirror->len);
  g_array_remove_range (mirror, position, removed);
  for (guint i = position; i < position + added; i++)
    {
      HoistJobId id = id_at (model, i);

      g_array_insert_val (mirror, i, id);
    }
  g_assert_cmpuint (g_list_model_get_n_items (model), ==, mirror->len);
}

static inline void
rig_set_up (Rig *rig, gconstpointer unused)
{
  const HoistJobFuncs funcs = { rig_start_job, rig_start_job, rig_moved, g_free };

  *rig = (Rig){
    .scheduler = hoist_scheduler_new (HOIST_TYPE_JOB, &funcs, rig),
    .works = g_ptr_array_new_with_free_func (g_free),
    .log = g_string_new (NULL),
  };
  for (guint state = 0; state < HOIST_N_JOB_STATES; state++)
    {
      rig->mirrors[state] = g_array_new (FALSE, FALSE, sizeof (HoistJobId));
      g_signal_connect (hoist_scheduler_get_queue (rig->scheduler, state), "items-changed",
                        G_CALLBACK (replay), rig->mirrors[state]);
    }
}

static inline void
settle (void)
{
  while (g_main_context_iteration (NULL, FALSE))
    ;
}

/* Lets the models catch up, without waiting out the time between batches. */
static inline void
publish (Rig *rig)
{
  for (settle (); rig->scheduler->batch_state != HOIST_BATCH_NONE; settle ())
    g_source_set_ready_time (rig->scheduler->batch_source, 0);
}

static inline HoistJobId
add (Rig *rig, HoistJobKind kind, HoistJobId parent)
{
  Work *work = g_new (Work, 1);

  *work = (Work){ .id = rig->works->len + 1, .parent = parent, .kind = kind };
  g_ptr_array_add (rig->works, work);
  g_assert_cmpuint (hoist_scheduler_add (rig->scheduler, kind, parent, work), ==, work->id);
  return work->id;
}

static inline HoistJobId
restore (Rig *rig, HoistJobKind kind, HoistJobId parent, const HoistFailure *failure)
{
  Work *work = g_new (Work, 1);

  *work = (Work){ .id = rig->works->len + 1, .parent = parent, .kind = kind };
  work->state = failure != NULL ? HOIST_JOB_FAILED : HOIST_JOB_COMPLETED;
  g_ptr_array_add (rig->works, work);
  return hoist_scheduler_restore (rig->scheduler, kind, parent, work, failure);
}

static inline void
rig_run_ended (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  Rig *rig = user_data;

  g_assert_true (rig->running);
  g_clear_pointer (&rig->outcomes, g_array_unref);
  rig->outcomes = hoist_scheduler_run_finish (rig->scheduler, result, &error);
  g_assert_no_error (error);
  rig->running = FALSE;
  rig->n_runs_ended++;
}

static inline void
run (Rig *rig, GCancellable *cancellable)
{
  rig->running = TRUE;
  hoist_scheduler_run_async (rig->scheduler, cancellable, rig_run_ended, rig);
  settle ();
}

static inline void
complete_work (Work *work)
{
  g_assert_nonnull (work->task);
  hoist_task_complete (g_steal_pointer (&work->task), g_strdup_printf ("result %u", work->id));
}

static inline void
fail_work (Work *work, gboolean counts)
{
  GTask *task = g_steal_pointer (&work->task);
  GError *error = NULL;

  g_assert_nonnull (task);
  if (!g_cancellable_set_error_if_cancelled (g_task_get_cancellable (task), &error))
    error = g_error_new_literal (G_IO_ERROR, G_IO_ERROR_FAILED, "short");
  hoist_task_fail (task, error, "detail", counts);
}

static inline void
rig_tear_down (Rig *rig, gconstpointer unused)
{
  rig->on_start = rig->on_moved = NULL;
  hoist_scheduler_abandon_run (rig->scheduler);
  for (guint i = 0; i < rig->works->len; i++)
    if (work_of (rig, i + 1)->task != NULL)
      fail_work (work_of (rig, i + 1), FALSE);
  settle ();

  g_assert_false (rig->running);
  g_assert_finalize_object (rig->scheduler);
  for (guint state = 0; state < HOIST_N_JOB_STATES; state++)
    {
      g_assert_cmpuint (rig->mirrors[state]->len, ==, 0);
      g_array_unref (rig->mirrors[state]);
    }
  g_clear_pointer (&rig->outcomes, g_array_unref);
  g_ptr_array_unref (rig->works);
  g_string_free (rig->log, TRUE);
}
