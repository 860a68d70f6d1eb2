#include "config.h"

#include "upload/hoist-database.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#define FORMAT_VERSION 1
#define BUSY_TIMEOUT_MS 60000

/* An entry's id is its drop's in the high 32 bits and its number in the low ones. */
static const char schema[] =
  "BEGIN IMMEDIATE;"
  "CREATE TABLE drops (id INTEGER PRIMARY KEY AUTOINCREMENT, signature INTEGER, paths TEXT,"
  "  config TEXT, options TEXT, since INTEGER, n_rows INTEGER, finished INTEGER DEFAULT 0,"
  "  uploaded INTEGER, already_there INTEGER, skipped INTEGER);"
  "CREATE TABLE entries (id INTEGER PRIMARY KEY, parent INTEGER, name TEXT, kind INTEGER,"
  "  size INTEGER, origin INTEGER, scanned INTEGER, state INTEGER, result INTEGER,"
  "  choice INTEGER, stored_as TEXT, replaceable INTEGER, code INTEGER,"
  "  message TEXT, detail TEXT);"
  "CREATE TABLE records (folder INTEGER, name TEXT, slot INTEGER, state INTEGER, owner INTEGER,"
  "  time INTEGER, source INTEGER, size INTEGER, version TEXT, id TEXT, path TEXT,"
  "  part_size INTEGER, tags TEXT, PRIMARY KEY (folder, name, slot)) WITHOUT ROWID;"
  "CREATE INDEX leftovers ON records (owner) WHERE path NOT NULL;"
  "PRAGMA user_version = " G_STRINGIFY (FORMAT_VERSION) ";"
                                                        "COMMIT;";

struct _HoistDatabase
{
  GMutex mutex;
  sqlite3 *handle;
  GHashTable *statements; /* by the address of their text */
  HoistLocks *locks;
  char *path;
  gboolean opened;
  gboolean read_only;
  gboolean broken;
  gboolean durable;
  HoistNoticeFunc notice;
  gpointer notice_data;
};

static void
finalize_statement (gpointer statement)
{
  sqlite3_finalize (statement);
}

HoistDatabase *
hoist_database_new (gboolean read_only, HoistNoticeFunc notice, gpointer user_data)
{
  HoistDatabase *self = g_new0 (HoistDatabase, 1);

  self->statements = g_hash_table_new_full (NULL, NULL, NULL, finalize_statement);
  self->path = hoist_get_state_path ("journal.sqlite");
  self->read_only = read_only;
  self->notice = notice;
  self->notice_data = user_data;
  return self;
}

static void
close_file (HoistDatabase *self)
{
  g_hash_table_remove_all (self->statements);
  g_clear_pointer (&self->handle, sqlite3_close);
}

void
hoist_database_close (HoistDatabase *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  self->opened = TRUE;
  close_file (self);
  g_clear_pointer (&self->locks, hoist_locks_free);
}

void
hoist_database_free (HoistDatabase *self)
{
  hoist_database_close (self);
  g_hash_table_unref (self->statements);
  g_mutex_clear (&self->mutex);
  g_free (self->path);
  g_free (self);
}

static gboolean
is_damage (int status)
{
  return status == SQLITE_CORRUPT || status == SQLITE_NOTADB;
}

static void
set_aside (HoistDatabase *self)
{
  static const char *const suffixes[] = { "", "-wal", "-shm" };
  g_autofree char *aside =
    g_strdup_printf ("%s.damaged-%" G_GINT64_FORMAT, self->path, g_get_real_time ());
  g_autofree char *shown = g_filename_display_name (aside);
  g_autofree char *message = g_strdup_printf (
    _ ("The list of uploads was damaged, and has been set aside as %s. Add unfinished uploads "
       "again: files that have arrived are not sent twice."),
    shown);

  for (gsize i = 0; i < G_N_ELEMENTS (suffixes); i++)
    {
      g_autofree char *from = g_strconcat (self->path, suffixes[i], NULL);
      g_autofree char *to = g_strconcat (aside, suffixes[i], NULL);

      g_rename (from, to);
    }
  self->notice (message, self->notice_data);
}

static void
give_up (HoistDatabase *self, const char *reason)
{
  g_autofree char *message = g_strdup_printf (
    _ ("The list of uploads cannot be saved (%s). Uploads go on, but if Hoist stops before they "
       "end, add them again."),
    reason);

  self->broken = TRUE;
  self->notice (message, self->notice_data);
}

static gboolean
check (HoistDatabase *self, int status)
{
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE)
    return TRUE;
  if (self->broken || self->read_only)
    return FALSE;

  if (is_damage (status))
    set_aside (self);
  give_up (self, sqlite3_errstr (status));
  return FALSE;
}

static int
read_number (gpointer number, int n_columns, char **values, char **names)
{
  *(gint64 *) number = g_ascii_strtoll (values[0], NULL, 10);
  return 0;
}

static int
open_file (HoistDatabase *self, gint64 *version)
{
  int flags = self->read_only ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
  int status = sqlite3_open_v2 (self->path, &self->handle, flags | SQLITE_OPEN_NOMUTEX, NULL);

  *version = 0;
  if (status != SQLITE_OK)
    return status;

  sqlite3_busy_timeout (self->handle, BUSY_TIMEOUT_MS);
  status = sqlite3_exec (self->handle, "SELECT count(*) FROM sqlite_schema; PRAGMA user_version",
                         read_number, version, NULL);
  if (status != SQLITE_OK || self->read_only || *version > FORMAT_VERSION)
    return status;

  status = sqlite3_exec (self->handle,
                         "PRAGMA synchronous = NORMAL; PRAGMA journal_mode = WAL;"
                         "PRAGMA journal_size_limit = 16000000",
                         NULL, NULL, NULL);
  if (status == SQLITE_OK && *version == 0)
    status = sqlite3_exec (self->handle, schema, NULL, NULL, NULL);
  return status;
}

static void
open_or_replace (HoistDatabase *self)
{
  gint64 version;
  int status = open_file (self, &version);

  if (is_damage (status) && !self->read_only)
    {
      close_file (self);
      set_aside (self);
      status = open_file (self, &version);
    }

  if (version > FORMAT_VERSION)
    give_up (self, _ ("it belongs to a newer version of Hoist"));
  if (!check (self, status) || self->broken)
    close_file (self);
}

HoistDatabase *
hoist_database_lock (HoistDatabase *self)
{
  g_mutex_lock (&self->mutex);
  if (self->opened)
    return self;

  self->opened = TRUE;
  /* For the benchmark that measures what the journal costs. */
  if (g_strcmp0 (g_getenv ("HOIST_JOURNAL"), "off") == 0)
    return self;

  if (self->read_only)
    open_or_replace (self);
  else
    {
      self->locks = hoist_locks_new ();
      hoist_locks_wait (self->locks, HOIST_LOCK_JOURNAL);
      open_or_replace (self);
      hoist_locks_release (self->locks, HOIST_LOCK_JOURNAL);
    }
  return self;
}

void
hoist_database_unlock (HoistDatabase *self)
{
  g_mutex_unlock (&self->mutex);
}

HoistLocks *
hoist_database_get_locks (HoistDatabase *self)
{
  return self->locks;
}

static gboolean
is_writable (HoistDatabase *self)
{
  return self->handle != NULL && !self->read_only && !self->broken;
}

void
hoist_database_run_script (HoistDatabase *self, const char *sql)
{
  if (is_writable (self))
    check (self, sqlite3_exec (self->handle, sql, NULL, NULL, NULL));
}

void
hoist_database_begin (HoistDatabase *self, gboolean durable)
{
  if (durable != self->durable)
    hoist_database_run_script (self, durable ? "PRAGMA synchronous = FULL"
                                             : "PRAGMA synchronous = NORMAL");
  self->durable = durable;
  hoist_database_run_script (self, "BEGIN IMMEDIATE");
}

gboolean
hoist_database_commit (HoistDatabase *self)
{
  hoist_database_run_script (self, "COMMIT");
  if (self->broken && self->handle != NULL)
    sqlite3_exec (self->handle, "ROLLBACK", NULL, NULL, NULL);
  return is_writable (self);
}

static sqlite3_stmt *
prepare (HoistDatabase *self, const char *sql)
{
  sqlite3_stmt *statement = g_hash_table_lookup (self->statements, sql);

  if (statement == NULL && self->handle != NULL &&
      check (self, sqlite3_prepare_v2 (self->handle, sql, -1, &statement, NULL)))
    g_hash_table_insert (self->statements, (gpointer) sql, statement);
  return statement;
}

HoistRow *
hoist_database_run (HoistDatabase *self, const char *sql, const char *types, ...)
{
  sqlite3_stmt *statement = prepare (self, sql);
  va_list args;

  if (statement == NULL || (!is_writable (self) && !sqlite3_stmt_readonly (statement)))
    return NULL;

  va_start (args, types);
  for (int i = 0; types[i] != '\0'; i++)
    if (types[i] == 's')
      sqlite3_bind_text (statement, i + 1, va_arg (args, const char *), -1, SQLITE_STATIC);
    else
      sqlite3_bind_int64 (statement, i + 1,
                          types[i] == 'x' ? va_arg (args, gint64) : va_arg (args, int));
  va_end (args);

  hoist_database_next (self, &statement);
  return statement;
}

void
hoist_database_next (HoistDatabase *self, HoistRow **row)
{
  int status = sqlite3_step (*row);

  if (status == SQLITE_ROW)
    return;

  g_clear_pointer (row, sqlite3_reset);
  check (self, status);
}

const char *
hoist_row_get_text (HoistRow *self, int column)
{
  return (const char *) sqlite3_column_text (self, column);
}
