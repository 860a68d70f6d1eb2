#include "config.h"

#include <glib/gi18n.h>

#include "upload/hoist-leftovers.h"
#include "upload/hoist-local.h"
#include "upload/hoist-names.h"
#include "upload/hoist-policy.h"
#include "upload/hoist-transfer.h"

/* A file that has been seen to change is left alone until it has been quiet for this long. */
#define QUIET_US G_TIME_SPAN_SECOND
/* The kernel takes this much in one go, and delivers it even if the process is killed. */
#define ONE_WRITE_SIZE ((goffset) 16 * 1024)

static gboolean
fail_with_conflict (HoistTransfer *self,
                    const char *message,
                    HoistReplaceable replaceable,
                    GError **error)
{
  self->work->replaceable =
    self->work->link->features->can_replace ? replaceable : HOIST_REPLACE_NEVER;
  return HOIST_FAIL (error, HOIST_ERROR_EXISTS, "%s", message);
}

/* The name now holds bytes of ours that are wrong, so the next attempt may replace them. */
static void
disown (HoistTransfer *self, const HoistReceipt *receipt)
{
  HoistRecord record = { .state = HOIST_RECORD_FAULTY,
                         .size = self->target.stamp.size,
                         .version = receipt->version };
  g_autoptr (HoistRemote) remote = NULL;
  g_autoptr (GError) ignored = NULL;

  if (self->work->link->can_look)
    hoist_place_stat (self->place, self->work, self->target.name, receipt->id, &remote, &ignored);
  if (remote != NULL)
    {
      record.size = remote->size;
      record.version = remote->version;
    }
  hoist_transfer_save_record (self, record, HOIST_SAVE_DURABLY);
}

/* Without a record, what a crash leaves there would later pass for somebody else's file. */
static HoistUrgency
get_urgency (HoistTransfer *self)
{
  const HoistLink *link = self->work->link;

  if (!link->can_look || (link->features->put_is_atomic && link->features->can_read))
    return HOIST_SAVE_SOON;
  if (!link->features->can_read || hoist_place_get_founding (self->place, self->work) == 0)
    return HOIST_SAVE_DURABLY;
  return self->target.stamp.size > ONE_WRITE_SIZE ? HOIST_SAVE_NOW : HOIST_SAVE_SOON;
}

/* Only a request under a free name: a file that was there before must never pass for ours. */
static void
note_begun (HoistTransfer *self, gboolean with_hashes, HoistUrgency urgency)
{
  const HoistFeatures *features = self->work->link->features;
  g_autofree char *hashes = with_hashes && !features->put_is_atomic && features->can_read
                              ? hoist_hash_slices (self->source)
                              : NULL;
  HoistRecord record = { .state = HOIST_RECORD_BEGUN, .size = self->target.stamp.size };

  if (hashes != NULL)
    {
      record.tags = hashes;
      record.path = (char *) self->target.folder.path;
      record.version = (char *) self->target.folder.id;
    }
  hoist_transfer_save_record (self, record, urgency);
}

static gboolean
put_whole (HoistTransfer *self, HoistReceipt *receipt, GError **error)
{
  HoistLink *link = self->work->link;
  goffset size = self->target.stamp.size;
  g_autoptr (HoistBody) body = hoist_body_new_range (self->source, 0, size);

  if (!self->target.replace)
    note_begun (self, size > ONE_WRITE_SIZE, get_urgency (self));
  if (link->calls->put (link->destination, &self->target, body, receipt, self->work->cancellable,
                        error))
    {
      hoist_link_note_body_passed (link, size);
      return TRUE;
    }

  if (!self->target.replace && hoist_may_have_stored (*error))
    {
      note_begun (self, TRUE, HOIST_SAVE_SOON);
      self->work->has_leftovers |= !link->features->put_is_atomic;
    }
  else if (!self->target.replace)
    hoist_transfer_save_record (self, (HoistRecord){ .state = HOIST_RECORD_NONE }, HOIST_SAVE_SOON);
  hoist_transfer_shrink (self, size, *error);
  return FALSE;
}

static gboolean
needs_parts (HoistTransfer *self)
{
  const HoistFeatures *features = self->work->link->features;
  goffset size = self->target.stamp.size;
  goffset limit = MIN (features->max_put_size, hoist_link_get_body_limit (self->work->link));
  /* A put() might spoil the old file, or one that somebody else has stored since the listing. */
  gboolean is_risky = self->target.replace
                        ? !features->put_is_atomic && size > 0
                        : features->put_is_unguarded && !hoist_place_is_ours (self->place);

  return features->max_parts > 0 && (size > limit || is_risky);
}

static void
note_arrival (HoistTransfer *self, HoistReceipt *receipt)
{
  static const HoistResult results[] = {
    [HOIST_VERIFIED_NOTHING] = HOIST_RESULT_ACCEPTED,
    [HOIST_VERIFIED_SIZE] = HOIST_RESULT_SIZE_CHECKED,
    [HOIST_VERIFIED_HASH] = HOIST_RESULT_HASH_CHECKED,
  };
  HoistWork *work = self->work;
  gboolean settled = !work->link->can_look ||
                     (receipt->verified != HOIST_VERIFIED_NOTHING && receipt->version != NULL);
  HoistRecord record = {
    .state = settled ? HOIST_RECORD_CHECKED : HOIST_RECORD_SENT,
    .size = self->target.stamp.size,
    .version = receipt->version,
    .id = receipt->id,
  };

  /* Where the server cannot be asked, only the record keeps a file from being sent twice. */
  hoist_transfer_save_record (self, record,
                              work->link->can_look ? HOIST_SAVE_SOON : HOIST_SAVE_NOW);
  work->result = settled ? results[receipt->verified] : HOIST_RESULT_SENT;
  work->sent = (HoistSent){
    .source = self->identity,
    .mtime = self->target.stamp.mtime_ns / HOIST_NS_PER_SECOND,
    .version = g_steal_pointer (&receipt->version),
    .id = g_steal_pointer (&receipt->id),
    .result = results[receipt->verified],
  };
}

static gboolean
send_file (HoistTransfer *self, GError **error)
{
  g_auto (HoistReceipt) receipt = { 0 };
  gboolean in_parts = needs_parts (self);
  gboolean stored;

  if (!hoist_transfer_open_source (self, error))
    return FALSE;
  if (self->work->link->dry_run)
    {
      self->work->result = self->target.replace && self->work->link->can_look
                             ? HOIST_RESULT_WOULD_REPLACE
                             : HOIST_RESULT_WOULD_SEND;
      return TRUE;
    }

  self->work->has_sent = TRUE;
  stored = in_parts ? hoist_transfer_send_parts (self, &receipt, error)
                    : put_whole (self, &receipt, error);
  if (stored && hoist_source_check (self->source, error))
    note_arrival (self, &receipt);
  else if (stored || g_error_matches (*error, HOIST_ERROR, HOIST_ERROR_MISMATCH))
    disown (self, &receipt);

  /* Only now, so that at every moment one of the two records tells what has become of the file. */
  if (stored && in_parts)
    hoist_transfer_save_record (self, (HoistRecord){ .slot = HOIST_SLOT_PARTS }, HOIST_SAVE_SOON);
  return *error == NULL;
}

static gboolean
is_from_sibling (HoistTransfer *self, const HoistRecord *record)
{
  const HoistEntry *entry = self->work->entry;

  return (record->state == HOIST_RECORD_SENT || record->state == HOIST_RECORD_CHECKED) &&
         HOIST_DROP_OF (record->owner) == entry->drop->id &&
         record->owner != hoist_entry_get_id (entry);
}

static gboolean
meet_conflict (HoistTransfer *self, const HoistRemote *remote, gboolean sibling, GError **error)
{
  const HoistWork *work = self->work;

  /* A choice for the whole drop is about the server's files, not about the drop's own. */
  if (sibling && work->entry->choice != HOIST_CHOICE_REPLACE_SIBLING)
    return fail_with_conflict (self, _ ("Another file of this upload has the same name"),
                               HOIST_REPLACE_SINGLY, error);
  if (work->choice != HOIST_CONFLICT_REPLACE || !work->link->features->can_replace)
    return fail_with_conflict (self, _ ("The server has a different file of this name"),
                               HOIST_REPLACE_ANY_TIME, error);

  self->target.replace = TRUE;
  self->target.known_id = remote != NULL ? remote->id : NULL;
  return send_file (self, error);
}

static void
note_proof (HoistTransfer *self, const HoistRemote *remote, const HoistRecord *record)
{
  HoistWork *work = self->work;
  HoistRecord proven = {
    .state = HOIST_RECORD_CHECKED,
    .size = self->target.stamp.size,
    .version = remote->version,
    .id = remote->id,
  };

  /* It is there because this very entry sent it, and the reply or the process was lost. */
  if (record->owner == hoist_entry_get_id (work->entry) && record->state != HOIST_RECORD_NONE)
    work->result = work->result == HOIST_RESULT_SAME_HASH ? HOIST_RESULT_HASH_CHECKED
                                                          : HOIST_RESULT_SIZE_CHECKED;
  hoist_transfer_save_record (self, proven, HOIST_SAVE_SOON);
}

static gboolean
store_after_look (HoistTransfer *self, GError **error)
{
  g_autoptr (HoistRemote) remote = NULL;
  g_autoptr (HoistRecord) record = NULL;
  HoistMatch match;

  if (!hoist_place_freshen (self->place, self->work, self->target.name, error) ||
      !hoist_place_look (self->place, self->work, self->target.name, &remote, error))
    return FALSE;
  if (remote == NULL)
    return send_file (self, error);
  if (remote->is_folder)
    return fail_with_conflict (self, _ ("The server has a folder of this name"),
                               HOIST_REPLACE_NEVER, error);

  record = hoist_transfer_get_record (self, HOIST_SLOT_NAME);
  if (!hoist_transfer_match (self, remote, record, &match, error))
    return FALSE;

  if (match == HOIST_MATCH_SAME)
    {
      note_proof (self, remote, record);
      return TRUE;
    }
  if (match == HOIST_MATCH_BROKEN && self->work->link->features->can_replace)
    {
      self->target.replace = TRUE;
      self->target.known_id = remote->id;
      return send_file (self, error);
    }
  if (record->state == HOIST_RECORD_BEGUN && match == HOIST_MATCH_NONE)
    hoist_transfer_save_record (self, (HoistRecord){ .state = HOIST_RECORD_NONE }, HOIST_SAVE_SOON);
  return meet_conflict (self, remote,
                        is_from_sibling (self, record) ||
                          self->work->entry->replaceable == HOIST_REPLACE_SINGLY ||
                          hoist_place_has_twin (self->place, self->target.name),
                        error);
}

/* The journal is all there is to go by. It is believed for this upload's own work, unless that
 * was an earlier try and the server can be asked. */
static gboolean
store_unseen (HoistTransfer *self, GError **error)
{
  HoistWork *work = self->work;
  const HoistFeatures *features = work->link->features;
  g_autoptr (HoistRecord) record = hoist_transfer_get_record (self, HOIST_SLOT_NAME);
  g_autoptr (HoistRemote) remote = NULL;
  gboolean same = record->state == HOIST_RECORD_CHECKED && record->source == self->identity;
  gboolean sibling = is_from_sibling (self, record);

  if (same && features->can_stat && HOIST_DROP_OF (record->owner) != work->entry->drop->id)
    {
      if (!hoist_place_stat (self->place, work, self->target.name, record->id, &remote, error))
        return FALSE;
      same = remote != NULL && remote->size == record->size;
    }
  else
    same = same && record->time >= work->entry->drop->since;
  if (same)
    {
      work->result = HOIST_RESULT_SAME_RECORD;
      return TRUE;
    }

  if (sibling && (features->replaces_blindly || features->can_replace))
    return meet_conflict (self, NULL, TRUE, error);

  self->target.replace = features->can_replace && (record->state == HOIST_RECORD_FAULTY ||
                                                   work->choice == HOIST_CONFLICT_REPLACE);
  work->replaceable = features->can_replace ? HOIST_REPLACE_ANY_TIME : HOIST_REPLACE_NEVER;
  return send_file (self, error);
}

static gboolean
store_as (
  HoistWork *work, HoistPlace *place, const HoistTarget *target, gpointer data, GError **error)
{
  HoistTransfer *self = data;

  self->place = place;
  self->work->has_sent = FALSE;
  self->target = (HoistTarget){ target->folder, target->name, self->target.stamp, FALSE, NULL };
  if (!work->link->can_look)
    return store_unseen (self, error);
  if (store_after_look (self, error))
    return TRUE;
  if (!work->has_sent || !hoist_error_forgive (error, HOIST_ERROR_EXISTS))
    return FALSE;

  /* The name was taken after the listing, perhaps by an earlier request of ours that was slow. */
  hoist_place_doubt (place, target->name);
  self->target.replace = FALSE;
  self->target.known_id = NULL;
  return store_after_look (self, error);
}

/* The time of the last change of status gives away a rewrite that has kept the other two. */
static gint64
identify (const HoistEntry *entry, const struct stat *info)
{
  g_autofree char *path = hoist_entry_dup_local_path (entry);
  char state[64];

  g_snprintf (state, sizeof state,
              "%" G_GINT64_MODIFIER "x %" G_GINT64_MODIFIER "x %" G_GINT64_MODIFIER "x",
              (gint64) info->st_size, hoist_to_nanoseconds (info->st_mtim),
              hoist_to_nanoseconds (info->st_ctim));
  return (hoist_hash_pair (path, state) & ~(gint64) HOIST_IDENTITY_PATH_BITS) |
         (g_str_hash (path) & HOIST_IDENTITY_PATH_BITS);
}

gboolean
hoist_work_upload_file (HoistWork *self, GError **error)
{
  HoistTransfer transfer = { .work = self };
  struct stat info;
  gboolean stored;

  if (!hoist_local_stat (self->entry, &info, error))
    return FALSE;

  self->size = info.st_size;
  transfer.target.stamp = (HoistStamp){ info.st_size, hoist_to_nanoseconds (info.st_mtim) };
  transfer.identity = identify (self->entry, &info);
  if ((self->entry->unsettled || info.st_size != self->entry->size) &&
      ABS (g_get_real_time () - hoist_to_nanoseconds (info.st_ctim) / 1000) < QUIET_US)
    {
      hoist_transfer_set_changing (error);
      return FALSE;
    }

  stored = hoist_try_names (self, store_as, &transfer, error);
  g_clear_pointer (&transfer.source, hoist_source_free);
  return stored;
}
