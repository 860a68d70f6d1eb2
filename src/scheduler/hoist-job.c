#include "scheduler/hoist-scheduler-private.h"

typedef struct
{
  HoistScheduler *scheduler;
  HoistJobId id;
} HoistJobPrivate;

G_DEFINE_TYPE_WITH_PRIVATE (HoistJob, hoist_job, G_TYPE_OBJECT)

static guint changed_signal;

static void
hoist_job_dispose (GObject *object)
{
  HoistJobPrivate *priv = hoist_job_get_instance_private (HOIST_JOB (object));

  if (priv->scheduler != NULL)
    _hoist_scheduler_drop_item (g_steal_pointer (&priv->scheduler), priv->id);
  G_OBJECT_CLASS (hoist_job_parent_class)->dispose (object);
}

static void
hoist_job_class_init (HoistJobClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = hoist_job_dispose;
  changed_signal = g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 0);
}

static void
hoist_job_init (HoistJob *self)
{
}

HoistJob *
_hoist_job_new (GType type, HoistScheduler *scheduler, HoistJobId id)
{
  HoistJob *self = g_object_new (type, NULL);
  HoistJobPrivate *priv = hoist_job_get_instance_private (self);

  priv->scheduler = scheduler;
  priv->id = id;
  return self;
}

void
_hoist_job_detach (HoistJob *self)
{
  HoistJobPrivate *priv = hoist_job_get_instance_private (self);

  priv->scheduler = NULL;
}

void
_hoist_job_emit_changed (HoistJob *self)
{
  g_signal_emit (self, changed_signal, 0);
}

HoistJobId
hoist_job_get_id (HoistJob *self)
{
  HoistJobPrivate *priv = hoist_job_get_instance_private (self);

  return priv->id;
}

HoistScheduler *
hoist_job_get_scheduler (HoistJob *self)
{
  HoistJobPrivate *priv = hoist_job_get_instance_private (self);

  return priv->scheduler;
}
