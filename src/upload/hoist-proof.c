#include "config.h"

#include "upload/hoist-leftovers.h"
#include "upload/hoist-transfer.h"

/* A file saved this lately may share its second with another by chance. */
#define RECENT_US G_TIME_SPAN_MINUTE

typedef struct
{
  HoistSource *source;
  goffset offset;
  goffset enough; /* where it stops reading */
  gssize *progress;
  gboolean differs;
} Comparison;

static gboolean
compare_piece (const guint8 *data, gsize length, gpointer user_data, GError **error)
{
  Comparison *comparison = user_data;
  g_autofree guint8 *local = g_malloc (length + 1);

  comparison->differs =
    comparison->offset + (goffset) length > hoist_source_get_stamp (comparison->source).size;
  if (!comparison->differs &&
      !hoist_source_read (comparison->source, comparison->offset, local, length, error))
    return FALSE;

  comparison->differs = comparison->differs || memcmp (local, data, length) != 0;
  comparison->offset += (goffset) length;
  g_atomic_pointer_set (comparison->progress, comparison->offset);
  if (comparison->differs || comparison->offset > comparison->enough)
    return HOIST_FAIL (error, HOIST_ERROR_MISMATCH, "Seen enough");
  return TRUE;
}

/* Sets @equal if the first @length bytes on the server are the local file's. */
static gboolean
read_back (
  HoistTransfer *self, const HoistRemote *remote, goffset length, gboolean *equal, GError **error)
{
  HoistLink *link = self->work->link;
  HoistTarget target = self->target;
  Comparison comparison = { .enough = length, .progress = &self->work->resumed };
  gboolean reached_end;
  gboolean whole = remote->size < 0 || length == remote->size;

  if (!hoist_transfer_open_source (self, error))
    return FALSE;

  comparison.source = self->source;
  target.known_id = remote->id;
  reached_end =
    remote->size == 0 || link->calls->read (link->destination, &target, compare_piece, &comparison,
                                            self->work->cancellable, error);
  g_atomic_pointer_set (comparison.progress, 0);

  if (!hoist_error_forgive (error, HOIST_ERROR_MISMATCH) &&
      !hoist_error_forgive (error, HOIST_ERROR_FORBIDDEN))
    return FALSE;

  *equal = !comparison.differs &&
           (whole ? reached_end && comparison.offset == length : comparison.offset >= length);
  return hoist_source_check (self->source, error);
}

static gboolean
compare_hash (HoistTransfer *self, const HoistRemote *remote, gboolean *equal, GError **error)
{
  g_autoptr (HoistBody) body = NULL;
  g_autofree char *md5 = NULL;

  if (!hoist_transfer_open_source (self, error))
    return FALSE;

  body = hoist_body_new_range (self->source, 0, self->target.stamp.size);
  md5 = hoist_body_hash (body, G_CHECKSUM_MD5, self->work->cancellable, error);
  *equal = md5 != NULL && g_ascii_strcasecmp (md5, remote->md5) == 0;
  return md5 != NULL;
}

/* Whether the server still holds what the record describes, as far as it lets that be seen. */
static gboolean
is_as_recorded (HoistTransfer *self, const HoistRemote *remote, const HoistRecord *record)
{
  if (remote->size >= 0 && remote->size != record->size)
    return FALSE;
  if (remote->version != NULL && record->version != NULL && record->path == NULL)
    return g_str_equal (remote->version, record->version);
  return record->state == HOIST_RECORD_FAULTY ||
         (!self->work->link->features->can_read && remote->md5 == NULL);
}

/* Some programs change a file and put its time back. So where the contents can be compared, the
 * time counts only for a file that we have sent just as it is now. */
static gboolean
is_proven_by_time (HoistTransfer *self, const HoistRemote *remote, const HoistRecord *record)
{
  gint64 mtime_ns = self->target.stamp.mtime_ns;
  g_autoptr (HoistRecord) parts = NULL;

  if (remote->mtime == 0 || remote->mtime != mtime_ns / HOIST_NS_PER_SECOND || remote->size < 0 ||
      ABS (g_get_real_time () - mtime_ns / 1000) <= RECENT_US)
    return FALSE;
  /* We have sent this very file, and know whether it has been changed since. */
  if (record->state != HOIST_RECORD_NONE &&
      ((record->source ^ self->identity) & HOIST_IDENTITY_PATH_BITS) == 0)
    return record->source == self->identity;
  if (!self->work->link->features->can_read)
    return TRUE;

  /* Parts that were to replace the file say nothing of it, and another entry's may have been. */
  parts = hoist_transfer_get_record (self, HOIST_SLOT_PARTS);
  return parts->state != HOIST_RECORD_NONE && parts->source == self->identity &&
         self->work->choice != HOIST_CONFLICT_REPLACE &&
         parts->owner == hoist_entry_get_id (self->work->entry);
}

static gboolean
prove_same (HoistTransfer *self,
            const HoistRemote *remote,
            const HoistRecord *record,
            HoistResult *proof,
            GError **error)
{
  const HoistFeatures *features = self->work->link->features;
  goffset size = self->target.stamp.size;
  g_autoptr (HoistRemote) closer = NULL;
  gboolean equal = FALSE;
  gboolean same_time;

  *proof = HOIST_RESULT_SAME_RECORD;
  if (record->source == self->identity && is_as_recorded (self, remote, record))
    return TRUE;

  /* A listing may leave out the time and the hash, which would spare a long download. */
  if (size > HOIST_SMALL_FILE_SIZE && remote->md5 == NULL && remote->mtime == 0 &&
      features->can_stat &&
      !hoist_place_stat (self->place, self->work, self->target.name, remote->id, &closer, error))
    return FALSE;
  if (closer != NULL && closer->size == remote->size)
    remote = closer;

  *proof = HOIST_RESULT_SAME_HASH;
  if (remote->md5 != NULL && !compare_hash (self, remote, &equal, error))
    return FALSE;
  if (equal)
    return TRUE;

  same_time = remote->md5 == NULL && is_proven_by_time (self, remote, record);
  equal = same_time;
  if (features->can_read &&
      !read_back (self, remote, same_time ? MIN (size, HOIST_SMALL_FILE_SIZE) : size, &equal,
                  error))
    return FALSE;

  if (!equal)
    *proof = HOIST_RESULT_NONE;
  else
    *proof = same_time ? HOIST_RESULT_SAME_TIME : HOIST_RESULT_SAME_BYTES;
  return TRUE;
}

/* Whether a request of ours that broke off has left this file, which is shorter than was sent. */
static gboolean
is_our_fragment (HoistTransfer *self,
                 const HoistRemote *remote,
                 const HoistRecord *record,
                 gboolean *ours,
                 GError **error)
{
  /* In a folder that this upload made, the record may have been lost with the process. */
  if (record->time < hoist_place_get_founding (self->place, self->work) && remote->size >= 0 &&
      remote->size < self->target.stamp.size && self->work->link->features->can_read)
    return read_back (self, remote, remote->size, ours, error);

  *ours = (record->state == HOIST_RECORD_BEGUN || record->state == HOIST_RECORD_SENT) &&
          remote->size >= 0 && remote->size < record->size;
  if (!*ours)
    return TRUE;

  if (record->source != self->identity)
    return hoist_is_fragment (self->work, record, remote, ours, error);
  if (self->work->link->features->can_read)
    return read_back (self, remote, remote->size, ours, error);
  return TRUE;
}

gboolean
hoist_transfer_match (HoistTransfer *self,
                      const HoistRemote *remote,
                      const HoistRecord *record,
                      HoistMatch *match,
                      GError **error)
{
  gboolean broken = record->state == HOIST_RECORD_FAULTY && is_as_recorded (self, remote, record);
  HoistResult proof = HOIST_RESULT_NONE;

  if (!broken && !is_our_fragment (self, remote, record, &broken, error))
    return FALSE;
  if (!broken && (remote->size < 0 || remote->size == self->target.stamp.size) &&
      !prove_same (self, remote, record, &proof, error))
    return FALSE;

  self->work->result = proof;
  if (broken)
    *match = HOIST_MATCH_BROKEN;
  else
    *match = proof != HOIST_RESULT_NONE ? HOIST_MATCH_SAME : HOIST_MATCH_NONE;
  return TRUE;
}
