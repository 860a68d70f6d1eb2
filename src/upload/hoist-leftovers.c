#include "config.h"

#include "upload/hoist-leftovers.h"

#include <glib/gi18n.h>

#define N_SLICES 32
#define DIGITS_PER_SLICE 12

gboolean
hoist_abort_parts (HoistWork *work, const HoistRecord *record, GError **error)
{
  HoistTarget target = { .folder = { record->path, record->version }, .name = record->name };
  HoistRecord gone = { .folder = record->folder, .name = record->name, .slot = HOIST_SLOT_PARTS };

  if (!work->link->calls->abort_parts (work->link->destination, &target, record->id,
                                       work->cancellable, error))
    return FALSE;

  hoist_journal_save_record (work->link->journal, &gone, HOIST_SAVE_SOON);
  return TRUE;
}

/* Of each whole slice in the first @length bytes of a file of @size. */
static char *
hash_slices (const guint8 *data, gsize length, gsize size)
{
  GString *hashes = g_string_new (NULL);
  gsize slice = size / N_SLICES + 1;

  for (gsize end = slice; end <= length; end += slice)
    {
      g_autofree char *hash =
        g_compute_checksum_for_data (G_CHECKSUM_MD5, data + end - slice, slice);

      g_string_append_len (hashes, hash, DIGITS_PER_SLICE);
    }
  return g_string_free (hashes, FALSE);
}

char *
hoist_hash_slices (HoistSource *source)
{
  gsize size = hoist_source_get_stamp (source).size;
  g_autofree guint8 *data = size <= HOIST_SMALL_FILE_SIZE ? g_malloc (size) : NULL;

  return data != NULL && hoist_source_read (source, 0, data, size, NULL)
           ? hash_slices (data, size, size)
           : NULL;
}

static gboolean
collect (const guint8 *data, gsize length, gpointer collected, GError **error)
{
  if (g_byte_array_append (collected, data, length)->len <= HOIST_SMALL_FILE_SIZE)
    return TRUE;

  return HOIST_FAIL (error, HOIST_ERROR_MISMATCH, _ ("The file on the server has changed. Retry"));
}

gboolean
hoist_is_fragment (HoistWork *work,
                   const HoistRecord *record,
                   const HoistRemote *remote,
                   gboolean *is_fragment,
                   GError **error)
{
  HoistTarget target = { .folder = { record->path, record->version },
                         .name = record->name,
                         .known_id = remote->id };
  g_autoptr (GByteArray) stored = g_byte_array_new ();
  g_autofree char *hashes = NULL;

  *is_fragment = record->state == HOIST_RECORD_BEGUN && record->path != NULL &&
                 record->tags != NULL && !remote->is_folder && remote->size >= 0 &&
                 remote->size < record->size;
  if (!*is_fragment || remote->size == 0)
    return TRUE;
  if (!work->link->calls->read (work->link->destination, &target, collect, stored,
                                work->cancellable, error))
    return FALSE;

  hashes = hash_slices (stored->data, stored->len, record->size);
  *is_fragment = *hashes != '\0' && g_str_has_prefix (record->tags, hashes);
  return TRUE;
}

static gboolean
remove_fragment (HoistWork *work, HoistPlace *place, const HoistRecord *record, GError **error)
{
  HoistLink *link = work->link;
  HoistTarget target = { .folder = { record->path, record->version }, .name = record->name };
  HoistRecord settled = *record;
  g_autoptr (HoistRemote) remote = NULL;
  gboolean is_fragment = FALSE;

  if (link->calls->remove != NULL &&
      (!hoist_place_stat (place, work, record->name, NULL, &remote, error) ||
       (remote != NULL && !hoist_is_fragment (work, record, remote, &is_fragment, error)) ||
       (is_fragment &&
        !link->calls->remove (link->destination, &target, work->cancellable, error))))
    return FALSE;

  settled.path = settled.version = NULL;
  if (link->calls->remove != NULL && (remote == NULL || is_fragment))
    settled.state = HOIST_RECORD_NONE;
  hoist_journal_save_record (link->journal, &settled, HOIST_SAVE_SOON);
  return TRUE;
}

static gboolean
sweep_one (HoistWork *work, const HoistRecord *listed, GError **error)
{
  HoistPlace *place = hoist_place_get (work->link->site, listed->path);
  g_autoptr (HoistRecord) record = NULL;
  gboolean swept = TRUE;

  if (!hoist_place_claim (place, work, listed->name, error))
    return FALSE;

  /* Another job may have taken the name over meanwhile. */
  record =
    hoist_journal_get_record (work->link->journal, listed->folder, listed->name, listed->slot);
  if (record->path != NULL && record->owner == listed->owner)
    swept = record->slot == HOIST_SLOT_PARTS ? hoist_abort_parts (work, record, error)
                                             : remove_fragment (work, place, record, error);
  hoist_place_release (place, listed->name);
  return swept;
}

gboolean
hoist_work_sweep (HoistWork *self, GError **error)
{
  gint64 first = hoist_entry_get_id (self->entry);
  g_autoptr (GPtrArray) records = hoist_journal_list_leftovers (
    self->link->journal, first, self->entry->parent == NULL ? first | G_MAXUINT32 : first);

  for (guint i = 0; i < records->len; i++)
    if (!sweep_one (self, g_ptr_array_index (records, i), error))
      return FALSE;
  return TRUE;
}
