#include "config.h"

#include "upload/hoist-place.h"

#include <glib/gi18n.h>
#include <stdatomic.h>

/* Some servers overwrite whatever has appeared since a listing, so it is trusted for this long, or
 * for so many times as long as it took. */
#define LISTING_LIFETIME_US (30 * G_TIME_SPAN_SECOND)
#define LISTING_LIFETIME_FACTOR 20
#define LARGE_LISTING 10000
#define CANCEL_POLL_US (100 * G_TIME_SPAN_MILLISECOND)

struct _HoistPlace
{
  HoistPlace *parent;
  char *path;
  const char *name;
  gint64 key;
  _Atomic gint64 founding; /* 0 if the journal has none; -1 if it has not been asked */

  /* Under the mutex, which is never held across a request. Only the opener writes the second group.
   */
  GMutex mutex;
  GCond changed;
  GSList *claims;      /* folded names */
  GHashTable *touched; /* folded name to the hash of the first spelling; may be NULL */
  gboolean opening;

  gboolean open;
  gboolean fresh;      /* we made it, so it hides nothing */
  gboolean imagined;   /* by a dry run */
  const char *id;      /* interned, as jobs read it without the mutex */
  GHashTable *listing; /* HoistRemote by name; NULL if empty */
  GHashTable *folded;  /* the same names */
  gint64 listed_at;    /* by the wall clock, which also counts a suspend */
  gint64 lifetime;
};

/* Equal for names that differ in case, normal form or padding. A collision costs one request. */
static gpointer
fold (const char *name)
{
  g_autofree char *folded = hoist_fold_text (name);
  gsize length = strlen (g_strchug (folded));

  while (length > 0 && (folded[length - 1] == ' ' || folded[length - 1] == '.'))
    folded[--length] = '\0';
  return GSIZE_TO_POINTER (hoist_hash_pair (folded, ""));
}

static gpointer
spelling (const char *name)
{
  return GUINT_TO_POINTER (g_str_hash (name) | 1U << 31);
}

static HoistPlace *
get_place (HoistSite *site, const char *path)
{
  HoistPlace *self = g_hash_table_lookup (site->places, path);
  const char *slash = strrchr (path, '/');
  g_autofree char *above = NULL;

  if (self != NULL)
    return self;

  above = g_strndup (path, slash != NULL ? slash - path : 0);
  self = g_new0 (HoistPlace, 1);
  self->parent = *path != '\0' ? get_place (site, above) : NULL;
  self->path = g_strdup (path);
  self->name = self->path + (slash != NULL ? slash - path + 1 : 0);
  self->key = hoist_hash_pair (site->key, path);
  self->founding = -1;
  g_hash_table_insert (site->places, self->path, self);
  return self;
}

HoistPlace *
hoist_place_get (HoistSite *site, const char *path)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&site->mutex);

  return get_place (site, path);
}

HoistPlace *
hoist_place_of (HoistSite *site, const HoistEntry *folder)
{
  g_autofree char *path = hoist_entry_dup_remote_path (folder);

  return hoist_place_get (site, path);
}

static gpointer
unref_table (gpointer table)
{
  g_hash_table_unref (table);
  return NULL;
}

/* The main context forgets listings too, and freeing a large one would stall it. */
static void
discard_listing (GHashTable *listing)
{
  if (g_hash_table_size (listing) > LARGE_LISTING)
    g_thread_unref (g_thread_new ("discard", unref_table, listing));
  else
    g_hash_table_unref (listing);
}

static void
clear_listing (HoistPlace *self)
{
  g_clear_pointer (&self->listing, discard_listing);
  g_clear_pointer (&self->folded, g_hash_table_unref);
}

void
hoist_place_free (HoistPlace *self)
{
  clear_listing (self);
  g_clear_pointer (&self->touched, g_hash_table_unref);
  g_mutex_clear (&self->mutex);
  g_cond_clear (&self->changed);
  g_free (self->path);
  g_free (self);
}

gint64
hoist_place_get_key (HoistPlace *self)
{
  return self->key;
}

HoistFolder
hoist_place_get_folder (HoistPlace *self)
{
  return (HoistFolder){ self->path, g_atomic_pointer_get (&self->id) };
}

static gboolean
wait_for_change (HoistPlace *self, HoistWork *work, GError **error)
{
  g_cond_wait_until (&self->changed, &self->mutex, g_get_monotonic_time () + CANCEL_POLL_US);
  return !g_cancellable_set_error_if_cancelled (work->cancellable, error);
}

/* Some servers have no other sign of change than the time. */
static HoistRemote *
fill_in_version (HoistRemote *remote)
{
  if (remote != NULL && remote->version == NULL && remote->mtime != 0)
    remote->version = g_strdup_printf ("%" G_GINT64_FORMAT, remote->mtime);
  return remote;
}

GHashTable *
hoist_place_list (HoistPlace *self, HoistWork *work, GError **error)
{
  HoistFolder folder = hoist_place_get_folder (self);
  g_autoptr (GPtrArray) remotes =
    work->link->calls->list (work->link->destination, &folder, work->cancellable, error);
  GHashTable *listing;

  if (remotes == NULL)
    return NULL;

  listing =
    g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) hoist_remote_free);
  while (remotes->len > 0)
    {
      HoistRemote *remote = g_ptr_array_steal_index_fast (remotes, remotes->len - 1);
      const HoistRemote *other = g_hash_table_lookup (listing, remote->name);

      /* Where a file and a folder can share a name, it is the file that needs protecting. */
      if (other != NULL && !other->is_folder)
        hoist_remote_free (remote);
      else
        g_hash_table_replace (listing, remote->name, fill_in_version (remote));
    }
  return listing;
}

gboolean
hoist_place_stat (HoistPlace *self,
                  HoistWork *work,
                  const char *name,
                  const char *known_id,
                  HoistRemote **remote,
                  GError **error)
{
  HoistTarget target = { .folder = hoist_place_get_folder (self),
                         .name = name,
                         .known_id = known_id };
  g_autoptr (GHashTable) listing = NULL;
  GError *failure = NULL;

  *remote = NULL;
  if (work->link->features->can_stat)
    *remote = fill_in_version (
      work->link->calls->stat (work->link->destination, &target, work->cancellable, &failure));
  else if ((listing = hoist_place_list (self, work, &failure)) != NULL)
    g_hash_table_steal_extended (listing, name, NULL, (gpointer *) remote);

  if (g_error_matches (failure, HOIST_ERROR, HOIST_ERROR_NOT_FOUND))
    g_clear_error (&failure);
  if (failure != NULL)
    g_propagate_error (error, failure);
  return failure == NULL;
}

/* Takes @listing, which is NULL for a folder with nothing in it, or whose server does not tell. */
static void
set_listing (HoistPlace *self, GHashTable *listing, gboolean fresh, gint64 asked_at)
{
  GHashTable *folded = listing != NULL ? g_hash_table_new (NULL, NULL) : NULL;
  GHashTableIter iter;
  gpointer name;

  if (listing != NULL)
    for (g_hash_table_iter_init (&iter, listing); g_hash_table_iter_next (&iter, &name, NULL);)
      g_hash_table_add (folded, fold (name));

  g_mutex_lock (&self->mutex);
  clear_listing (self);
  self->listing = listing;
  self->folded = folded;
  self->open = TRUE;
  self->fresh = fresh;
  self->listed_at = g_get_real_time ();
  self->lifetime =
    MAX (LISTING_LIFETIME_US, LISTING_LIFETIME_FACTOR * (self->listed_at - asked_at));
  g_mutex_unlock (&self->mutex);
}

static gboolean
read_listing (HoistPlace *self, HoistWork *work, GError **error)
{
  gint64 asked_at = g_get_real_time ();
  GHashTable *listing = NULL;

  if (work->link->features->can_list && (listing = hoist_place_list (self, work, error)) == NULL)
    return FALSE;

  set_listing (self, listing, FALSE, asked_at);
  return TRUE;
}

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
    {
      g_set_error (error, HOIST_ERROR, HOIST_ERROR_EXISTS,
                   _("The server has a file named “%s” where this folder should go"), self->name);
      return FALSE;
    }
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
    {
      g_set_error (error, HOIST_ERROR, HOIST_ERROR_EXISTS,
                   _("The server already has a folder named “%s”, and does not tell its id"),
                      self->name);
      return FALSE;
    }
  return read_listing (self, work, error);
}

static gboolean
create (HoistPlace *self, HoistWork *work, gboolean empty, gboolean *made, GError **error)
{
  HoistLink *link = work->link;
  HoistTarget target = { .folder = { "", NULL } };
  g_autoptr (GError) failure = NULL;
  g_autofree char *id = NULL;

  if (self->parent != NULL)
    target = (HoistTarget){ .folder = hoist_place_get_folder (self->parent), .name = self->name };

  if (!link->dry_run && (empty || !link->features->folders_are_implied))
    link->calls->make_folder (link->destination, &target, &id, work->cancellable, &failure);
  if (self->parent != NULL && !link->dry_run)
    hoist_place_doubt (self->parent, self->name);

  if (g_error_matches (failure, HOIST_ERROR, HOIST_ERROR_EXISTS))
    return adopt (self, work, error);
  if (failure != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }

  *made = TRUE;
  g_atomic_int_set (&self->imagined, link->dry_run);
  set_id (self, id);
  if (self->parent != NULL && !link->can_look)
    remember_folder (self, work);
  note_founding (self, work);
  set_listing (self, NULL, TRUE, g_get_real_time ());
  return TRUE;
}

/* Asking the folder above costs nothing if that is listed anyway, and a request a level if not. */
static gboolean
find_or_create (HoistPlace *self,
                HoistWork *work,
                gboolean ask_parent,
                gboolean empty,
                gboolean *made,
                GError **error)
{
  const HoistFeatures *features = work->link->features;
  g_autoptr (GError) failure = NULL;
  gboolean found = TRUE;

  if (!features->has_folders)
    return read_listing (self, work, error);

  ask_parent |= features->folders_have_ids || !features->can_list;
  if (self->parent != NULL && ask_parent && !find_in_parent (self, work, &found, error))
    return FALSE;
  if (found && read_listing (self, work, &failure))
    return TRUE;
  if (found && !g_error_matches (failure, HOIST_ERROR, HOIST_ERROR_NOT_FOUND))
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }

  if (self->parent != NULL && !ask_parent && !features->folders_are_implied &&
      !find_in_parent (self, work, &found, error))
    return FALSE;
  return create (self, work, empty, made, error);
}

static gboolean
is_current (HoistPlace *self, HoistWork *work)
{
  return self->open && (self->imagined || !work->link->features->can_list ||
                        ABS (g_get_real_time () - self->listed_at) < self->lifetime);
}

static gboolean
open_once (HoistPlace *self,
           HoistWork *work,
           gboolean ask_parent,
           gboolean empty,
           gboolean *made,
           GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  gboolean opened;

  while (self->opening)
    if (!wait_for_change (self, work, error))
      return FALSE;
  if (is_current (self, work))
    return TRUE;

  self->opening = TRUE;
  g_mutex_unlock (&self->mutex);
  opened = find_or_create (self, work, ask_parent, empty, made, error);
  g_mutex_lock (&self->mutex);
  self->opening = FALSE;
  g_cond_broadcast (&self->changed);
  return opened;
}

gboolean
hoist_place_open (HoistPlace *self, HoistWork *work, GError **error)
{
  gboolean made;

  return open_once (self, work, FALSE, FALSE, &made, error);
}

gboolean
hoist_place_make (HoistPlace *self, HoistWork *work, gboolean empty, gboolean *made, GError **error)
{
  *made = FALSE;
  return open_once (self, work, TRUE, empty, made, error);
}

void
hoist_place_forget (HoistPlace *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  if (self->opening || self->claims != NULL || self->imagined)
    return;

  self->open = FALSE;
  clear_listing (self);
  g_clear_pointer (&self->touched, g_hash_table_unref);
}

gboolean
hoist_place_claim (HoistPlace *self, HoistWork *work, const char *name, GError **error)
{
  gpointer folded = fold (name);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  while (g_slist_find (self->claims, folded) != NULL)
    if (!wait_for_change (self, work, error))
      return FALSE;

  self->claims = g_slist_prepend (self->claims, folded);
  return TRUE;
}

static void
touch (HoistPlace *self, gpointer folded, const char *name)
{
  if (self->touched == NULL)
    self->touched = g_hash_table_new (NULL, NULL);
  if (!g_hash_table_contains (self->touched, folded))
    g_hash_table_insert (self->touched, folded, spelling (name));
}

void
hoist_place_doubt (HoistPlace *self, const char *name)
{
  gpointer folded = fold (name);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  touch (self, folded, name);
}

void
hoist_place_release (HoistPlace *self, const char *name)
{
  gpointer folded = fold (name);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  touch (self, folded, name);
  self->claims = g_slist_remove (self->claims, folded);
  g_cond_broadcast (&self->changed);
}

static gpointer
lookup (GHashTable *table, gconstpointer key)
{
  return table != NULL ? g_hash_table_lookup (table, key) : NULL;
}

gboolean
hoist_place_has_twin (HoistPlace *self, const char *name)
{
  gpointer folded = fold (name);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  gpointer first = lookup (self->touched, folded);

  return first != NULL && first != spelling (name) && lookup (self->listing, name) == NULL;
}

gboolean
hoist_place_look (
  HoistPlace *self, HoistWork *work, const char *name, HoistRemote **remote, GError **error)
{
  const HoistFeatures *features = work->link->features;
  gpointer folded = fold (name);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  const HoistRemote *listed = lookup (self->listing, name);
  gboolean hidden = !features->can_list || (features->hides_dotfiles && name[0] == '.');
  gboolean unsure =
    !self->open || lookup (self->touched, folded) != NULL ||
    (listed == NULL && (lookup (self->folded, folded) != NULL || (hidden && !self->fresh)));

  *remote = listed != NULL && !unsure ? hoist_remote_copy (listed) : NULL;
  if (!unsure || self->imagined)
    return TRUE;

  g_clear_pointer (&locker, g_mutex_locker_free);
  return hoist_place_stat (self, work, name, NULL, remote, error);
}
