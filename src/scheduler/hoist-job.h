/* A job as a list item. The scheduler keeps plain records and makes these objects on demand. */
#pragma once

#include <gio/gio.h>

/* Counts up from 1 in submission order, and is never reused. */
typedef guint32 HoistJobId;
#define HOIST_NO_JOB 0

typedef enum
{
  HOIST_JOB_READY,
  HOIST_JOB_RUNNING,
  HOIST_JOB_COMPLETED,
  HOIST_JOB_FAILED,
} HoistJobState;
#define HOIST_N_JOB_STATES 4

typedef struct _HoistScheduler HoistScheduler;

/* Signal "changed": its state, or something that the scheduler's owner shows of it, is new. */
#define HOIST_TYPE_JOB (hoist_job_get_type ())
G_DECLARE_DERIVABLE_TYPE (HoistJob, hoist_job, HOIST, JOB, GObject)

struct _HoistJobClass
{
  GObjectClass parent_class;
};

HoistJobId hoist_job_get_id (HoistJob *self);
/* NULL once the scheduler is gone. */
HoistScheduler *hoist_job_get_scheduler (HoistJob *self);
