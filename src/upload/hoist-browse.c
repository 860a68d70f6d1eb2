#include "config.h"

#include <glib/gi18n.h>

#include "upload/hoist-browse.h"

HoistBrowse *
hoist_browse_new (const HoistConfig *config, HoistDestination *destination, const char *new_name)
{
  HoistBrowse *self = g_new0 (HoistBrowse, 1);

  self->config = hoist_config_copy (config);
  g_set_object (&self->destination, destination);
  self->new_name = g_strdup (new_name);
  return self;
}

void
hoist_browse_free (gpointer browse)
{
  g_autofree HoistBrowse *self = browse;

  hoist_config_free (self->config);
  g_clear_object (&self->destination);
  g_clear_pointer (&self->names, g_ptr_array_unref);
  g_free (self->new_name);
}

/* What is known of one folder on the way. */
typedef struct
{
  char *id;
  GPtrArray *entries; /* NULL if the folder does not exist */
} Listing;

static void
listing_clear (Listing *listing)
{
  g_free (listing->id);
  g_clear_pointer (&listing->entries, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Listing, listing_clear)

static gboolean
list (
  HoistBrowse *self, const char *path, Listing *listing, GCancellable *cancellable, GError **error)
{
  HoistDestinationClass *klass = HOIST_DESTINATION_GET_CLASS (self->destination);
  HoistFolder folder = { path, listing->id };

  listing->entries = klass->list (self->destination, &folder, cancellable, error);
  return hoist_error_forgive (error, HOIST_ERROR_NOT_FOUND);
}

static const HoistRemote *
find_entry (const Listing *listing, const char *name)
{
  for (guint i = 0; listing->entries != NULL && i < listing->entries->len; i++)
    {
      const HoistRemote *entry = g_ptr_array_index (listing->entries, i);

      if (g_str_equal (entry->name, name))
        return entry;
    }
  return NULL;
}

static gboolean
make (HoistBrowse *self,
      const HoistTarget *target,
      char **id,
      GCancellable *cancellable,
      GError **error)
{
  HoistDestinationClass *klass = HOIST_DESTINATION_GET_CLASS (self->destination);

  if (target->name != NULL && klass->check_name != NULL &&
      !klass->check_name (self->destination, target, error))
    return FALSE;

  return klass->make_folder (self->destination, target, id, cancellable, error);
}

/* Lists @path. It looks at the parent only to learn the folder's id, or to make the folder. */
static gboolean
visit (
  HoistBrowse *self, const char *path, Listing *listing, GCancellable *cancellable, GError **error)
{
  gboolean has_ids = hoist_destination_get_features (self->destination)->folders_have_ids;
  gboolean creates = self->new_name != NULL;
  const char *slash = strrchr (path, '/');
  g_autofree char *parent_path = g_strndup (path, slash != NULL ? slash - path : 0);
  HoistTarget target = { .folder.path = parent_path };
  g_auto (Listing) parent = { 0 };
  const HoistRemote *entry = NULL;

  if (!has_ids || *path == '\0')
    {
      if (!list (self, path, listing, cancellable, error))
        return FALSE;
      if (listing->entries != NULL || !creates)
        return TRUE;
    }

  if (*path != '\0')
    {
      if (!visit (self, parent_path, &parent, cancellable, error))
        return FALSE;
      target.folder.id = parent.id;
      target.name = slash != NULL ? slash + 1 : path;
      entry = find_entry (&parent, target.name);
    }

  if (entry != NULL && entry->is_folder)
    listing->id = g_strdup (entry->id);
  else if (!creates)
    return TRUE;
  else if (!make (self, &target, &listing->id, cancellable, error))
    return FALSE;

  return list (self, path, listing, cancellable, error);
}

/* Makes the new folder, unless it exists, and moves the config there. */
static gboolean
create (HoistBrowse *self, GCancellable *cancellable, GError **error)
{
  const char *name = self->new_name;
  HoistTarget target = { .folder.path = self->config->folder, .name = name };
  g_auto (Listing) parent = { 0 };
  g_autofree char *id = NULL;
  g_autofree char *path = NULL;
  const HoistRemote *entry = NULL;

  if (!visit (self, self->config->folder, &parent, cancellable, error))
    return FALSE;

  entry = find_entry (&parent, name);
  if (entry != NULL && !entry->is_folder)
    return HOIST_FAIL (error, HOIST_ERROR_EXISTS,
                       _ ("There is a file called “%s”. Choose another name."), name);

  target.folder.id = parent.id;
  if (entry == NULL && !make (self, &target, &id, cancellable, error))
    return FALSE;

  path = hoist_target_get_path (&target);
  hoist_config_set (&self->config->folder, path);
  return TRUE;
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  g_autofree char *key_a = g_utf8_collate_key_for_filename (*(char *const *) a, -1);
  g_autofree char *key_b = g_utf8_collate_key_for_filename (*(char *const *) b, -1);

  return strcmp (key_a, key_b);
}

static GPtrArray *
get_folder_names (const GPtrArray *entries)
{
  GPtrArray *names = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; entries != NULL && i < entries->len; i++)
    {
      const HoistRemote *entry = g_ptr_array_index (entries, i);

      if (entry->is_folder && g_utf8_validate (entry->name, -1, NULL))
        g_ptr_array_add (names, g_strdup (entry->name));
    }
  g_ptr_array_sort (names, compare_names);
  g_ptr_array_add (names, NULL);
  return names;
}

void
hoist_browse_run (gpointer browse, GCancellable *cancellable, GError **error)
{
  HoistBrowse *self = browse;
  const HoistFeatures *features = NULL;
  g_auto (Listing) listing = { 0 };

  if (self->destination == NULL)
    self->destination = hoist_destination_open (self->config, cancellable, error);
  if (self->destination == NULL)
    return;

  features = hoist_destination_get_features (self->destination);
  if (!features->can_list || !features->has_folders)
    {
      g_set_error_literal (error, HOIST_ERROR, HOIST_ERROR_FORBIDDEN,
                           _ ("This server does not list its folders. Type the folder into the "
                              "destination’s settings."));
      return;
    }

  if (self->new_name != NULL && !create (self, cancellable, error))
    return;

  /* A folder that is not there yet looks empty: the first upload creates it. */
  if (visit (self, self->config->folder, &listing, cancellable, error))
    self->names = get_folder_names (listing.entries);
}
