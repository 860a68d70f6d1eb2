/* Finds a folder on the server, or creates it. */
#include "config.h"

#include <glib/gi18n.h>
#include <stdatomic.h>

#include "upload/hoist-place-private.h"

/* A listing is trusted for a set time, or for so many times as long as it took. */
#define LISTING_LIFETIME_US (30 * G_TIME_SPAN_SECOND)
#define LISTING_LIFETIME_FACTOR 20

typedef struct
{
  gboolean ask_parent;
  gboolean empty;
  gboolean for_writing;
  gboolean made;
} Opening;

static void
set_id (HoistPlace *self, const char *id)
{
  g_atomic_pointer_set (&self->id, g_intern_string (id));
}

/* Where the server tells nothing, the journal knows of the folders that this upload has made. */
static gboolean
find_in_parent (HoistPlace *self, HoistWork *work, gboolean *found, GError **error)
{
  g_autoptr (HoistRemote) remote = NULL;
  g_autoptr (HoistRecord) record = NULL;

  if (!hoist_place_open (self->parent, work, error))
    return FALSE;

  if (!work->link->can_look)
    {
      record = hoist_journal_get_record (work->link->journal, self->parent->key, self->name,
                                         HOIST_SLOT_NAME);
      *found = record->size < 0 && record->time >= work->entry->drop->since;
      set_id (self, record->size < 0 ? record->id : NULL);
      return TRUE;
    }

  if (!hoist_place_look (self->parent, work, self->name, &remote, error))
    return FALSE;
  *found = remote != NULL;
  if (*found && !remote->is_folder)
    return HOIST_FAIL (error, HOIST_ERROR_EXISTS,
                       _ ("The server has a file named “%s” where this folder should go"),
                       self->name);
  if (*found && work->link->features->folders_have_ids)
    set_id (self, remote->id);
  return TRUE;
}

static void
remember_folder (HoistPlace *self, HoistWork *work)
{
  HoistRecord record = {
    .folder = self->parent->key,
    .name = (char *) self->name,
    .state = HOIST_RECORD_CHECKED,
    .size = -1,
    .id = (char *) self->id,
  };

  hoist_journal_save_record (work->link->journal, &record,
                             self->id != NULL ? HOIST_SAVE_DURABLY : HOIST_SAVE_SOON);
}

gint64
hoist_place_get_founding (HoistPlace *self, HoistWork *work)
{
  gint64 above = self->parent != NULL ? hoist_place_get_founding (self->parent, work) : 0;
  gint64 unasked = -1;

  if (above != 0)
    return above;

  if (self->founding == unasked)
    {
      g_autoptr (HoistRecord) record =
        hoist_journal_get_record (work->link->journal, self->key, "", HOIST_SLOT_FOUNDING);

      atomic_compare_exchange_strong (&self->founding, &unasked, record->time);
    }
  return self->founding >= work->entry->drop->since ? self->founding : 0;
}

/* One trip to the disk for a new tree spares one for each of its files. */
static void
note_founding (HoistPlace *self, HoistWork *work)
{
  HoistRecord record = {
    .folder = self->key,
    .name = (char *) "",
    .slot = HOIST_SLOT_FOUNDING,
    .state = HOIST_RECORD_CHECKED,
  };

  if (work->link->features->put_is_atomic || hoist_place_get_founding (self, work) != 0)
    return;

  hoist_journal_save_record (work->link->journal, &record, HOIST_SAVE_DURABLY);
  self->founding = g_get_real_time ();
}

/* The server has refused to create it, because the name is taken. */
static gboolean
adopt (HoistPlace *self, HoistWork *work, GError **error)
{
  gboolean found = TRUE;

  if (self->parent != NULL && !find_in_parent (self, work, &found, error))
    return FALSE;
  if (self->parent != NULL && self->id == NULL && work->link->features->folders_have_ids)
    return HOIST_FAIL (error, HOIST_ERROR_EXISTS,
                       _ ("The server already has a folder named “%s”, and does not tell its id"),
                       self->name);
  return _hoist_place_read_listing (self, work, error);
}

static gboolean
create (HoistPlace *self, HoistWork *work, Opening *opening, GError **error)
{
  HoistLink *link = work->link;
  HoistTarget target = { .folder = { "", NULL } };
  g_autofree char *id = NULL;

  if (self->parent != NULL)
    target = (HoistTarget){ .folder = hoist_place_get_folder (self->parent), .name = self->name };

  if (!link->dry_run && (opening->empty || !link->features->folders_are_implied))
    link->calls->make_folder (link->destination, &target, &id, work->cancellable, error);
  if (self->parent != NULL && !link->dry_run)
    hoist_place_doubt (self->parent, self->name);

  if (*error != NULL)
    return hoist_error_forgive (error, HOIST_ERROR_EXISTS) && adopt (self, work, error);

  opening->made = TRUE;
  g_atomic_int_set (&self->imagined, link->dry_run);
  set_id (self, id);
  if (self->parent != NULL && !link->can_look)
    remember_folder (self, work);

  /* Some servers “create” a folder that exists, and only one answer has said that the root did not.
   */
  if (self->parent == NULL && !link->dry_run && !link->features->folders_are_implied)
    return _hoist_place_read_listing (self, work, error);

  note_founding (self, work);
  _hoist_place_set_listing (self, NULL, TRUE, g_get_monotonic_time ());
  return TRUE;
}

static gboolean
is_listing_current (HoistPlace *self, HoistWork *work, gboolean for_writing)
{
  gint64 lifetime =
    MAX (for_writing && !self->ours ? HOIST_VACANCY_LIFETIME_US : LISTING_LIFETIME_US,
         LISTING_LIFETIME_FACTOR * self->listing_took);

  return self->imagined || !work->link->features->can_list ||
         (self->asked_at >= work->locked_at &&
          ABS (g_get_real_time () - self->listed_at) < lifetime);
}

static gboolean
accept_glimpse (HoistPlace *self, HoistWork *work)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  gboolean usable = self->glimpsed && is_listing_current (self, work, TRUE);

  self->glimpsed = FALSE;
  self->open |= usable;
  return usable;
}

/* Asking the folder above costs nothing if that is listed anyway, and a request a level if not. */
static gboolean
find_or_create (HoistPlace *self, HoistWork *work, Opening *opening, GError **error)
{
  const HoistFeatures *features = work->link->features;
  gboolean ask_parent = opening->ask_parent || features->folders_have_ids || !features->can_list;
  gboolean found = TRUE;

  if (!features->has_folders)
    return _hoist_place_read_listing (self, work, error);

  if (self->parent != NULL && ask_parent && !find_in_parent (self, work, &found, error))
    return FALSE;
  if (found && (accept_glimpse (self, work) || _hoist_place_read_listing (self, work, error)))
    return TRUE;
  if (!hoist_error_forgive (error, HOIST_ERROR_NOT_FOUND))
    return FALSE;

  if (found && self->parent != NULL && !features->folders_are_implied)
    {
      /* The folder above has the last word, and while it disagrees this is a passing error. */
      hoist_place_doubt (self->parent, self->name);
      if (!find_in_parent (self, work, &found, error))
        return FALSE;
      if (found)
        return _hoist_place_read_listing (self, work, error);
    }
  return create (self, work, opening, error);
}

static gboolean
open_once (HoistPlace *self, HoistWork *work, Opening *opening, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  gboolean opened;

  while (self->opening)
    if (!_hoist_place_wait_for_change (self, work, error))
      return FALSE;
  if (self->open && is_listing_current (self, work, opening->for_writing))
    return TRUE;

  self->opening = TRUE;
  g_mutex_unlock (&self->mutex);
  opened = find_or_create (self, work, opening, error);
  /* A file in the way of the folder is no conflict that the name of an entry inside could mend. */
  if (!opening->ask_parent && g_error_matches (*error, HOIST_ERROR, HOIST_ERROR_EXISTS))
    (*error)->code = HOIST_ERROR_FAILED;
  g_mutex_lock (&self->mutex);
  self->opening = FALSE;
  g_cond_broadcast (&self->changed);
  return opened;
}

gboolean
hoist_place_open (HoistPlace *self, HoistWork *work, GError **error)
{
  return open_once (self, work, &(Opening){ 0 }, error);
}

gboolean
hoist_place_freshen (HoistPlace *self, HoistWork *work, const char *name, GError **error)
{
  gboolean listed;

  g_mutex_lock (&self->mutex);
  listed = self->listing != NULL && g_hash_table_contains (self->listing, name);
  g_mutex_unlock (&self->mutex);
  return listed || work->link->dry_run ||
         open_once (self, work, &(Opening){ .for_writing = TRUE }, error);
}

gboolean
hoist_place_make (HoistPlace *self, HoistWork *work, gboolean empty, gboolean *made, GError **error)
{
  Opening opening = { .ask_parent = TRUE, .empty = empty };
  gboolean opened = open_once (self, work, &opening, error);

  *made = opening.made;
  return opened;
}

gboolean
hoist_place_glimpse (HoistPlace *self, HoistWork *work, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  gboolean listed;

  if (self->opening || self->open || self->touched != NULL)
    return TRUE;

  self->opening = TRUE;
  g_mutex_unlock (&self->mutex);
  listed = _hoist_place_read_listing (self, work, error);
  g_mutex_lock (&self->mutex);
  self->glimpsed = listed;
  self->open = self->opening = FALSE;
  g_cond_broadcast (&self->changed);
  return listed;
}
