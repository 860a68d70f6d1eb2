/* Random job trees under random calls, made from outside and from within the scheduler's own
 * callbacks. The seeds are fixed; `-m thorough` tries many more. */
#include "scheduler-rig.h"

#define N_STEPS 300

typedef struct
{
  Rig rig;
  GRand *rand;
  guint max_parallel;
  HoistBlockingScope scope;
  guint hidden_residue; /* the filter hides ids that leave this when divided by three */
  gboolean paused;
  gboolean closed;
  gboolean meddling;
} Trial;

static guint
roll (Trial *trial, guint sides)
{
  return g_rand_int_range (trial->rand, 0, (int) sides);
}

static guint
count_running (Rig *rig, gboolean blocking_only)
{
  guint count = 0;

  for (HoistJobId id = 1; id <= rig->works->len; id++)
    count += work_of (rig, id)->state == HOIST_JOB_RUNNING &&
             (!blocking_only || work_of (rig, id)->kind == HOIST_JOB_BLOCKING);
  return count;
}

static gboolean
has_free_slot (Trial *trial, const Work *but_for)
{
  Rig *rig = &trial->rig;
  guint running = count_running (rig, FALSE) - (but_for != NULL);
  guint blocking =
    count_running (rig, TRUE) - (but_for != NULL && but_for->kind == HOIST_JOB_BLOCKING);

  return rig->running && !trial->paused && !trial->closed && running < trial->max_parallel &&
         (trial->scope == HOIST_BLOCKING_SUBTREE || blocking == 0) &&
         hoist_scheduler_get_stop (rig->scheduler) == HOIST_STOP_NONE;
}

static gboolean
is_released (Rig *rig, const Work *work)
{
  return work->parent == HOIST_NO_JOB || work_of (rig, work->parent)->state == HOIST_JOB_COMPLETED;
}

static gboolean
is_shown (gpointer work, gpointer trial)
{
  return ((Work *) work)->id % 3 != ((Trial *) trial)->hidden_residue;
}

static void
end_some_job (Trial *trial, HoistJobId from)
{
  Rig *rig = &trial->rig;
  guint how = roll (trial, 10);

  for (guint i = 0; i < rig->works->len; i++)
    {
      Work *work = work_of (rig, (from + i) % rig->works->len + 1);

      if (work->task == NULL)
        continue;
      if (how < 6)
        complete_work (work);
      else if (how < 9)
        fail_work (work, how != 8);
      else
        hoist_task_defer (g_steal_pointer (&work->task), 0);
      return;
    }
}

static void
change_options (Trial *trial)
{
  trial->max_parallel = 1 + roll (trial, 6);
  trial->scope = roll (trial, 4) == 0 ? HOIST_BLOCKING_ALL : HOIST_BLOCKING_SUBTREE;
  g_object_set (trial->rig.scheduler, "max-parallel", trial->max_parallel, "blocking-scope",
                trial->scope, "max-failed", roll (trial, 8), "stop-on-blocking-error",
                roll (trial, 4) == 0, NULL);
}

static void
resume_all (Trial *trial)
{
  for (HoistJobId id = 1; id <= trial->rig.works->len; id++)
    work_of (&trial->rig, id)->paused = FALSE;
  trial->paused = trial->closed = FALSE;
  hoist_scheduler_resume_all (trial->rig.scheduler);
  hoist_scheduler_set_closed (trial->rig.scheduler, FALSE);
}

static void
act (Trial *trial)
{
  g_autoptr (GError) error = g_error_new_literal (G_IO_ERROR, G_IO_ERROR_FAILED, "disproved");
  const HoistFailure failure = { error, NULL, TRUE };
  Rig *rig = &trial->rig;
  HoistScheduler *scheduler = rig->scheduler;
  Work *work = work_of (rig, 1 + roll (trial, rig->works->len));
  HoistJobId folder = work->kind == HOIST_JOB_BLOCKING ? work->id : work->parent;

  switch (roll (trial, 50))
    {
    case 0 ... 13:
      add (rig, roll (trial, 3), roll (trial, 8) > 0 ? folder : HOIST_NO_JOB);
      break;
    case 14:
      restore (rig, roll (trial, 3), folder, roll (trial, 2) ? &failure : NULL);
      break;
    case 15 ... 17:
      hoist_scheduler_retry (scheduler, work->id);
      break;
    case 18:
      hoist_scheduler_retry_all (scheduler);
      break;
    case 19 ... 20:
      hoist_scheduler_cancel (scheduler, work->id);
      break;
    case 21:
      if (roll (trial, 4) == 0)
        hoist_scheduler_cancel_all (scheduler);
      break;
    case 22 ... 23:
      work->paused = work->state == HOIST_JOB_READY || work->state == HOIST_JOB_RUNNING;
      hoist_scheduler_pause (scheduler, work->id);
      break;
    case 24:
      work->paused = FALSE;
      hoist_scheduler_resume (scheduler, work->id);
      break;
    case 25:
      if (roll (trial, 2))
        hoist_scheduler_set_closed (scheduler, trial->closed = TRUE);
      else
        {
          trial->paused = TRUE;
          hoist_scheduler_pause_all (scheduler);
        }
      break;
    case 26 ... 28:
      resume_all (trial);
      break;
    case 29 ... 30:
      hoist_scheduler_move_to_front (scheduler, work->id);
      break;
    case 31:
      if (work->state == HOIST_JOB_COMPLETED)
        {
          work->revoked = TRUE;
          hoist_scheduler_revoke (scheduler, work->id, &failure);
        }
      break;
    case 32:
      change_options (trial);
      break;
    case 33:
      trial->hidden_residue = roll (trial, 6);
      hoist_scheduler_set_filter (scheduler, is_shown, trial);
      break;
    default:
      end_some_job (trial, work->id);
    }
}

static void
meddle (Rig *rig, Work *work)
{
  Trial *trial = (Trial *) rig;

  if (trial->meddling && roll (trial, 8) == 0)
    act (trial);
}

static void
on_moved (Rig *rig, Work *work)
{
  if (work->state == HOIST_JOB_RUNNING)
    {
      g_assert_true (has_free_slot ((Trial *) rig, work));
      g_assert_true (is_released (rig, work));
      g_assert_false (work->paused);
    }
  meddle (rig, work);
}

static void
check_jobs (Trial *trial)
{
  Rig *rig = &trial->rig;
  guint counts[HOIST_N_JOB_STATES] = { 0 };
  gboolean slot_is_free = has_free_slot (trial, NULL);

  for (HoistJobId id = 1; id <= rig->works->len; id++)
    {
      Work *work = work_of (rig, id);

      counts[work->state]++;
      g_assert_cmpint (hoist_scheduler_get_state (rig->scheduler, id), ==, work->state);
      g_assert_true ((work->task != NULL) == (work->state == HOIST_JOB_RUNNING));
      if (work->state != HOIST_JOB_READY)
        continue;
      g_assert_false (slot_is_free && is_released (rig, work) && !work->paused);
      g_assert_false (_hoist_scheduler_is_cancelled (rig->scheduler, work->parent) &&
                      !work_of (rig, work->parent)->revoked);
    }

  for (guint state = 0; state < HOIST_N_JOB_STATES; state++)
    g_assert_cmpuint (hoist_scheduler_get_count (rig->scheduler, state), ==, counts[state]);
}

static void
check_models (Trial *trial)
{
  Rig *rig = &trial->rig;

  publish (rig);
  g_autofree guint *times_shown = g_new0 (guint, rig->works->len + 1);
  for (guint state = 0; state < HOIST_N_JOB_STATES; state++)
    for (guint i = 0; i < rig->mirrors[state]->len; i++)
      {
        HoistJobId id = g_array_index (rig->mirrors[state], HoistJobId, i);

        g_assert_cmpuint (id_at (hoist_scheduler_get_queue (rig->scheduler, state), i), ==, id);
        g_assert_cmpint (work_of (rig, id)->state, ==, state);
        times_shown[id]++;
      }
  for (HoistJobId id = 1; id <= rig->works->len; id++)
    g_assert_cmpuint (times_shown[id], ==, is_shown (work_of (rig, id), trial));
}

static void
complete_at_once (Rig *rig, Work *work)
{
  g_autofree char *expected = g_strdup_printf ("result %u", work->parent);

  /* A restored parent has no result. */
  if (work->parent != HOIST_NO_JOB && work_of (rig, work->parent)->starts > 0)
    g_assert_cmpstr (work->parent_result, ==, expected);
  complete_work (work);
}

/* Whatever has happened, Retry All gets every job done. */
static void
finish (Trial *trial)
{
  Rig *rig = &trial->rig;

  trial->meddling = FALSE;
  rig->on_start = complete_at_once;
  resume_all (trial);
  hoist_scheduler_retry_all (rig->scheduler);
  for (HoistJobId id = 1; id <= rig->works->len; id++)
    if (work_of (rig, id)->task != NULL)
      complete_work (work_of (rig, id));
  settle ();

  g_assert_false (rig->running);
  g_assert_cmpuint (rig->outcomes->len, ==, rig->works->len);
  for (guint i = 0; i < rig->outcomes->len; i++)
    {
      g_assert_cmpuint (g_array_index (rig->outcomes, HoistOutcome, i).id, ==, i + 1);
      g_assert_cmpint (g_array_index (rig->outcomes, HoistOutcome, i).state, ==,
                       HOIST_JOB_COMPLETED);
    }
}

static void
run_trial (guint seed)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  Trial trial = { .rand = rand, .hidden_residue = 3, .meddling = seed % 2 };
  Rig *rig = &trial.rig;

  rig_set_up (rig, NULL);
  rig->on_start = meddle;
  rig->on_moved = on_moved;
  change_options (&trial);
  add (rig, HOIST_JOB_BLOCKING, HOIST_NO_JOB);

  for (guint step = 0; step < N_STEPS; step++)
    {
      if (!rig->running)
        run (rig, NULL);
      for (guint calls = 1 + roll (&trial, 2); calls > 0; calls--)
        act (&trial);
      settle ();
      check_jobs (&trial);
      if (roll (&trial, 10) == 0)
        check_models (&trial);
    }

  if (!rig->running)
    {
      rig->running = TRUE;
      hoist_scheduler_run_async (rig->scheduler, NULL, rig_run_ended, rig);
    }
  finish (&trial);
  check_models (&trial);
  rig_tear_down (rig, NULL);
}

static void
test_random_trees (void)
{
  for (guint seed = 1; seed <= (g_test_thorough () ? 5000U : 100U); seed++)
    run_trial (seed);
}

/* Enough scattered changes that signals have to span unchanged rows. */
static void
test_scattered_changes (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  Trial trial = { .rand = rand, .hidden_residue = 3 };
  Rig *rig = &trial.rig;

  rig_set_up (rig, NULL);
  for (guint round = 0; round < 8; round++)
    {
      for (guint i = 0; i < 900; i++)
        {
          add (rig, HOIST_JOB_SHORT, HOIST_NO_JOB);
          hoist_scheduler_cancel (rig->scheduler, 1 + roll (&trial, rig->works->len));
          hoist_scheduler_retry (rig->scheduler, 1 + roll (&trial, rig->works->len));
        }
      hoist_scheduler_move_to_front (rig->scheduler, 1 + roll (&trial, rig->works->len));
      trial.hidden_residue = roll (&trial, 6);
      hoist_scheduler_set_filter (rig->scheduler, is_shown, &trial);
      check_models (&trial);
    }
  rig_tear_down (rig, NULL);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/random/trees", test_random_trees);
  g_test_add_func ("/random/scattered-changes", test_scattered_changes);
  return g_test_run ();
}
