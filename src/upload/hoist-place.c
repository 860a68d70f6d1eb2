#include "config.h"

#include <glib/gi18n.h>

#include "upload/hoist-place-private.h"

#define CANCEL_POLL_US (100 * G_TIME_SPAN_MILLISECOND)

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

static void
clear_listing (HoistPlace *self)
{
  self->glimpsed = FALSE;
  g_clear_pointer (&self->listing, hoist_discard_table);
  g_clear_pointer (&self->folded, g_hash_table_unref);
}

void
hoist_place_free (HoistPlace *self)
{
  clear_listing (self);
  g_clear_pointer (&self->touched, g_hash_table_unref);
  g_clear_pointer (&self->settling, g_hash_table_unref);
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

gboolean
hoist_place_is_ours (HoistPlace *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  return self->ours;
}

gboolean
_hoist_place_wait_for_change (HoistPlace *self, HoistWork *work, GError **error)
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

  *remote = NULL;
  if (work->link->features->can_stat)
    *remote = fill_in_version (
      work->link->calls->stat (work->link->destination, &target, work->cancellable, error));
  else if ((listing = hoist_place_list (self, work, error)) != NULL)
    g_hash_table_steal_extended (listing, name, NULL, (gpointer *) remote);
  return hoist_error_forgive (error, HOIST_ERROR_NOT_FOUND);
}

void
_hoist_place_set_listing (HoistPlace *self, GHashTable *listing, gboolean fresh, gint64 asked_at)
{
  GHashTable *folded = listing != NULL ? g_hash_table_new (NULL, NULL) : NULL;
  GHashTableIter iter;
  gpointer name;

  if (listing != NULL)
    for (g_hash_table_iter_init (&iter, listing); g_hash_table_iter_next (&iter, &name, NULL);)
      g_hash_table_add (folded, fold (name));

  g_mutex_lock (&self->mutex);
  clear_listing (self);
  g_clear_pointer (&self->settling, g_hash_table_unref);
  self->listing = listing;
  self->folded = folded;
  self->open = TRUE;
  self->fresh = fresh;
  self->ours |= fresh;
  self->asked_at = asked_at;
  self->listed_at = g_get_real_time ();
  self->listing_took = g_get_monotonic_time () - asked_at;
  g_mutex_unlock (&self->mutex);
}

gboolean
_hoist_place_read_listing (HoistPlace *self, HoistWork *work, GError **error)
{
  gint64 asked_at = g_get_monotonic_time ();
  GHashTable *listing = NULL;

  /* Without stat(), each doubt costs a listing, so one has to settle all that came before it. */
  g_mutex_lock (&self->mutex);
  if (!work->link->features->can_stat && self->settling == NULL)
    self->settling = g_steal_pointer (&self->touched);
  g_mutex_unlock (&self->mutex);

  if (work->link->features->can_list && (listing = hoist_place_list (self, work, error)) == NULL)
    return FALSE;

  _hoist_place_set_listing (self, listing, FALSE, asked_at);
  return TRUE;
}

void
hoist_place_close (HoistPlace *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  self->open = self->imagined;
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
    if (!_hoist_place_wait_for_change (self, work, error))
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

/* Returns FALSE if the listing cannot tell. */
static gboolean
consult_listing (HoistPlace *self,
                 const HoistFeatures *features,
                 const char *name,
                 HoistRemote **remote)
{
  gpointer folded = fold (name);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  const HoistRemote *listed = lookup (self->listing, name);
  gboolean hidden = !features->can_list || (features->hides_dotfiles && name[0] == '.');
  gboolean unsure = !self->open || lookup (self->touched, folded) != NULL ||
                    lookup (self->settling, folded) != NULL ||
                    (listed == NULL && features->can_stat &&
                     (lookup (self->folded, folded) != NULL || (hidden && !self->fresh)));

  *remote = listed != NULL && !unsure ? hoist_remote_copy (listed) : NULL;
  return !unsure || self->imagined;
}

static gboolean
look (HoistPlace *self, HoistWork *work, const char *name, HoistRemote **remote, GError **error)
{
  const HoistFeatures *features = work->link->features;

  if (consult_listing (self, features, name, remote))
    return TRUE;

  if (!features->can_stat)
    {
      hoist_place_close (self);
      if (!hoist_place_open (self, work, error))
        return FALSE;
      if (consult_listing (self, features, name, remote))
        return TRUE;
    }
  return hoist_place_stat (self, work, name, NULL, remote, error);
}

gboolean
hoist_place_look (
  HoistPlace *self, HoistWork *work, const char *name, HoistRemote **remote, GError **error)
{
  g_autoptr (GMutexLocker) locker = NULL;

  if (!look (self, work, name, remote, error))
    return FALSE;
  if (*remote != NULL || !work->link->features->may_fold_names)
    return TRUE;

  locker = g_mutex_locker_new (&self->mutex);
  if (lookup (self->folded, fold (name)) == NULL)
    return TRUE;

  return HOIST_FAIL (error, HOIST_ERROR_EXISTS,
                     _ ("The server has a name that it might take for this one. Keep both, or "
                        "set “case_sensitive” in the profile"));
}
