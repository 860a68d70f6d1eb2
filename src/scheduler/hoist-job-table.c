#include "scheduler/hoist-job-table.h"

void
hoist_job_table_init (HoistJobTable *self)
{
  *self = (HoistJobTable){ .chunks = g_ptr_array_new_with_free_func (g_free) };
}

void
hoist_job_table_clear (HoistJobTable *self)
{
  for (HoistJobId id = 1; id <= self->last_id; id++)
    {
      HoistRecord *record = hoist_job_table_get (self, id);

      if (record->kind == HOIST_JOB_BLOCKING)
        g_free (record->blocker);
    }
  g_clear_pointer (&self->chunks, g_ptr_array_unref);
}

HoistJobId
hoist_job_table_append (HoistJobTable *self, HoistJobKind kind, HoistJobId parent, gpointer data)
{
  HoistJobId id = ++self->last_id;

  if (id / HOIST_RECORDS_PER_CHUNK == self->chunks->len)
    g_ptr_array_add (self->chunks, g_new (HoistRecord, HOIST_RECORDS_PER_CHUNK));

  *hoist_job_table_get (self, id) = (HoistRecord){
    .data = data,
    .blocker = kind == HOIST_JOB_BLOCKING ? g_new0 (HoistBlocker, 1) : NULL,
    .parent = parent,
    .kind = kind,
  };
  return id;
}

void
hoist_lane_insert (HoistLane *lane, HoistJobTable *table, HoistJobId id, gboolean at_head)
{
  HoistRecord *record = hoist_job_table_get (table, id);
  HoistLane single = { id, id };

  record->prev = record->next = HOIST_NO_JOB;
  hoist_lane_splice (lane, table, &single, at_head);
}

void
hoist_lane_remove (HoistLane *lane, HoistJobTable *table, HoistJobId id)
{
  HoistRecord *record = hoist_job_table_get (table, id);

  if (record->prev != HOIST_NO_JOB)
    hoist_job_table_get (table, record->prev)->next = record->next;
  else
    lane->head = record->next;

  if (record->next != HOIST_NO_JOB)
    hoist_job_table_get (table, record->next)->prev = record->prev;
  else
    lane->tail = record->prev;
}

void
hoist_lane_splice (HoistLane *lane, HoistJobTable *table, HoistLane *from, gboolean at_head)
{
  HoistLane first = at_head ? *from : *lane;
  HoistLane second = at_head ? *lane : *from;

  if (first.head == HOIST_NO_JOB)
    *lane = second;
  else if (second.head == HOIST_NO_JOB)
    *lane = first;
  else
    {
      hoist_job_table_get (table, first.tail)->next = second.head;
      hoist_job_table_get (table, second.head)->prev = first.tail;
      *lane = (HoistLane){ first.head, second.tail };
    }
  *from = (HoistLane){ 0 };
}
