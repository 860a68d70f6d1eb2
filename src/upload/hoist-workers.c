/* How the kernel schedules worker threads. On Linux each thread has a policy and a niceness of its
 * own, and the threads of all shared pools get those of the one that made the first pool. */
#include <sched.h>
#include <sys/resource.h>

#include "upload/hoist-uploader.h"

static gpointer
make_first_pool (gpointer niceness)
{
  /* A batch thread that wakes up interrupts no other, which spares a fifth of all switches. */
  sched_setscheduler (0, SCHED_BATCH, &(struct sched_param){ 0 });
  setpriority (PRIO_PROCESS, 0, getpriority (PRIO_PROCESS, 0) + GPOINTER_TO_INT (niceness));
  g_thread_pool_free (g_thread_pool_new ((GFunc) (GCallback) g_free, NULL, 1, FALSE, NULL), TRUE,
                      FALSE);
  return NULL;
}

void
hoist_set_up_workers (int niceness)
{
  g_thread_join (g_thread_new ("first-pool", make_first_pool, GINT_TO_POINTER (niceness)));
}
