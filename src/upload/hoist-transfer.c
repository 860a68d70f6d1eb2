#include "config.h"

#include "upload/hoist-transfer.h"

#include <glib/gi18n.h>

/* Some proxies refuse a large body by closing the connection. */
#define RESETS_BEFORE_SHRINKING 2

gboolean
hoist_transfer_open_source (HoistTransfer *self, GError **error)
{
  const HoistEntry *entry = self->work->entry;
  g_autofree char *path = NULL;
  HoistStamp stamp;

  if (self->source != NULL)
    return TRUE;

  path = hoist_entry_dup_local_path (entry);
  self->source =
    hoist_source_open (path, hoist_entry_was_dropped (entry), &self->work->progress, error);
  if (self->source == NULL)
    return FALSE;

  stamp = hoist_source_get_stamp (self->source);
  if (stamp.size == self->target.stamp.size && stamp.mtime_ns == self->target.stamp.mtime_ns)
    return TRUE;

  hoist_transfer_set_changing (error);
  return FALSE;
}

void
hoist_transfer_set_changing (GError **error)
{
  g_set_error_literal (error, HOIST_ERROR, HOIST_ERROR_SOURCE_CHANGED,
                       _ ("The file keeps changing. Retry when it has been saved"));
}

HoistRecord *
hoist_transfer_get_record (HoistTransfer *self, HoistSlot slot)
{
  return hoist_journal_get_record (self->work->link->journal, hoist_place_get_key (self->place),
                                   self->target.name, slot);
}

void
hoist_transfer_save_record (HoistTransfer *self, HoistRecord record, HoistUrgency urgency)
{
  record.folder = hoist_place_get_key (self->place);
  record.name = (char *) self->target.name;
  record.owner = hoist_entry_get_id (self->work->entry);
  record.source = self->identity;
  hoist_journal_save_record (self->work->link->journal, &record, urgency);
}

gboolean
hoist_transfer_shrink (HoistTransfer *self, goffset size, const GError *error)
{
  HoistLink *link = self->work->link;
  gboolean refused = g_error_matches (error, HOIST_ERROR, HOIST_ERROR_TOO_LARGE) ||
                     (g_error_matches (error, HOIST_ERROR, HOIST_ERROR_INTERRUPTED) &&
                      self->work->attempts >= RESETS_BEFORE_SHRINKING);

  if (!refused || link->features->max_parts <= 1 ||
      size / 2 < self->target.stamp.size / link->features->max_parts ||
      !hoist_link_lower_body_limit (link, size, error->code == HOIST_ERROR_TOO_LARGE))
    return FALSE;

  self->work->advanced = TRUE;
  return TRUE;
}
