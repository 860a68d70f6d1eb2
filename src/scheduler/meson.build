scheduler_sources = files(
  'hoist-job-table.c',
  'hoist-job.c',
  'hoist-queue.c',
  'hoist-scheduler-control.c',
  'hoist-scheduler-dispatch.c',
  'hoist-scheduler-jobs.c',
  'hoist-scheduler-models.c',
  'hoist-scheduler.c',
)
core_sources += scheduler_sources
