/* Preloaded into a GApplication, this appends to $LOOP_PROBE three doubles for each turn of the
 * main loop, in seconds: when it began, how long it took, and the main thread's CPU time. */

#include <dlfcn.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <time.h>
#include <unistd.h>

static int output;

static double
read_clock (clockid_t clock)
{
  struct timespec now;

  clock_gettime (clock, &now);

  return (double) now.tv_sec + (double) now.tv_nsec / 1e9;
}

static int
timed_poll (GPollFD *fds, guint count, int timeout)
{
  static double woke;
  static double cpu;
  double turn[] = { woke, read_clock (CLOCK_MONOTONIC) - woke,
                    read_clock (CLOCK_THREAD_CPUTIME_ID) - cpu };
  int ready;

  if (woke > 0 && write (output, turn, sizeof turn) < 0)
    g_error ("Cannot write to $LOOP_PROBE");

  ready = g_poll (fds, count, timeout);
  woke = read_clock (CLOCK_MONOTONIC);
  cpu = read_clock (CLOCK_THREAD_CPUTIME_ID);

  return ready;
}

int
g_application_run (GApplication *application, int argc, char **argv)
{
  int (*run) (GApplication *, int, char **) = dlsym (RTLD_NEXT, "g_application_run");

  output = open (g_getenv ("LOOP_PROBE"), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  g_main_context_set_poll_func (NULL, timed_poll);

  return run (application, argc, argv);
}
