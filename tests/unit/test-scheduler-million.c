/* A million jobs. Times are reported, as the main thread's CPU time, and never asserted.
 * `-m perf` runs every job, where the quick version runs the first 20,000. */
#include "scheduler/hoist-scheduler.h"

#include <malloc.h>
#include <time.h>

#define N_JOBS 1000000

typedef struct
{
  HoistScheduler *scheduler;
  GThreadPool *workers;
  guint n_started;
  guint n_to_start;
  guint n_signals;
  gboolean ended;
} Load;

static double
cpu_ms (void)
{
  struct timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return (double) now.tv_sec * 1e3 + (double) now.tv_nsec / 1e6;
}

static gsize
heap_in_use (void)
{
  struct mallinfo2 info = mallinfo2 ();

  return info.uordblks + info.hblkhd;
}

static void
complete_in_thread (gpointer task, gpointer user_data)
{
  hoist_task_complete (task, NULL);
}

static void
start_job (GTask *task, gpointer data, gpointer parent_result, gpointer user_data)
{
  Load *load = user_data;

  g_assert_cmpuint (GPOINTER_TO_UINT (data), ==, ++load->n_started);
  if (load->n_started == load->n_to_start)
    hoist_scheduler_abandon_run (load->scheduler);
  g_thread_pool_push (load->workers, task, NULL);
}

static void
count_signal (Load *load)
{
  load->n_signals++;
}

static void
on_run_ended (GObject *source, GAsyncResult *result, gpointer load)
{
  ((Load *) load)->ended = TRUE;
}

static gboolean
is_even (gpointer data, gpointer user_data)
{
  return GPOINTER_TO_UINT (data) % 2 == 0;
}

static void
wait_for_rows (Load *load, const char *step, HoistJobState state, guint n_rows)
{
  GListModel *queue = hoist_scheduler_get_queue (load->scheduler, state);
  double start = cpu_ms ();
  double longest = 0;

  load->n_signals = 0;
  while (g_list_model_get_n_items (queue) != n_rows)
    {
      double before = cpu_ms ();

      g_main_context_iteration (NULL, TRUE);
      double taken = cpu_ms () - before;
      longest = MAX (longest, taken);
    }
  g_test_message ("%s: %.0f ms, longest iteration %.1f ms, %u signals", step, cpu_ms () - start,
                  longest, load->n_signals);
  g_assert_cmpuint (load->n_signals, <, N_JOBS / 10);
}

static void
test_million (gconstpointer deep)
{
  const HoistJobFuncs funcs = { .run_blocking = start_job, .run_non_blocking = start_job };
  gsize heap_before = heap_in_use ();
  Load load = { .n_to_start = g_test_perf () ? N_JOBS : 20000 };
  HoistScheduler *scheduler = hoist_scheduler_new (HOIST_TYPE_JOB, &funcs, &load);

  load.scheduler = scheduler;
  load.workers = g_thread_pool_new (complete_in_thread, NULL, 1, TRUE, NULL);
  for (guint state = 0; state < HOIST_N_JOB_STATES; state++)
    g_signal_connect_swapped (hoist_scheduler_get_queue (scheduler, state), "items-changed",
                              G_CALLBACK (count_signal), &load);

  for (guint id = 1; id <= N_JOBS; id++)
    hoist_scheduler_add (scheduler, deep || id == 1 ? HOIST_JOB_BLOCKING : HOIST_JOB_SHORT,
                         deep ? id - 1 : id > 1, GUINT_TO_POINTER (id));
  wait_for_rows (&load, "show", HOIST_JOB_READY, N_JOBS);

  hoist_scheduler_set_filter (scheduler, is_even, NULL);
  wait_for_rows (&load, "filter", HOIST_JOB_READY, N_JOBS / 2);
  g_autoptr (HoistJob) item =
    g_list_model_get_item (hoist_scheduler_get_queue (scheduler, HOIST_JOB_READY), 333332);
  g_assert_cmpuint (hoist_job_get_id (item), ==, 666666);
  hoist_scheduler_set_filter (scheduler, NULL, NULL);
  wait_for_rows (&load, "unfilter", HOIST_JOB_READY, N_JOBS);

  if (deep)
    hoist_scheduler_cancel (scheduler, 1);
  else
    hoist_scheduler_cancel_all (scheduler);
  g_assert_cmpuint (hoist_scheduler_get_count (scheduler, HOIST_JOB_READY), >, 0);
  wait_for_rows (&load, "cancel", HOIST_JOB_FAILED, N_JOBS);

  gsize bytes_a_job = (heap_in_use () - heap_before) / N_JOBS;
  g_test_message ("%" G_GSIZE_FORMAT " bytes a job", bytes_a_job);
  g_assert_cmpuint (bytes_a_job, <=, deep ? 112 : 48);

  if (deep)
    hoist_scheduler_retry (scheduler, 1);
  else
    hoist_scheduler_retry_all (scheduler);
  wait_for_rows (&load, "retry", HOIST_JOB_READY, N_JOBS);

  hoist_scheduler_run_async (scheduler, NULL, on_run_ended, &load);
  wait_for_rows (&load, "run", HOIST_JOB_COMPLETED, load.n_to_start);
  g_assert_true (load.ended);

  g_thread_pool_free (load.workers, FALSE, TRUE);
  g_assert_finalize_object (scheduler);
  g_assert_null (hoist_job_get_scheduler (item));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/million/flat", GINT_TO_POINTER (FALSE), test_million);
  g_test_add_data_func ("/million/deep", GINT_TO_POINTER (TRUE), test_million);
  return g_test_run ();
}
