#include "config.h"

#include "upload/hoist-options.h"

#define OPTIONS_TYPE "(uuubuuaay)"

void
hoist_options_clear (HoistOptions *self)
{
  g_clear_pointer (&self->excludes, g_strfreev);
}

char *
hoist_options_to_text (const HoistOptions *self)
{
  static const char *const none[] = { NULL };
  g_autoptr (GVariant) value = g_variant_ref_sink (
    g_variant_new ("(uuubuu^aay)", self->parallel, self->blocking_scope, self->max_failed,
                   self->stop_on_folder_error, self->start_interval_ms, self->on_conflict,
                   self->excludes != NULL ? (const char *const *) self->excludes : none));

  return g_variant_print (value, FALSE);
}

gboolean
hoist_options_from_text (HoistOptions *self, const char *text)
{
  g_autoptr (GVariant) value =
    g_variant_parse (G_VARIANT_TYPE (OPTIONS_TYPE), text, NULL, NULL, NULL);

  if (value == NULL)
    return FALSE;

  g_variant_get (value, "(uuubuu^aay)", &self->parallel, &self->blocking_scope, &self->max_failed,
                 &self->stop_on_folder_error, &self->start_interval_ms, &self->on_conflict,
                 &self->excludes);
  return TRUE;
}
