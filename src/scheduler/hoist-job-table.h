/* The scheduler's records, and the lists that run through them. */
#pragma once

#include "scheduler/hoist-scheduler.h"

typedef struct
{
  HoistJobId head;
  HoistJobId tail;
} HoistLane;

/* There is a lane for each HoistJobKind, and then one for jobs that were moved to the front. */
#define HOIST_LANE_FRONT 3
#define HOIST_N_LANES 4

typedef enum
{
  HOIST_PLACE_NONE,
  HOIST_PLACE_LANE,      /* its parent's, the scheduler's, or a parked one */
  HOIST_PLACE_DEFERRED,  /* the record's value is its place among the timers */
  HOIST_PLACE_CANCELLED, /* in its parent's list of those */
} HoistPlace;

/* What only a blocking job needs. */
typedef struct
{
  gpointer value;
  HoistLane waiting[HOIST_N_LANES];
  HoistLane cancelled;
} HoistBlocker;

typedef struct
{
  gpointer data;
  union
  {
    gpointer value;
    HoistBlocker *blocker;
  };
  HoistJobId parent;
  HoistJobId prev;
  HoistJobId next;
  guint state : 2;
  guint kind : 2;
  guint place : 2;
  guint front : 1;  /* it or a dependant was moved to the front */
  guint pinned : 1; /* it was itself */
  guint forgotten : 1;
  guint cascading : 1;    /* its dependants have yet to follow a cancel or a retry */
  guint reviving : 1;     /* it was a retry */
  guint pause_round : 16; /* it is paused if this is the scheduler's */
} HoistRecord;

G_STATIC_ASSERT (sizeof (HoistRecord) <= 32);

/* Records live in chunks, so that growing copies nothing and pointers to them stay valid. */
#define HOIST_RECORDS_PER_CHUNK 2048

typedef struct
{
  GPtrArray *chunks;
  HoistJobId last_id;
} HoistJobTable;

void hoist_job_table_init (HoistJobTable *self);
void hoist_job_table_clear (HoistJobTable *self);
HoistJobId
hoist_job_table_append (HoistJobTable *self, HoistJobKind kind, HoistJobId parent, gpointer data);

static inline HoistRecord *
hoist_job_table_get (HoistJobTable *self, HoistJobId id)
{
  HoistRecord *chunk = g_ptr_array_index (self->chunks, id / HOIST_RECORDS_PER_CHUNK);

  return &chunk[id % HOIST_RECORDS_PER_CHUNK];
}

/* By state: the timer if it is deferred, the attempt, the result, or the failure. */
static inline gpointer *
hoist_record_value (HoistRecord *record)
{
  return record->kind == HOIST_JOB_BLOCKING ? &record->blocker->value : &record->value;
}

void hoist_lane_insert (HoistLane *lane, HoistJobTable *table, HoistJobId id, gboolean at_head);
void hoist_lane_remove (HoistLane *lane, HoistJobTable *table, HoistJobId id);
/* Moves all of @from to one end of @lane, in constant time. */
void hoist_lane_splice (HoistLane *lane, HoistJobTable *table, HoistLane *from, gboolean at_head);
