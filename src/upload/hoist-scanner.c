#include "config.h"

#include "upload/hoist-scanner.h"

#include <errno.h>
#include <fcntl.h>

#include "destinations/hoist-try-out.h"
#include "upload/hoist-local.h"

#define BATCH_SIZE 2000
#define BATCH_US (20 * G_TIME_SPAN_MILLISECOND)
/* Names are sorted in runs, so that a huge folder starts uploading before it has been read. */
#define SORT_RUN 4096

typedef struct
{
  HoistJournal *journal;
  GCancellable *cancellable;
  HoistScanFunc deliver;
  gpointer user_data;

  GQueue folders;
  HoistScanBatch batch;
  gint64 due;
  gboolean to_try_out;
} Scanner;

static void
clear_unread (gpointer data)
{
  g_error_free (((HoistUnread *) data)->error);
}

static void
deliver_batch (Scanner *self)
{
  hoist_history_add_entries (self->journal, self->batch.arrivals, self->batch.scanned);
  self->deliver (&self->batch, self->user_data);

  g_array_set_size (self->batch.arrivals, 0);
  g_ptr_array_set_size (self->batch.scanned, 0);
  g_array_set_size (self->batch.unread, 0);
  self->due = g_get_monotonic_time () + BATCH_US;
}

static void
deliver_if_due (Scanner *self)
{
  if (self->batch.arrivals->len + self->batch.scanned->len + self->batch.unread->len >=
        BATCH_SIZE ||
      g_get_monotonic_time () >= self->due)
    deliver_batch (self);
}

static void
mark_scanned (Scanner *self, HoistEntry *folder)
{
  g_clear_pointer (&folder->branch->known, g_ptr_array_unref);
  g_ptr_array_add (self->batch.scanned, folder);
}

/* Uploading from the try-out's folder into itself might never end. */
static gboolean
is_in_try_out (const HoistEntry *folder)
{
  g_autofree char *root = hoist_try_out_get_folder ();
  g_autofree char *path = hoist_entry_dup_local_path (folder);
  g_autofree char *real_root = realpath (root, NULL);
  g_autofree char *real = realpath (path, NULL);

  return real_root != NULL && real != NULL && g_str_has_prefix (real, real_root) &&
         strchr ("/", real[strlen (real_root)]) != NULL;
}

static void
add_name (Scanner *self, HoistEntry *folder, int folder_fd, const char *name)
{
  struct stat info;
  gboolean found =
    fstatat (folder_fd, name, &info, folder->parent != NULL ? AT_SYMLINK_NOFOLLOW : 0) == 0;
  mode_t mode = found ? info.st_mode : S_IFREG; /* its job will say what is wrong */
  HoistEntryKind kind = S_ISDIR (mode)   ? HOIST_ENTRY_FOLDER
                        : S_ISREG (mode) ? HOIST_ENTRY_FILE
                                         : HOIST_ENTRY_OTHER;
  HoistEntry *entry = hoist_drop_add_entry (folder->drop, folder, kind, name);
  HoistArrival arrival = { .entry = entry };

  if (!found)
    entry->origin = HOIST_ORIGIN_ABSENT;
  else if (hoist_entry_was_dropped (entry) && hoist_local_is_mounted (entry))
    entry->origin = HOIST_ORIGIN_MOUNT;
  entry->size = found && kind == HOIST_ENTRY_FILE ? info.st_size : 0;
  entry->result = hoist_local_get_skip (folder, name, mode);
  if (kind == HOIST_ENTRY_FOLDER && self->to_try_out && is_in_try_out (entry))
    entry->result = HOIST_RESULT_SKIPPED_EXCLUDED;

  arrival.state = entry->result != HOIST_RESULT_NONE ? HOIST_JOB_COMPLETED : HOIST_JOB_READY;
  g_array_append_val (self->batch.arrivals, arrival);
  if (kind == HOIST_ENTRY_FOLDER && arrival.state == HOIST_JOB_READY)
    g_queue_push_tail (&self->folders, entry);
  else if (kind == HOIST_ENTRY_FOLDER)
    mark_scanned (self, entry);
  deliver_if_due (self);
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

static gboolean
read_folder (Scanner *self, HoistEntry *folder, GHashTable *known, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (DIR) dir = NULL;
  const char *name = "";

  if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
    return FALSE;
  dir = hoist_local_open_folder (folder, error);
  if (dir == NULL)
    return FALSE;

  while (name != NULL)
    {
      while (names->len < SORT_RUN && (name = hoist_local_read_name (dir)) != NULL)
        if (!g_hash_table_contains (known, name))
          g_ptr_array_add (names, g_strdup (name));
      if (name == NULL && errno != 0)
        {
          hoist_local_set_error (error, errno);
          return FALSE;
        }

      g_ptr_array_sort (names, compare_names);
      for (guint i = 0; i < names->len; i++)
        {
          if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
            return FALSE;
          add_name (self, folder, dirfd (dir), g_ptr_array_index (names, i));
        }
      g_ptr_array_set_size (names, 0);
    }

  /* A drive that has been unplugged can read as an empty folder. */
  return folder->branch->known->len > 0 || hoist_local_check_present (folder, error);
}

static void
scan_folder (Scanner *self, HoistEntry *folder)
{
  g_autoptr (GHashTable) known = g_hash_table_new (g_str_hash, g_str_equal);
  HoistUnread unread = { .folder = folder };

  for (guint i = 0; i < folder->branch->known->len; i++)
    g_hash_table_add (known, ((HoistEntry *) g_ptr_array_index (folder->branch->known, i))->name);

  if (folder->parent != NULL)
    read_folder (self, folder, known, &unread.error);
  else
    for (char **path = folder->drop->paths; *path != NULL; path++)
      if (!g_hash_table_contains (known, *path))
        add_name (self, folder, AT_FDCWD, *path);

  hoist_local_explain (folder, &unread.error);
  if (unread.error != NULL)
    g_array_append_val (self->batch.unread, unread);
  else
    mark_scanned (self, folder);
  deliver_if_due (self);
}

void
hoist_scan (HoistJournal *journal,
            GPtrArray *folders,
            GCancellable *cancellable,
            HoistScanFunc deliver,
            gpointer user_data)
{
  g_autoptr (GArray) arrivals = hoist_arrivals_new ();
  g_autoptr (GPtrArray) scanned = g_ptr_array_new ();
  g_autoptr (GArray) unread = g_array_new (FALSE, FALSE, sizeof (HoistUnread));
  const HoistEntry *first = g_ptr_array_index (folders, 0);
  Scanner self = {
    .journal = journal,
    .cancellable = cancellable,
    .deliver = deliver,
    .user_data = user_data,
    .batch = { arrivals, scanned, unread },
    .to_try_out = first->drop->config->kind == HOIST_KIND_TRY_OUT,
  };

  g_array_set_clear_func (unread, clear_unread);
  for (guint i = 0; i < folders->len; i++)
    g_queue_push_tail (&self.folders, g_ptr_array_index (folders, i));

  while (!g_queue_is_empty (&self.folders))
    scan_folder (&self, g_queue_pop_head (&self.folders));
  deliver_batch (&self);
}
