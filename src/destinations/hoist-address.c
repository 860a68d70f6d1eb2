#include "config.h"

#include "destinations/hoist-address.h"
#include "destinations/hoist-aws.h"
#include "destinations/hoist-failure.h"
#include "destinations/hoist-saved.h"
#include "destinations/hoist-secret.h"
#include "destinations/hoist-text.h"

/* A single word is more likely a mistyped name than a server that should get a password. */
#define HOST_WITHOUT_SCHEME "^([^/]*@)?(localhost|\\[[^/]*\\]|[^/:.@]+\\.[^/:@]+)(:[^/]*)?(/|$)"

/* Goes down to @path. Where S3 has no bucket yet, the first level names it. */
static gboolean
descend (HoistConfig *config, const char *path, GError **error)
{
  g_autofree char *joined = g_strconcat (config->folder, "/", path, NULL);
  g_autofree char *folder = hoist_address_clean_folder (joined, error);
  const char *below = folder;

  if (folder == NULL)
    return FALSE;

  if (config->kind == HOIST_KIND_S3 && config->bucket == NULL && *folder != '\0')
    {
      config->bucket = g_strndup (folder, strcspn (folder, "/"));
      if (!hoist_address_check_bucket (config->bucket, error))
        return FALSE;
      below += strlen (config->bucket);
      below += *below == '/';
    }

  hoist_config_set (&config->folder, below);
  return TRUE;
}

static HoistConfig *
parse_bucket (const char *text, GError **error)
{
  g_autoptr (HoistConfig) config = hoist_config_new (HOIST_KIND_S3);
  gsize length = strcspn (text, "/");
  g_autofree char *prefix = hoist_address_unescape (text + length);

  config->bucket = g_ascii_strdown (text, (gssize) length);
  hoist_config_set (&config->name, config->bucket);
  if (!hoist_address_check_bucket (config->bucket, error) || !descend (config, prefix, error) ||
      !hoist_aws_apply (config, NULL, error))
    return NULL;
  return g_steal_pointer (&config);
}

/* The file of `service.json` or `service.json:sub/folder`; NULL if @text is something else. */
static char *
get_profile_path (const char *text)
{
  return hoist_text_match ("(?i)^(.*?\\.json)(?::|$)", text);
}

static HoistConfig *
parse_profile (const char *path, const char *after, GError **error)
{
  g_autoptr (HoistConfig) config = hoist_config_new (HOIST_KIND_API);
  g_autofree char *name = g_filename_display_basename (path);

  config->profile_path = g_canonicalize_filename (path, NULL);
  hoist_config_set (&config->name, name);
  if (*after == ':' && !descend (config, after + 1, error))
    return NULL;
  return g_steal_pointer (&config);
}

static gboolean
has_scheme (const char *text)
{
  return g_regex_match_simple ("^[a-z][a-z0-9+.-]*://", text, G_REGEX_CASELESS, 0);
}

static HoistConfig *
parse_unsaved (const char *text, GError **error)
{
  g_autofree char *profile = get_profile_path (text);
  const char *message = NULL;

  if (g_ascii_strncasecmp (text, "s3://", strlen ("s3://")) == 0)
    return parse_bucket (text + strlen ("s3://"), error);
  if (g_ascii_strncasecmp (text, "tus+", strlen ("tus+")) == 0)
    return hoist_address_parse_url (text, HOIST_KIND_TUS, error);
  if (has_scheme (text) ||
      (profile == NULL && g_regex_match_simple (HOST_WITHOUT_SCHEME, text, G_REGEX_CASELESS, 0)))
    return hoist_address_parse_url (text, HOIST_KIND_WEBDAV, error);

  if (profile != NULL)
    message = _ ("There is no such API profile. Check the path of the .json file.");
  else if (*text != '\0' && strchr ("/.~", *text) != NULL)
    message = _ ("Hoist uploads to servers, not to local folders. Give an address that starts with "
                 "“https://” or “s3://”, or the name of a saved destination.");
  else
    message = _ ("No destination is saved under this name. See “hoist-cli destinations”, or give "
                 "an address that starts with “https://” or “s3://”.");
  return hoist_refuse (error, message);
}

/* `name` or `name:sub/folder`. HOIST_ERROR_NOT_FOUND if @text is something else. */
static HoistConfig *
parse_name (const char *text, GError **error)
{
  g_autofree char *name = g_strndup (text, strcspn (text, ":"));
  const char *colon = strchr (text, ':');
  g_autoptr (HoistConfig) config = g_ascii_strcasecmp (name, HOIST_TRY_OUT_NAME) == 0
                                     ? hoist_config_new (HOIST_KIND_TRY_OUT)
                                     : hoist_saved_find (name, error);

  if (config == NULL || (colon != NULL && !descend (config, colon + 1, error)))
    return NULL;
  return g_steal_pointer (&config);
}

static HoistConfig *
mark_typed (HoistConfig *config)
{
  if (config != NULL)
    {
      config->typed = TRUE;
      hoist_secret_fill (config, NULL);
    }
  return config;
}

HoistConfig *
hoist_address_parse (const char *text, GError **error)
{
  g_autofree char *raw = g_strstrip (g_strdup (text)); /* a file's name need not be UTF-8 */
  g_autofree char *path = get_profile_path (raw);
  g_autofree char *trimmed = NULL;

  if (path != NULL && g_file_test (path, G_FILE_TEST_EXISTS))
    return mark_typed (parse_profile (path, raw + strlen (path), error));

  trimmed = hoist_address_trim (text, error);
  if (trimmed == NULL)
    return NULL;

  if (!has_scheme (trimmed))
    {
      HoistConfig *config = parse_name (trimmed, error);

      if (config != NULL || !hoist_error_forgive (error, HOIST_ERROR_NOT_FOUND))
        return config;
    }

  return mark_typed (parse_unsaved (trimmed, error));
}
