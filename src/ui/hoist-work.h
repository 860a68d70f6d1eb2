/* Runs a blocking call in a thread, and reports back on the main context. */
#pragma once

#include <gio/gio.h>

typedef struct
{
  /* In a thread: it may touch @data alone. */
  void (*run) (gpointer data, GCancellable *cancellable, GError **error);
  /* Skipped if the work was cancelled, so an owner that cancels may go away. */
  void (*done) (gpointer owner, gpointer data, const GError *error);
  GDestroyNotify free_data; /* optional; on the main context */
} HoistWork;

/* @work is static. */
void
hoist_work_start (const HoistWork *work, gpointer owner, gpointer data, GCancellable *cancellable);
