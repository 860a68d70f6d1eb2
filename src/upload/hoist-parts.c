#include "config.h"

#include <glib/gi18n.h>

#include "upload/hoist-leftovers.h"
#include "upload/hoist-transfer.h"

#define TAGS_TYPE "a(xms)"

/* The threads that send one file. The job's own thread leads, and stays until all others are out.
 */
struct _HoistCrew
{
  GMutex mutex;
  GCond idle;
  HoistTransfer *transfer; /* NULL once the leader has left */
  HoistParts parts;
  goffset part_size;
  gboolean started_over;
  gint64 seen_free_at; /* the leader's */
  guint next;
  guint n_sending;
  GError *error;
};

static void
clear_parts (HoistParts *parts)
{
  for (guint i = 0; i < parts->count; i++)
    g_free (parts->list[i].tag);
  g_free (parts->list);
  g_free (parts->token);
  *parts = (HoistParts){ 0 };
}

static void
clear_crew (gpointer data)
{
  HoistCrew *self = data;

  clear_parts (&self->parts);
  g_clear_error (&self->error);
  g_mutex_clear (&self->mutex);
  g_cond_clear (&self->idle);
}

HoistCrew *
hoist_crew_ref (HoistCrew *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
hoist_crew_unref (HoistCrew *self)
{
  g_atomic_rc_box_release_full (self, clear_crew);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HoistCrew, hoist_crew_unref)

static void
slice (HoistCrew *self, goffset part_size)
{
  goffset size = self->transfer->target.stamp.size;

  clear_parts (&self->parts);
  self->part_size = part_size;
  self->parts.count = MAX (1, (size + part_size - 1) / part_size);
  self->parts.list = g_new0 (HoistPart, self->parts.count);
  for (guint i = 0; i < self->parts.count; i++)
    self->parts.list[i] = (HoistPart){
      .number = i + 1,
      .offset = i * part_size,
      .length = MIN (part_size, size - i * part_size),
    };
}

static goffset
choose_part_size (HoistTransfer *transfer)
{
  HoistLink *link = transfer->work->link;
  goffset wanted = MIN (link->features->part_size, hoist_link_get_body_limit (link));
  guint most = link->features->max_parts;

  return MAX (MAX (wanted, 1),
              transfer->target.stamp.size / most + (transfer->target.stamp.size % most > 0));
}

static void
save (HoistCrew *self, HoistRecordState state, HoistUrgency urgency)
{
  GVariantBuilder builder = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE (TAGS_TYPE));
  g_autoptr (GVariant) tags = NULL;
  g_autofree char *text = NULL;
  const HoistTarget *target = &self->transfer->target;

  for (guint i = 0; i < self->parts.count; i++)
    g_variant_builder_add (&builder, "(xms)", self->parts.list[i].stored, self->parts.list[i].tag);
  tags = g_variant_ref_sink (g_variant_builder_end (&builder));
  text = g_variant_print (tags, FALSE);

  hoist_transfer_save_record (self->transfer,
                              (HoistRecord){
                                .slot = HOIST_SLOT_PARTS,
                                .state = state,
                                .size = target->stamp.size,
                                .version = (char *) target->folder.id,
                                .id = self->parts.token,
                                .path = (char *) target->folder.path,
                                .part_size = self->part_size,
                                .tags = text,
                              },
                              urgency);
}

static void
restore (HoistCrew *self, const HoistRecord *record)
{
  g_autoptr (GVariant) tags = g_variant_parse (
    G_VARIANT_TYPE (TAGS_TYPE), record->tags != NULL ? record->tags : "", NULL, NULL, NULL);

  slice (self, record->part_size);
  self->parts.token = g_strdup (record->id);
  for (guint i = 0; tags != NULL && i < MIN (g_variant_n_children (tags), self->parts.count); i++)
    g_variant_get_child (tags, i, "(xms)", &self->parts.list[i].stored, &self->parts.list[i].tag);
}

static goffset
count_stored (const HoistParts *parts)
{
  goffset stored = 0;

  for (guint i = 0; i < parts->count; i++)
    stored += parts->list[i].stored;
  return stored;
}

static gboolean
has_taken_a_full_size_part (HoistCrew *self)
{
  for (guint i = 0; i < self->parts.count; i++)
    if (self->parts.list[i].stored > 0 && (i == 0 || self->parts.list[i].length == self->part_size))
      return TRUE;
  return FALSE;
}

/* The token is on disk before the server hears of it, so that nothing is left that we cannot find.
 */
static gboolean
begin (HoistCrew *self, GError **error)
{
  HoistTransfer *transfer = self->transfer;
  HoistLink *link = transfer->work->link;
  g_autofree char *uuid = g_uuid_string_random ();
  g_autofree char *digits = g_compute_checksum_for_string (G_CHECKSUM_MD5, uuid, -1);
  g_autofree char *proposal = g_strconcat ("hoist-", digits, NULL);

  slice (self, choose_part_size (transfer));
  self->parts.token = g_strdup (proposal);
  save (self, HOIST_RECORD_BEGUN,
        link->features->ignores_proposal ? HOIST_SAVE_SOON : HOIST_SAVE_DURABLY);
  if (link->calls->begin_parts != NULL &&
      !link->calls->begin_parts (link->destination, &transfer->target, &self->parts,
                                 transfer->work->cancellable, error))
    return FALSE;

  /* Parts can be resumed only under a token that is known to be confirmed. */
  if (!g_str_equal (proposal, self->parts.token))
    save (self, HOIST_RECORD_SENT, HOIST_SAVE_DURABLY);
  else
    save (self, HOIST_RECORD_SENT, self->parts.count > 1 ? HOIST_SAVE_NOW : HOIST_SAVE_SOON);
  return TRUE;
}

/* Sets @usable unless the upload has to start over. */
static gboolean
resume (HoistCrew *self, const HoistRecord *record, gboolean *usable, GError **error)
{
  HoistTransfer *transfer = self->transfer;
  HoistLink *link = transfer->work->link;
  goffset journalled;
  gboolean is_known;

  restore (self, record);
  journalled = count_stored (&self->parts);
  is_known = link->calls->resume_parts == NULL ||
             link->calls->resume_parts (link->destination, &transfer->target, &self->parts,
                                        transfer->work->cancellable, error);
  if (!hoist_error_forgive (error, HOIST_ERROR_PARTS_GONE))
    return FALSE;

  /* Parts that are over the limit are kept only if the server has taken something of one. */
  *usable = is_known &&
            (self->part_size <= choose_part_size (transfer) || has_taken_a_full_size_part (self));
  /* A temporary name may still be locked by the request that broke off. */
  *usable &= link->features->max_parts > 1 || count_stored (&self->parts) > 0;
  transfer->work->advanced |= *usable && count_stored (&self->parts) > journalled;
  return TRUE;
}

/* What the server will not let go of yet is filed under another key, for the sweep at the end. */
static gboolean
discard (HoistWork *work, const HoistRecord *record, GError **error)
{
  HoistRecord stray = *record;

  if (hoist_abort_parts (work, record, error))
    return TRUE;
  if (!hoist_error_forgive (error, HOIST_ERROR_SERVER) &&
      !hoist_error_forgive (error, HOIST_ERROR_FORBIDDEN))
    return FALSE;

  stray.folder = hoist_hash_pair (record->id, "");
  stray.owner = hoist_entry_get_id (work->entry);
  hoist_journal_save_record (work->link->journal, &stray, HOIST_SAVE_SOON);
  return TRUE;
}

static gboolean
resume_or_begin (HoistCrew *self, GError **error)
{
  HoistTransfer *transfer = self->transfer;
  g_autoptr (HoistRecord) record = hoist_transfer_get_record (transfer, HOIST_SLOT_PARTS);
  gboolean usable = FALSE;

  if (record->state == HOIST_RECORD_SENT && record->source == transfer->identity &&
      record->part_size > 0 && !resume (self, record, &usable, error))
    return FALSE;
  if (usable)
    {
      save (self, HOIST_RECORD_SENT, HOIST_SAVE_SOON); /* it has a new owner */
      return TRUE;
    }

  self->started_over = record->state != HOIST_RECORD_NONE;
  return (record->state == HOIST_RECORD_NONE || discard (transfer->work, record, error)) &&
         begin (self, error);
}

static gboolean
is_unsent (const HoistPart *part)
{
  return part->stored < part->length || part->length == 0;
}

/* A protocol that appends may take less than it was offered. */
static gboolean
send_part (HoistTransfer *transfer, const char *token, HoistPart *part, GError **error)
{
  HoistLink *link = transfer->work->link;

  do
    {
      goffset before = part->stored;
      g_autoptr (HoistBody) body =
        hoist_body_new_range (transfer->source, part->offset + before, part->length - before);

      if (!link->calls->put_part (link->destination, &transfer->target, token, part, body,
                                  transfer->work->cancellable, error))
        return FALSE;
      if (part->stored <= before && part->length > 0)
        return HOIST_FAIL (error, HOIST_ERROR_SERVER,
                           _ ("The server took none of the data. Try again later"));
      hoist_link_note_body_passed (link, part->stored - before);
      g_atomic_pointer_add (&transfer->work->progress, part->stored - part->length);
    }
  while (part->stored < part->length);
  return TRUE;
}

gboolean
hoist_crew_send_part (HoistCrew *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  g_autoptr (GError) error = NULL;
  HoistPart *slot;
  HoistPart part;

  if (self->transfer == NULL || self->error != NULL)
    return FALSE;
  while (self->next < self->parts.count && !is_unsent (&self->parts.list[self->next]))
    self->next++;
  if (self->next == self->parts.count)
    return FALSE;

  slot = &self->parts.list[self->next++];
  part = *slot;
  slot->tag = NULL;
  self->n_sending++;

  g_mutex_unlock (&self->mutex);
  send_part (self->transfer, self->parts.token, &part, &error);
  g_mutex_lock (&self->mutex);

  *slot = part;
  if (error == NULL)
    {
      /* Sending the same again is no progress. */
      self->transfer->work->advanced |= self->parts.count > 1 && !self->started_over;
      save (self, HOIST_RECORD_SENT, HOIST_SAVE_SOON);
    }
  else if (self->error == NULL)
    self->error = g_steal_pointer (&error);

  self->n_sending--;
  g_cond_signal (&self->idle);
  return self->error == NULL && self->next < self->parts.count;
}

/* Not every server refuses a name that somebody has taken during a long upload. */
static gboolean
check_still_free (HoistCrew *self, GError **error)
{
  HoistTransfer *transfer = self->transfer;
  g_autoptr (HoistRemote) remote = NULL;

  if (transfer->target.replace || !transfer->work->link->can_look ||
      g_get_real_time () - self->seen_free_at < HOIST_VACANCY_LIFETIME_US)
    return TRUE;
  if (!hoist_place_stat (transfer->place, transfer->work, transfer->target.name, NULL, &remote,
                         error))
    return FALSE;

  if (remote != NULL)
    g_set_error_literal (error, HOIST_ERROR, HOIST_ERROR_EXISTS,
                         _ ("The server has a different file of this name"));
  else
    self->seen_free_at = g_get_real_time ();
  return remote == NULL;
}

static gboolean
send_all (HoistCrew *self, GError **error)
{
  HoistTransfer *transfer = self->transfer;
  HoistWork *work = transfer->work;
  guint n_threads = MIN (self->parts.count, work->link->features->max_parallel_parts);
  g_autoptr (GMutexLocker) locker = NULL;

  g_atomic_pointer_set (&work->resumed, count_stored (&self->parts));
  if (n_threads > 1)
    hoist_work_call_crew (work, self, n_threads - 1);
  while (hoist_crew_send_part (self))
    continue;

  locker = g_mutex_locker_new (&self->mutex);
  if (self->n_sending > 0 && self->error == NULL)
    {
      g_autoptr (GError) ignored = NULL;

      /* While the last parts travel, the look that has to follow them costs no time. */
      g_mutex_unlock (&self->mutex);
      check_still_free (self, &ignored);
      g_mutex_lock (&self->mutex);
    }
  while (self->n_sending > 0)
    g_cond_wait (&self->idle, &self->mutex);

  if (self->error != NULL)
    {
      gboolean refused = g_error_matches (self->error, HOIST_ERROR, HOIST_ERROR_TOO_LARGE);

      /* After a refusal the parts start over, in whatever size there is left to try. */
      if ((refused || !has_taken_a_full_size_part (self)) &&
          hoist_transfer_shrink (transfer, self->parts.list[0].length, self->error) && refused)
        save (self, HOIST_RECORD_BEGUN, HOIST_SAVE_SOON);
      g_propagate_error (error, g_error_copy (self->error));
    }
  return self->error == NULL;
}

gboolean
hoist_transfer_send_parts (HoistTransfer *self, HoistReceipt *receipt, GError **error)
{
  g_autoptr (HoistCrew) crew = g_atomic_rc_box_new0 (HoistCrew);
  HoistLink *link = self->work->link;
  g_autoptr (GMutexLocker) locker = NULL;
  gboolean sent;

  crew->transfer = self;
  crew->seen_free_at = g_get_real_time ();
  self->work->has_leftovers = TRUE;
  if (!resume_or_begin (crew, error))
    return FALSE;

  sent = send_all (crew, error) && hoist_source_check (self->source, error) &&
         check_still_free (crew, error) &&
         link->calls->finish_parts (link->destination, &self->target, &crew->parts, receipt,
                                    self->work->cancellable, error);

  locker = g_mutex_locker_new (&crew->mutex);
  if (g_error_matches (*error, HOIST_ERROR, HOIST_ERROR_PARTS_GONE) ||
      g_error_matches (*error, HOIST_ERROR, HOIST_ERROR_MISMATCH) ||
      g_error_matches (*error, HOIST_ERROR, HOIST_ERROR_SOURCE_CHANGED))
    {
      self->work->advanced = FALSE;
      save (crew, HOIST_RECORD_BEGUN, HOIST_SAVE_SOON);
    }
  crew->transfer = NULL;
  return sent;
}
