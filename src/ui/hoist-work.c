#include "ui/hoist-work.h"

typedef struct
{
  const HoistWork *work;
  gpointer owner;
  gpointer data;
  gpointer result;
  GError *error;
} Call;

static void
run_in_thread (GTask *task, gpointer source, gpointer task_data, GCancellable *cancellable)
{
  Call *call = task_data;

  call->result = call->work->run (call->data, cancellable, &call->error);
  g_task_return_boolean (task, TRUE);
}

static void
on_returned (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autofree Call *call = user_data;
  GCancellable *cancellable = g_task_get_cancellable (G_TASK (result));

  if (!g_cancellable_is_cancelled (cancellable))
    {
      g_autoptr (GObject) owner = g_object_ref (call->owner);

      g_cancellable_cancel (cancellable);
      call->work->done (owner, call->data, g_steal_pointer (&call->result), call->error);
    }

  if (call->work->free_result != NULL)
    g_clear_pointer (&call->result, call->work->free_result);
  g_clear_pointer (&call->data, call->work->free_data);
  g_clear_error (&call->error);
}

void
hoist_work_start (const HoistWork *work, gpointer owner, gpointer data, GCancellable **slot)
{
  Call *call = g_new (Call, 1);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, on_returned, call);

  if (slot != NULL)
    {
      hoist_work_stop (slot);
      *slot = g_object_ref (cancellable);
    }

  *call = (Call){ .work = work, .owner = owner, .data = data };
  g_task_set_task_data (task, call, NULL);
  g_task_run_in_thread (task, run_in_thread);
}

void
hoist_work_stop (GCancellable **slot)
{
  g_cancellable_cancel (*slot);
  g_clear_object (slot);
}
