/* The choices that go with one drop. The journal keeps them for `resume`. */
#pragma once

#include "scheduler/hoist-scheduler.h"

#define HOIST_PARALLEL_AUTO 0
#define HOIST_MAX_PARALLEL 256

/* The journal stores these numbers. */
typedef enum
{
  HOIST_CONFLICT_FAIL,
  HOIST_CONFLICT_SKIP,
  HOIST_CONFLICT_REPLACE,
  HOIST_CONFLICT_KEEP_BOTH,
} HoistConflictChoice;

typedef struct
{
  guint parallel;
  HoistBlockingScope blocking_scope;
  guint max_failed;
  gboolean stop_on_folder_error;
  guint start_interval_ms;
  HoistConflictChoice on_conflict;
  GStrv excludes; /* shell patterns for a name or, with a slash, for a path inside the drop */
} HoistOptions;

#define HOIST_OPTIONS_INIT                                                                         \
  {                                                                                                \
    .parallel = HOIST_PARALLEL_AUTO, .max_failed = 10                                              \
  }

void hoist_options_clear (HoistOptions *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HoistOptions, hoist_options_clear)
char *hoist_options_to_text (const HoistOptions *self);
gboolean hoist_options_from_text (HoistOptions *self, const char *text);
