#include "config.h"

#include <glib/gi18n.h>

#include "destinations/hoist-saved.h"
#include "ui/hoist-destinations.h"
#include "ui/hoist-settings.h"
#include "ui/hoist-work.h"

struct _HoistDestinations
{
  GObject parent_instance;

  GPtrArray *saved;
  GError *error;
  HoistConfig *try_out;
  GCancellable *loading;
  GFileMonitor *monitor;
};

G_DEFINE_FINAL_TYPE (HoistDestinations, hoist_destinations, G_TYPE_OBJECT)

static guint changed_signal;
static guint stored_signal;

/* One visit to the file: an optional edit, then a fresh reading. */
typedef struct
{
  HoistConfig *config;
  gboolean remove;
  gboolean secret_lasts;
  HoistSaveFunc done;
  GObject *owner;
  GError *load_error;
  gboolean has_folder;
} Visit;

static void reload (HoistDestinations *self);

static void
visit_free (gpointer data)
{
  g_autofree Visit *visit = data;

  hoist_config_free (visit->config);
  g_clear_error (&visit->load_error);
  g_clear_object (&visit->owner);
}

static gpointer
run_visit (gpointer data, GCancellable *cancellable, GError **error)
{
  Visit *visit = data;
  g_autofree char *path = hoist_saved_get_path ();
  g_autofree char *folder = g_path_get_dirname (path);

  if (visit->remove)
    hoist_saved_remove (visit->config->id, cancellable, error);
  else if (visit->config != NULL)
    hoist_saved_store (visit->config, &visit->secret_lasts, cancellable, error);

  /* GLib would poll for a missing folder, and keep an idle Hoist awake. */
  visit->has_folder = g_mkdir_with_parents (folder, 0700) == 0;
  return hoist_saved_load (&visit->load_error);
}

static void
watch_file (HoistDestinations *self)
{
  g_autofree char *path = hoist_saved_get_path ();
  g_autoptr (GFile) file = g_file_new_for_path (path);

  self->monitor = g_file_monitor_file (file, G_FILE_MONITOR_NONE, NULL, NULL);
  if (self->monitor != NULL)
    g_signal_connect_swapped (self->monitor, "changed", G_CALLBACK (reload), self);
}

static void
announce (HoistDestinations *self)
{
  self->try_out->rehearse = g_settings_get_boolean (hoist_settings_get (), "rehearse");
  g_signal_emit (self, changed_signal, 0);
}

static gboolean
is_chosen (const char *id)
{
  g_autofree char *chosen = g_settings_get_string (hoist_settings_get (), "destination");

  return g_str_equal (id, chosen);
}

static void
on_visited (gpointer owner, gpointer data, gpointer saved, const GError *error)
{
  HoistDestinations *self = owner;
  Visit *visit = data;
  HoistSaveResult result = { visit->config, visit->secret_lasts, error };

  if (self->monitor == NULL && visit->has_folder)
    watch_file (self);

  /* A file that has become unreadable leaves the list, and so the current one, as it was. */
  if (saved != NULL)
    {
      g_ptr_array_unref (self->saved);
      self->saved = saved;
    }
  g_clear_error (&self->error);
  self->error = g_steal_pointer (&visit->load_error);
  if (visit->remove && error == NULL && is_chosen (visit->config->id))
    hoist_destinations_set_current (NULL);
  announce (self);

  if (visit->config != NULL && !visit->remove && error == NULL)
    g_signal_emit (self, stored_signal, 0, visit->config);
  if (visit->done != NULL)
    visit->done (visit->owner, &result);
}

static const HoistWork visit_work = { run_visit, on_visited, visit_free,
                                      (GDestroyNotify) g_ptr_array_unref };

static void
reload (HoistDestinations *self)
{
  hoist_work_start (&visit_work, self, g_new0 (Visit, 1), &self->loading);
}

static void
edit (const HoistConfig *config, gboolean remove, HoistSaveFunc done, gpointer owner)
{
  Visit *visit = g_new (Visit, 1);

  *visit = (Visit){
    .config = hoist_config_copy (config),
    .remove = remove,
    .secret_lasts = TRUE,
    .done = done,
    .owner = g_object_ref (owner),
  };
  hoist_work_start (&visit_work, hoist_destinations_get_default (), visit, NULL);
}

void
hoist_destinations_store (const HoistConfig *config, HoistSaveFunc done, gpointer owner)
{
  edit (config, FALSE, done, owner);
}

void
hoist_destinations_remove (const HoistConfig *config, HoistSaveFunc done, gpointer owner)
{
  edit (config, TRUE, done, owner);
}

const HoistConfig *
hoist_destinations_find (const char *id)
{
  GPtrArray *saved = hoist_destinations_get_saved ();

  for (guint i = 0; i < saved->len; i++)
    {
      const HoistConfig *config = g_ptr_array_index (saved, i);

      if (g_strcmp0 (config->id, id) == 0)
        return config;
    }
  return NULL;
}

const HoistConfig *
hoist_destinations_get_current (void)
{
  g_autofree char *id = g_settings_get_string (hoist_settings_get (), "destination");

  return *id == '\0' ? hoist_destinations_get_default ()->try_out : hoist_destinations_find (id);
}

void
hoist_destinations_set_current (const char *id)
{
  g_settings_set_string (hoist_settings_get (), "destination", id != NULL ? id : "");
}

GPtrArray *
hoist_destinations_get_saved (void)
{
  return hoist_destinations_get_default ()->saved;
}

const char *
hoist_destinations_get_problem (void)
{
  const GError *error = hoist_destinations_get_default ()->error;

  if (error != NULL)
    return error->message;

  return hoist_destinations_get_current () == NULL
           ? _ ("The destination that you used last is no longer saved. Choose another one.")
           : NULL;
}

HoistDestinations *
hoist_destinations_get_default (void)
{
  static HoistDestinations *shared;

  if (shared == NULL)
    shared = g_object_new (HOIST_TYPE_DESTINATIONS, NULL);

  return shared;
}

static void
hoist_destinations_class_init (HoistDestinationsClass *klass)
{
  changed_signal = g_signal_new ("changed", HOIST_TYPE_DESTINATIONS, G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 0);
  stored_signal = g_signal_new ("stored", HOIST_TYPE_DESTINATIONS, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static void
hoist_destinations_init (HoistDestinations *self)
{
  GSettings *settings = hoist_settings_get ();
  Visit first = { 0 };

  self->saved = g_ptr_array_new ();
  self->try_out = hoist_config_new (HOIST_KIND_TRY_OUT);

  g_signal_connect_swapped (settings, "changed::destination", G_CALLBACK (announce), self);
  g_signal_connect_swapped (settings, "changed::rehearse", G_CALLBACK (announce), self);

  /* Before there is a window to stall, so that nothing has to wait for a destination. */
  on_visited (self, &first, run_visit (&first, NULL, NULL), NULL);
}
