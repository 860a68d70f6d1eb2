/* Runs a blocking call in a thread, and reports back on the main context. */
#pragma once

#include <gio/gio.h>

/* In a thread: it may touch @data alone. The result may be NULL. */
typedef gpointer (*HoistRunFunc) (gpointer data, GCancellable *cancellable, GError **error);

typedef struct
{
  HoistRunFunc run;
  /* Takes @result. Skipped if the work was cancelled, so an owner that cancels may go away. */
  void (*done) (gpointer owner, gpointer data, gpointer result, const GError *error);
  GDestroyNotify free_data; /* on the main context, as is free_result() */
  GDestroyNotify free_result;
} HoistWork;

/* @work is static, and @owner an object. With @slot, it stops the work that is there and takes its
 * place. The cancellable in a slot is cancelled also when its work is over, just before done(). */
void hoist_work_start (const HoistWork *work, gpointer owner, gpointer data, GCancellable **slot);
void hoist_work_stop (GCancellable **slot);
