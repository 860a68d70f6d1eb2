/* The input is a DEST of the command line. Whatever is accepted is clean, and survives the journal.
 */

#include "destinations/hoist-address.h"
#include "fuzz.h"

static void
check_url (const HoistConfig *config)
{
  g_autoptr (GUri) uri = g_uri_parse (config->url, G_URI_FLAGS_ENCODED, NULL);
  g_autoptr (HoistConfig) again = hoist_address_parse_url (config->url, config->kind, NULL);

  g_assert_nonnull (uri);
  g_assert_null (g_uri_get_userinfo (uri));
  g_assert_null (g_uri_get_query (uri));
  g_assert_null (g_uri_get_fragment (uri));
  g_assert_true (g_str_is_ascii (config->url));
  if (again != NULL)
    g_assert_cmpstr (again->name, ==, config->name);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *text = g_strndup ((const char *) data, size);
  g_autoptr (GError) error = NULL;
  g_autoptr (HoistConfig) config = NULL;
  g_autoptr (HoistConfig) resumed = NULL;
  g_autofree char *stored = NULL;
  g_autofree char *location = NULL;

  /* Keeps the user's own destinations and AWS profiles out of it. */
  g_setenv ("HOME", "/nonexistent", TRUE);
  g_unsetenv ("XDG_CONFIG_HOME");

  config = hoist_address_parse (text != NULL ? text : "", &error);
  g_assert_true ((config == NULL) != (error == NULL));
  if (config == NULL)
    return 0;

  stored = hoist_config_to_text (config);
  resumed = hoist_config_from_text (stored, NULL);
  location = hoist_config_get_location (config);
  g_assert_nonnull (resumed);
  g_assert_cmpstr (resumed->url, ==, config->url);
  g_assert_cmpstr (resumed->user, ==, config->user);
  g_assert_cmpstr (resumed->folder, ==, config->folder);
  g_assert_true (g_utf8_validate (location, -1, NULL));
  if (config->url != NULL && config->kind != HOIST_KIND_S3)
    check_url (config);
  return 0;
}
