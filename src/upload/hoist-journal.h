/* Writes to the database in batches, from a thread of its own, and keeps a record of each remote
 * name that Hoist has written to. Any thread may call it; calls block unless they say otherwise. */
#pragma once

#include "upload/hoist-database.h"
#include "upload/hoist-drop.h"

typedef struct _HoistJournal HoistJournal;

/* The journal stores the numbers of these two enums. */
typedef enum
{
  HOIST_SLOT_NAME,
  HOIST_SLOT_PARTS,
  HOIST_SLOT_BODY_LIMIT, /* of a whole destination, in part_size */
  HOIST_SLOT_FOUNDING,   /* Hoist made this folder, at that time */
} HoistSlot;

typedef enum
{
  HOIST_RECORD_NONE,  /* to delete one */
  HOIST_RECORD_BEGUN, /* a request may or may not have left something */
  HOIST_RECORD_SENT,  /* the server has accepted it */
  HOIST_RECORD_CHECKED,
  HOIST_RECORD_FAULTY, /* it is ours, and wrong; size and version are the remote file's */
} HoistRecordState;

typedef struct
{
  gint64 folder; /* a hash of the destination and the path */
  char *name;
  HoistSlot slot;

  HoistRecordState state;
  gint64 owner;  /* an entry's id */
  gint64 time;   /* Unix microseconds, set on saving */
  gint64 source; /* a hash that changes with the local file */
  goffset size;
  char *version;
  char *id; /* for parts: the token */

  /* Set while something may have to be removed from the server. The version is then the folder's
   * id. */
  char *path;
  goffset part_size;
  char *tags; /* of the parts; for a whole file, the hashes of its slices */
} HoistRecord;

typedef enum
{
  HOIST_SAVE_SOON, /* never blocks */
  HOIST_SAVE_NOW,
  HOIST_SAVE_DURABLY,
} HoistUrgency;

/* The state of a row that the user has cleared, and the code of one that was cancelled. */
#define HOIST_STATE_CLEARED ((HoistJobState) HOIST_N_JOB_STATES)
#define HOIST_CODE_CANCELLED (-1)

/* Never blocks. */
HoistJournal *hoist_journal_new (gboolean read_only, HoistNoticeFunc notice, gpointer user_data);
/* Writes what is waiting and lets go of the file. What is saved afterwards is lost. */
void hoist_journal_close (HoistJournal *self);
void hoist_journal_free (HoistJournal *self);
/* Writes what is waiting, and locks the database. */
HoistDatabaseLock *hoist_journal_lock (HoistJournal *self);

/* These two never block. The format is that of sqlite3_mprintf(). */
void hoist_journal_save_entry (HoistJournal *self,
                               const HoistEntry *entry,
                               HoistJobState state,
                               const HoistFailure *failure);
void hoist_journal_run_soon (HoistJournal *self, const char *format, ...);

void
hoist_journal_save_record (HoistJournal *self, const HoistRecord *record, HoistUrgency urgency);
/* Never NULL: one that is missing has the state NONE. */
HoistRecord *
hoist_journal_get_record (HoistJournal *self, gint64 folder, const char *name, HoistSlot slot);
/* The HoistRecord with a path, and an owner in this range. */
GPtrArray *hoist_journal_list_leftovers (HoistJournal *self, gint64 first_owner, gint64 last_owner);

void hoist_record_free (HoistRecord *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HoistRecord, hoist_record_free)
