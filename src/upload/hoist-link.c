#include "config.h"

#include "upload/hoist-link.h"

#include <glib/gi18n.h>

#include "upload/hoist-place.h"

/* A larger drop locks its whole target, as the kernel keeps locks in a list. */
#define MAX_LOCKS_PER_DROP 64
/* Resets may only mean a bad line, which is no reason for tiny parts. */
#define LEAST_GUESSED_LIMIT ((goffset) 4 * 1024 * 1024)
#define SMALL_TABLE 250
#define BODY_LIMIT_LIFETIME_US (30 * G_TIME_SPAN_DAY)

static void
unref_table (gpointer table, gpointer unused)
{
  g_hash_table_unref (table);
}

void
hoist_discard_table (GHashTable *table)
{
  static GThreadPool *pool;

  if (g_once_init_enter (&pool))
    g_once_init_leave (&pool, g_thread_pool_new (unref_table, NULL, 1, FALSE, NULL));
  if (g_hash_table_size (table) > SMALL_TABLE)
    g_thread_pool_push (pool, table, NULL);
  else
    g_hash_table_unref (table);
}

static GHashTable *
new_places (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) hoist_place_free);
}

char *
hoist_site_dup_key (const HoistConfig *config)
{
  g_autofree char *location = hoist_config_get_location (config);

  /* One address can show each user another tree; a bucket is the same for every key. */
  return g_strconcat (location, "\n", config->kind != HOIST_KIND_S3 ? config->user : NULL, NULL);
}

HoistSite *
hoist_site_new (const HoistConfig *config)
{
  HoistSite *self = g_atomic_rc_box_new0 (HoistSite);

  self->key = hoist_site_dup_key (config);
  self->places = new_places ();
  self->body_limit = G_MAXINT64;
  self->locked_drops = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  self->locked_trees = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return self;
}

void
hoist_site_rest (HoistSite *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->locks_mutex);

  hoist_discard_table (self->places);
  self->places = new_places ();
  g_hash_table_remove_all (self->locked_drops);
  g_hash_table_remove_all (self->locked_trees);
  g_clear_pointer (&self->locks, hoist_locks_free);
}

static void
clear_site (gpointer data)
{
  HoistSite *self = data;

  hoist_site_rest (self);
  g_hash_table_unref (self->places);
  g_hash_table_unref (self->locked_drops);
  g_hash_table_unref (self->locked_trees);
  g_mutex_clear (&self->mutex);
  g_mutex_clear (&self->locks_mutex);
  g_free (self->key);
}

void
hoist_site_unref (HoistSite *self)
{
  g_atomic_rc_box_release_full (self, clear_site);
}

static void
recall_body_limit (HoistLink *self)
{
  g_autoptr (HoistRecord) record = hoist_journal_get_record (
    self->journal, hoist_hash_pair (self->site->key, ""), "", HOIST_SLOT_BODY_LIMIT);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->site->mutex);

  if (record->part_size > 0 && g_get_real_time () - record->time < BODY_LIMIT_LIFETIME_US)
    self->site->body_limit = record->part_size;
}

HoistLink *
hoist_link_new (const HoistConfig *config, HoistSite *site, HoistJournal *journal, gboolean dry_run)
{
  HoistLink *self = g_atomic_rc_box_new0 (HoistLink);

  self->config = hoist_config_copy (config);
  self->dry_run = dry_run;
  self->journal = journal;
  self->site = g_atomic_rc_box_acquire (site);
  return self;
}

gboolean
hoist_link_connect (HoistLink *self, GCancellable *cancellable, GError **error)
{
  const HoistFeatures *features;

  self->destination = hoist_destination_open (self->config, cancellable, error);
  if (self->destination == NULL)
    return FALSE;

  features = hoist_destination_get_features (self->destination);
  if (features->replaces_blindly && !self->config->allow_blind_replace && !self->dry_run)
    return HOIST_FAIL (error, HOIST_ERROR_MAY_REPLACE,
                       _ ("This service replaces any file of the same name, and Hoist cannot "
                          "check for one first"));

  self->calls = HOIST_DESTINATION_GET_CLASS (self->destination);
  self->features = features;
  self->can_look = features->can_list || (features->can_stat && features->has_folders);
  if (features->max_parts > 1)
    recall_body_limit (self);
  return TRUE;
}

HoistLink *
hoist_link_ref (HoistLink *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_link (gpointer data)
{
  HoistLink *self = data;

  g_clear_object (&self->destination);
  hoist_config_free (self->config);
  hoist_site_unref (self->site);
}

void
hoist_link_unref (HoistLink *self)
{
  g_atomic_rc_box_release_full (self, clear_link);
}

static gboolean
lock_path (HoistSite *site, const char *path, gboolean exclusive)
{
  /* Asking again for a shared lock would give up an exclusive one. */
  if (g_hash_table_contains (site->locked_trees, path))
    return TRUE;
  if (!hoist_locks_try (site->locks, hoist_hash_pair (path, "") >> 1, exclusive))
    return FALSE;

  if (exclusive)
    g_hash_table_add (site->locked_trees, g_strdup (path));
  return TRUE;
}

/* Exclusively, and the folders above it shared, so that trees that overlap exclude each other. */
static gboolean
lock_tree (HoistSite *site, const HoistDrop *drop, const char *name)
{
  g_autofree char *location = hoist_config_get_location (drop->config);
  g_autofree char *path = g_build_path ("/", location, drop->config->folder, name, NULL);
  char *slash;

  if (!lock_path (site, path, TRUE))
    return FALSE;
  while ((slash = strrchr (path, '/')) != NULL)
    {
      *slash = '\0';
      if (!lock_path (site, path, FALSE))
        return FALSE;
    }
  return TRUE;
}

/* Everybody locks in the same order, so that no two wait for each other. */
static gboolean
lock_trees (HoistSite *site, const HoistDrop *drop)
{
  g_autoptr (GSList) names = NULL;

  if (g_strv_length (drop->paths) > MAX_LOCKS_PER_DROP)
    return lock_tree (site, drop, NULL);

  for (char **path = drop->paths; *path != NULL; path++)
    names = g_slist_insert_sorted (names, strrchr (*path, '/') + 1, (GCompareFunc) g_strcmp0);
  for (GSList *name = names; name != NULL; name = name->next)
    if (!lock_tree (site, drop, name->data))
      return FALSE;
  return TRUE;
}

gint64
hoist_link_lock_drop (HoistLink *self, const HoistDrop *drop, GError **error)
{
  HoistSite *site = self->site;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&site->locks_mutex);
  const gint64 *since = g_hash_table_lookup (site->locked_drops, drop);
  gint64 now;

  if (since != NULL)
    return *since;

  if (site->locks == NULL && !self->dry_run)
    site->locks = hoist_locks_new ();
  if (!self->dry_run && !lock_trees (site, drop))
    {
      g_set_error_literal (error, HOIST_ERROR, HOIST_ERROR_IN_USE,
                           _ ("Waiting for another upload to the same folder"));
      return 0;
    }

  now = g_get_monotonic_time ();
  g_hash_table_insert (site->locked_drops, (gpointer) drop, g_memdup2 (&now, sizeof now));
  return now;
}

goffset
hoist_link_get_body_limit (HoistLink *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->site->mutex);

  return self->site->body_limit;
}

void
hoist_link_note_body_passed (HoistLink *self, goffset size)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->site->mutex);

  self->site->largest_passed = MAX (self->site->largest_passed, size);
}

gboolean
hoist_link_lower_body_limit (HoistLink *self, goffset size, gboolean said)
{
  goffset least =
    MAX (self->features->min_part_size, said ? HOIST_SMALL_FILE_SIZE : LEAST_GUESSED_LIMIT);
  HoistRecord record = {
    .folder = hoist_hash_pair (self->site->key, ""),
    .name = (char *) "",
    .slot = HOIST_SLOT_BODY_LIMIT,
    .state = HOIST_RECORD_CHECKED,
  };
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->site->mutex);

  if (self->features->max_parts <= 1 || size <= least ||
      (!said && size <= self->site->largest_passed))
    return FALSE;

  self->site->body_limit = MIN (MAX (size / 2, least), self->site->body_limit);
  record.part_size = self->site->body_limit;
  hoist_journal_save_record (self->journal, &record, HOIST_SAVE_SOON);
  return TRUE;
}
