#include "config.h"

#include <glib/gi18n.h>

#include "destinations/hoist-address.h"
#include "ui/hoist-browse.h"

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

/* A folder that is not there yet looks empty: the first upload creates it. */
static GPtrArray *
list (HoistBrowse *self, const HoistFolder *folder, GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) cause = NULL;
  GPtrArray *entries = HOIST_DESTINATION_GET_CLASS (self->destination)
                         ->list (self->destination, folder, cancellable, &cause);

  if (g_error_matches (cause, HOIST_ERROR, HOIST_ERROR_NOT_FOUND))
    return g_ptr_array_new ();
  if (entries == NULL)
    g_propagate_error (error, g_steal_pointer (&cause));
  return entries;
}

/* Leaves @id NULL if there is no such folder. */
static gboolean
find_id (HoistBrowse *self,
         const HoistTarget *target,
         char **id,
         GCancellable *cancellable,
         GError **error)
{
  g_autoptr (GPtrArray) entries = list (self, &target->folder, cancellable, error);

  for (guint i = 0; entries != NULL && *id == NULL && i < entries->len; i++)
    {
      const HoistRemote *entry = g_ptr_array_index (entries, i);

      if (entry->is_folder && g_str_equal (entry->name, target->name))
        *id = g_strdup (entry->id);
    }
  return entries != NULL;
}

static gboolean
ensure_folder (HoistBrowse *self,
               const HoistTarget *target,
               char **id,
               GCancellable *cancellable,
               GError **error)
{
  HoistDestinationClass *klass = HOIST_DESTINATION_GET_CLASS (self->destination);
  g_autoptr (GError) cause = NULL;

  if (target->name != NULL && klass->check_name != NULL &&
      !klass->check_name (self->destination, target, error))
    return FALSE;
  if (klass->make_folder (self->destination, target, id, cancellable, &cause) ||
      g_error_matches (cause, HOIST_ERROR, HOIST_ERROR_EXISTS))
    return TRUE;

  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}

/* Goes down to the config's folder, which is the only way to learn its id where folders have one.
 * With @create, it makes what is missing on the way. */
static gboolean
descend (HoistBrowse *self, gboolean create, char **id, GCancellable *cancellable, GError **error)
{
  gboolean has_ids = hoist_destination_get_features (self->destination)->folders_have_ids;
  g_auto (GStrv) names = g_strsplit (self->config->folder, "/", -1);
  g_autofree char *path = g_strdup ("");

  for (char **name = names; *name != NULL; name++)
    {
      g_autofree char *parent_path = g_steal_pointer (&path);
      g_autofree char *parent_id = g_steal_pointer (id);
      HoistTarget target = { .folder = { parent_path, parent_id }, .name = *name };

      if (has_ids && !find_id (self, &target, id, cancellable, error))
        return FALSE;
      if (create && *id == NULL && !ensure_folder (self, &target, id, cancellable, error))
        return FALSE;
      if (has_ids && *id == NULL)
        break;
      path = hoist_target_get_path (&target);
    }
  return TRUE;
}

static gboolean
create (HoistBrowse *self, char **id, GCancellable *cancellable, GError **error)
{
  g_autofree char *name = hoist_address_clean_folder (self->new_name, error);
  HoistTarget target = { .folder = { self->config->folder, NULL }, .name = name };
  HoistTarget root = { .folder = { "", NULL } };
  g_autofree char *path = NULL;
  g_autoptr (GError) cause = NULL;

  if (name == NULL)
    return FALSE;

  path = hoist_target_get_path (&target);
  hoist_config_set (&self->config->folder, path);
  if (descend (self, TRUE, id, cancellable, &cause))
    return TRUE;
  if (g_error_matches (cause, HOIST_ERROR, HOIST_ERROR_NOT_FOUND))
    return ensure_folder (self, &root, id, cancellable, error) &&
           descend (self, TRUE, id, cancellable, error);

  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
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

  for (guint i = 0; i < entries->len; i++)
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
  g_autofree char *id = NULL;
  g_autoptr (GPtrArray) entries = NULL;

  if (self->destination == NULL)
    self->destination = hoist_destination_open (self->config, cancellable, error);
  if (self->destination == NULL)
    return;

  features = hoist_destination_get_features (self->destination);
  if (!features->can_list || !features->has_folders)
    {
      g_set_error_literal (error, HOIST_ERROR, HOIST_ERROR_FORBIDDEN,
                           _("This server does not list its folders. Type the folder into the "
                             "destination’s settings."));
      return;
    }

  if (self->new_name != NULL ? !create (self, &id, cancellable, error)
                             : !descend (self, FALSE, &id, cancellable, error))
    return;

  if (features->folders_have_ids && id == NULL && *self->config->folder != '\0')
    entries = g_ptr_array_new ();
  else
    entries = list (self, &(HoistFolder){ self->config->folder, id }, cancellable, error);
  if (entries != NULL)
    self->names = get_folder_names (entries);
}
