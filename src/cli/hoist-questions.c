#include "config.h"

#include <glib/gi18n.h>

#include "cli/hoist-questions.h"
#include "cli/hoist-terminal.h"

static gboolean
ask_user (HoistConfig *config)
{
  const char *label = config->kind == HOIST_KIND_S3 ? _ ("Access key ID") : _ ("User name");
  g_autofree char *question = config->user != NULL
                                ? g_strdup_printf ("%s [%s]:", label, config->user)
                                : g_strdup_printf ("%s:", label);
  g_autofree char *answer = hoist_ask (question, FALSE);

  if (answer != NULL && *g_strstrip (answer) != '\0')
    {
      g_free (config->user);
      config->user = g_utf8_make_valid (answer, -1);
    }
  return answer != NULL;
}

gboolean
hoist_ask_credentials (HoistConfig *config, gboolean ask_for_user)
{
  gboolean needs_user = config->kind == HOIST_KIND_WEBDAV || config->kind == HOIST_KIND_S3;

  if (ask_for_user && config->kind != HOIST_KIND_API && !ask_user (config))
    return FALSE;
  if (needs_user && config->user == NULL)
    return FALSE;

  /* The question names the server, since `resume` may be uploading to several. */
  g_autofree char *server = hoist_config_get_server (config);
  g_autofree char *question =
    config->kind == HOIST_KIND_S3 ? g_strdup_printf (_ ("Secret access key for %s:"), server)
    : config->user != NULL        ? g_strdup_printf (_ ("Password for %s:"), server)
                                  : g_strdup_printf (_ ("Token for %s:"), server);
  g_autofree char *secret = hoist_ask (question, TRUE);

  if (secret == NULL || *secret == '\0')
    return FALSE;
  hoist_config_set (&config->secret, secret);
  return TRUE;
}

static gboolean
takes_aws_settings (const HoistConfig *config)
{
  return config->kind == HOIST_KIND_S3 && (config->typed || config->aws_profile != NULL);
}

static gboolean
ask_to_pin (HoistConfig *config, const char *fingerprint)
{
  if (fingerprint == NULL)
    return FALSE;

  hoist_print (stderr, _ ("Its SHA-256 fingerprint is %s"), fingerprint);
  if (!hoist_confirm (_ ("Is that the fingerprint of your server’s certificate?")))
    return FALSE;
  hoist_config_set (&config->pinned_fingerprint, fingerprint);
  return TRUE;
}

gboolean
hoist_ask_to_mend (HoistConfig *config, const GError *error)
{
  if (!hoist_can_ask () || error->domain != HOIST_ERROR)
    return FALSE;

  switch (error->code)
    {
    case HOIST_ERROR_SIGN_IN:
      return !takes_aws_settings (config) &&
             hoist_ask_credentials (config, config->user == NULL || config->secret != NULL);
    case HOIST_ERROR_CERTIFICATE:
      return ask_to_pin (config, hoist_error_get_fingerprint (error));
    case HOIST_ERROR_PLAIN_HTTP:
      config->allow_plain_http = hoist_confirm (_ ("Send the credentials without encryption?"));
      return config->allow_plain_http;
    case HOIST_ERROR_MAY_REPLACE:
      config->allow_blind_replace = hoist_confirm (_ ("Upload, even if that replaces files?"));
      return config->allow_blind_replace;
    default:
      return FALSE;
    }
}

static const char *
describe_sign_in (const HoistConfig *config)
{
  if (takes_aws_settings (config))
    return config->typed
             ? _ ("Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or the AWS profile.")
             : _ ("Check the keys in the AWS profile.");
  if (!config->typed)
    return _ ("Edit the saved destination, or run this in a terminal.");
  if (config->kind == HOIST_KIND_API)
    return _ ("Set HOIST_PASSWORD, or run this in a terminal.");
  return _ ("Set HOIST_USER and HOIST_PASSWORD, or run this in a terminal.");
}

void
hoist_print_remedy (const HoistConfig *config, const GError *error)
{
  const char *fingerprint = hoist_error_get_fingerprint (error);

  if (g_error_matches (error, HOIST_ERROR, HOIST_ERROR_SIGN_IN))
    hoist_print (stderr, "%s", describe_sign_in (config));
  else if (g_error_matches (error, HOIST_ERROR, HOIST_ERROR_PLAIN_HTTP))
    hoist_print (stderr, _ ("To agree, upload with --allow-plain-http."));
  else if (g_error_matches (error, HOIST_ERROR, HOIST_ERROR_MAY_REPLACE))
    hoist_print (stderr, _ ("To agree, upload with --on-conflict replace."));
  else if (fingerprint != NULL)
    hoist_print (stderr, _ ("To trust it, upload with --ca-file FILE, or with --fingerprint %s"),
                 fingerprint);
}
