#include "config.h"

#include "ui/hoist-destinations.h"
#include "ui/hoist-settings.h"
#include "ui/hoist-uninstalled.h"

static GSettings *
open_settings (void)
{
  g_autofree char *folder = hoist_uninstalled_find ("data");
  g_autoptr (GSettingsSchemaSource) source = NULL;
  g_autoptr (GSettingsSchema) schema = NULL;

  /* Named outright, since a prefix such as /opt/hoist is not on the search path. */
  source = g_settings_schema_source_new_from_directory (folder != NULL ? folder : SCHEMADIR, NULL,
                                                        FALSE, NULL);
  if (source != NULL)
    schema = g_settings_schema_source_lookup (source, APP_ID, FALSE);

  return schema != NULL ? g_settings_new_full (schema, NULL, NULL) : g_settings_new (APP_ID);
}

GSettings *
hoist_settings_get (void)
{
  static GSettings *settings;

  if (settings == NULL)
    settings = open_settings ();

  return settings;
}

HoistOptions
hoist_settings_get_options (void)
{
  GSettings *settings = hoist_settings_get ();
  gboolean block_all = g_settings_get_boolean (settings, "folders-block-all");

  return (HoistOptions){
    .parallel = g_settings_get_uint (settings, "parallel"),
    .blocking_scope = block_all ? HOIST_BLOCKING_ALL : HOIST_BLOCKING_SUBTREE,
    .max_failed = g_settings_get_uint (settings, "max-failed"),
    .stop_on_folder_error = g_settings_get_boolean (settings, "stop-on-folder-error"),
    .start_interval_ms = g_settings_get_uint (settings, "start-interval"),
    .on_conflict = HOIST_CONFLICT_FAIL,
    .excludes = g_settings_get_strv (settings, "excludes"),
  };
}

static void
apply_speed_limit (HoistUploader *uploader)
{
  GSettings *settings = hoist_settings_get ();
  guint64 limit = (guint64) g_settings_get_uint (settings, "speed-limit") * 1000;

  hoist_uploader_set_rate_limit (uploader,
                                 g_settings_get_boolean (settings, "limit-speed") ? limit : 0);
}

static void
apply_metered_rule (HoistUploader *uploader)
{
  hoist_uploader_set_avoid_metered (
    uploader, g_settings_get_boolean (hoist_settings_get (), "pause-on-metered"));
}

static void
apply_options (HoistUploader *uploader)
{
  g_auto (HoistOptions) options = hoist_settings_get_options ();

  hoist_uploader_set_options (uploader, &options);
}

static void
apply_rehearsal (HoistUploader *uploader)
{
  g_autoptr (HoistConfig) try_out = hoist_config_new (HOIST_KIND_TRY_OUT);

  try_out->rehearse = g_settings_get_boolean (hoist_settings_get (), "rehearse");
  hoist_uploader_mend (uploader, try_out);
}

static void
on_destination_stored (HoistUploader *uploader, const HoistConfig *config)
{
  const HoistHold *hold = hoist_uploader_get_hold (uploader);

  if (hold != NULL && hold->config != NULL && g_strcmp0 (hold->config->id, config->id) == 0)
    hoist_uploader_mend (uploader, config);
}

void
hoist_settings_follow (HoistUploader *uploader)
{
  static const struct
  {
    const char *signal;
    void (*apply) (HoistUploader *uploader);
  } rules[] = {
    { "changed::limit-speed", apply_speed_limit },
    { "changed::speed-limit", apply_speed_limit },
    { "changed::pause-on-metered", apply_metered_rule },
    { "changed::parallel", apply_options },
    { "changed::folders-block-all", apply_options },
    { "changed::max-failed", apply_options },
    { "changed::stop-on-folder-error", apply_options },
    { "changed::start-interval", apply_options },
    { "changed::rehearse", apply_rehearsal },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (rules); i++)
    g_signal_connect_object (hoist_settings_get (), rules[i].signal, G_CALLBACK (rules[i].apply),
                             uploader, G_CONNECT_SWAPPED);
  g_signal_connect_object (hoist_destinations_get_default (), "stored",
                           G_CALLBACK (on_destination_stored), uploader, G_CONNECT_SWAPPED);
  /* Upload Anyway lasts for one run. */
  g_signal_connect (uploader, "finished", G_CALLBACK (apply_metered_rule), NULL);

  apply_speed_limit (uploader);
  apply_metered_rule (uploader);
}
