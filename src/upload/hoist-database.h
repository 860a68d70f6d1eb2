/* The journal's SQLite file. Trouble with it never stops an upload: the user is told once, and from
 * then on nothing is written, so the file stays a true picture of an earlier moment.
 *
 * Calls block, and all but the first three need the lock. */
#pragma once

#include <sqlite3.h>

#include "upload/hoist-locks.h"

typedef struct _HoistDatabase HoistDatabase;

/* Called on any thread. */
typedef void (*HoistNoticeFunc) (const char *message, gpointer user_data);

HoistDatabase *hoist_database_new (gboolean read_only, HoistNoticeFunc notice, gpointer user_data);
void hoist_database_close (HoistDatabase *self);
void hoist_database_free (HoistDatabase *self);

/* Opens the file the first time. */
HoistDatabase *hoist_database_lock (HoistDatabase *self);
void hoist_database_unlock (HoistDatabase *self);
typedef HoistDatabase HoistDatabaseLock;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HoistDatabaseLock, hoist_database_unlock)

/* The locks of this process, or NULL for a database that is only read. */
HoistLocks *hoist_database_get_locks (HoistDatabase *self);

/* Any commit outlasts a crash of the process; a durable one, a power cut too. */
void hoist_database_begin (HoistDatabase *self, gboolean durable);
/* Whether everything since hoist_database_begin() is stored. */
gboolean hoist_database_commit (HoistDatabase *self);
void hoist_database_run_script (HoistDatabase *self, const char *sql);

/* Runs the static text @sql, with one argument for each letter of @types: i for int, x for gint64,
 * s for a string or NULL. Returns the first row, if there is one. */
typedef sqlite3_stmt HoistRow;
HoistRow *hoist_database_run (HoistDatabase *self, const char *sql, const char *types, ...);
/* Moves *@row on, or to NULL at the end. */
void hoist_database_next (HoistDatabase *self, HoistRow **row);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HoistRow, sqlite3_reset)

const char *hoist_row_get_text (HoistRow *self, int column);
