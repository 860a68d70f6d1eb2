#include "config.h"

#include <glib/gi18n.h>

#include "cli/hoist-arguments.h"
#include "cli/hoist-terminal.h"
#include "destinations/hoist-address.h"

#define DEFAULT_GIVE_UP_SECONDS 600

/* A number, a prefix, and a unit. “Mb” could mean bits or bytes, so it does not match. */
#define RATE_PATTERN "^(\\d{1,12}(?:\\.\\d+)?) *(?i:([kmg])(i?))?(|B|Bps|bps|(?i:bits?))(?:/s)?$"

/* Overwrites the password of an address such as “https://ada:secret@host”. Returns @text. */
static char *
hide_password (char *text)
{
  g_autoptr (GRegex) regex = g_regex_new ("(?:^|//)[^/:]*:([^/]+)@", G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  int start, end;

  if (g_regex_match (regex, text, 0, &match) && g_match_info_fetch_pos (match, 1, &start, &end))
    memset (text + start, '*', end - start);
  return text;
}

static gboolean
refuse (GError **error, const char *option, const char *value, const char *expected)
{
  /* Translators: an option, what it takes, and the value that was given instead */
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, _ ("%s takes %s, not “%s”."),
               option, expected, value);
  return FALSE;
}

static gboolean
to_number (const char *text, guint min, guint max, guint *number)
{
  guint64 parsed = 0;
  gboolean valid = g_ascii_string_to_unsigned (text, 10, min, max, &parsed, NULL);

  *number = parsed;
  return valid;
}

static int
find_word (const char *const *words, const char *text)
{
  for (int i = 0; words[i] != NULL; i++)
    if (g_ascii_strcasecmp (words[i], text) == 0)
      return i;
  return -1;
}

static gboolean
read_parallel (const char *option, const char *value, HoistArguments *self, GError **error)
{
  g_autofree char *expected = g_strdup_printf (_ ("“auto” or 1 to %d"), HOIST_MAX_PARALLEL);

  self->options.parallel = HOIST_PARALLEL_AUTO;
  return g_ascii_strcasecmp (value, "auto") == 0 ||
         to_number (value, 1, HOIST_MAX_PARALLEL, &self->options.parallel) ||
         refuse (error, option, value, expected);
}

static gboolean
read_blocking (const char *option, const char *value, HoistArguments *self, GError **error)
{
  int index = find_word ((const char *[]){ "subtree", "all", NULL }, value);

  self->options.blocking_scope = index;
  return index >= 0 || refuse (error, option, value, _ ("“subtree” or “all”"));
}

static gboolean
read_conflict (const char *option, const char *value, HoistArguments *self, GError **error)
{
  int index = find_word ((const char *[]){ "fail", "skip", "replace", "keep-both", NULL }, value);

  self->options.on_conflict = index;
  return index >= 0 ||
         refuse (error, option, value, _ ("“fail”, “skip”, “replace” or “keep-both”"));
}

static gboolean
read_max_failed (const char *option, const char *value, HoistArguments *self, GError **error)
{
  return to_number (value, 0, G_MAXINT, &self->options.max_failed) ||
         refuse (error, option, value, _ ("a whole number"));
}

static gboolean
read_interval (const char *option, const char *value, HoistArguments *self, GError **error)
{
  return to_number (value, 0, G_MAXINT, &self->options.start_interval_ms) ||
         refuse (error, option, value, _ ("a whole number of milliseconds"));
}

static gboolean
read_give_up (const char *option, const char *value, HoistArguments *self, GError **error)
{
  self->give_up_after = HOIST_NEVER_GIVE_UP;
  return g_ascii_strcasecmp (value, "never") == 0 ||
         to_number (value, 0, G_MAXINT, &self->give_up_after) ||
         refuse (error, option, value, _ ("“never” or a whole number of seconds"));
}

static gboolean
read_rate (const char *option, const char *value, HoistArguments *self, GError **error)
{
  g_autoptr (GRegex) regex = g_regex_new (RATE_PATTERN, G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  if (!g_regex_match (regex, value, 0, &match))
    return refuse (error, option, value, _ ("a rate such as “500k”, “1.5MB” or “10Mbit”"));

  g_auto (GStrv) parts = g_match_info_fetch_all (match);
  double rate = g_ascii_strtod (parts[1], NULL);
  const char *prefixes = "kmg";

  if (*parts[2] != '\0')
    for (const char *at = strchr (prefixes, g_ascii_tolower (*parts[2])); at >= prefixes; at--)
      rate *= *parts[3] != '\0' ? 1024 : 1000;
  if (g_str_equal (parts[4], "bps") || g_ascii_strncasecmp (parts[4], "bit", 3) == 0)
    rate /= 8;

  /* Zero means no limit, so a tiny rate must not be rounded to it. */
  self->rate_limit = rate > 0 ? (guint64) CLAMP (rate, 1, 1e15) : 0;
  return TRUE;
}

static gboolean
read_fingerprint (const char *option, const char *value, HoistArguments *self, GError **error)
{
  g_auto (GStrv) groups = g_strsplit_set (value, ": ", -1);

  g_free (self->fingerprint);
  self->fingerprint = g_strjoinv ("", groups);
  return g_regex_match_simple ("^[0-9a-fA-F]{64}\\z", self->fingerprint, G_REGEX_RAW, 0) ||
         refuse (error, option, value, _ ("a SHA-256 fingerprint of 64 hexadecimal digits"));
}

#define FLAG(name, field, help)                                                                    \
  {                                                                                                \
    name, 0, 0, G_OPTION_ARG_NONE, &self->field, help, NULL                                        \
  }
#define TEXT(name, field, value, help)                                                             \
  {                                                                                                \
    name, 0, 0, G_OPTION_ARG_FILENAME, &self->field, help, value                                   \
  }
#define READ(name, func, value, help)                                                              \
  {                                                                                                \
    name, 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, func, help, value                      \
  }

static GOptionGroup *
make_group (HoistArguments *self, HoistTakes takes)
{
  const struct
  {
    HoistTakes takes;
    GOptionEntry entry;
  } options[] = {
    { HOIST_TAKES_DROP,
      TEXT ("to", to, "DEST", _ ("A saved name, an address, an API profile, or “try-out”")) },
    { HOIST_TAKES_CONFLICT,
      READ ("on-conflict", read_conflict, "CHOICE",
            _ ("For a taken name: fail (default), skip, replace, keep-both")) },
    { HOIST_TAKES_DROP,
      { "exclude", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->options.excludes,
        _ ("Skip the names that match; may be repeated"), "GLOB" } },
    { HOIST_TAKES_DRY_RUN,
      FLAG ("dry-run", dry_run, _ ("Show what would happen, and change nothing")) },
    { HOIST_TAKES_JSON, FLAG ("json", json, _ ("Print one line of JSON for each item")) },
    { HOIST_TAKES_RUN, FLAG ("quiet", quiet, _ ("Print only what goes wrong")) },
    { HOIST_TAKES_RUN,
      READ ("limit", read_rate, "RATE", _ ("Send no faster than this: 500k, 1.5MB, 10Mbit")) },
    { HOIST_TAKES_RUN, READ ("give-up-after", read_give_up, "SECONDS",
                             _ ("How long to wait out an outage: 600 (default), or never")) },
    { HOIST_TAKES_DROP,
      READ ("parallel", read_parallel, "N", _ ("Requests at once, or auto (default)")) },
    { HOIST_TAKES_DROP, READ ("blocking", read_blocking, "SCOPE",
                              _ ("What waits while a folder is made: subtree (default), all")) },
    { HOIST_TAKES_DROP, READ ("max-failed", read_max_failed, "N",
                              _ ("Stop after this many failures: 10 (default), 0 for never")) },
    { HOIST_TAKES_DROP, FLAG ("stop-on-folder-error", options.stop_on_folder_error,
                              _ ("Stop when a folder cannot be made")) },
    { HOIST_TAKES_DROP,
      READ ("start-interval", read_interval, "MS", _ ("The least time between two starts")) },
    { HOIST_TAKES_USER, TEXT ("user", user, "NAME", _ ("The user name, or the S3 access key ID")) },
    { HOIST_TAKES_TRUST,
      TEXT ("ca-file", ca_file, "FILE", _ ("Trust the certificate authority in this PEM file")) },
    { HOIST_TAKES_TRUST, READ ("fingerprint", read_fingerprint, "SHA256",
                               _ ("Trust the certificate with this fingerprint")) },
    { HOIST_TAKES_TRUST, FLAG ("allow-plain-http", allow_plain_http,
                               _ ("Agree to send credentials without encryption")) },
    { HOIST_TAKES_ALL, FLAG ("all", all, _ ("Also give up the unfinished and failed uploads")) },
    { HOIST_TAKES_FORCE,
      FLAG ("force", force, _ ("Give up even if parts cannot be removed from the server")) },
    { HOIST_TAKES_FROM,
      TEXT ("from", from, "FILE", _ ("Read this rclone.conf, and nothing else")) },
    { 0, { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->operands, NULL, NULL } },
  };
  GOptionGroup *group = g_option_group_new (NULL, NULL, NULL, self, NULL);

  for (guint i = 0; i < G_N_ELEMENTS (options); i++)
    if ((options[i].takes & takes) == options[i].takes)
      g_option_group_add_entries (group, (GOptionEntry[]){ options[i].entry, { 0 } });
  return group;
}

static gboolean
read_ids (HoistArguments *self, GError **error)
{
  self->ids = g_array_new (FALSE, FALSE, sizeof (gint64));
  for (char **text = self->operands; *text != NULL; text++)
    {
      gint64 id;

      if (!g_ascii_string_to_signed (*text, 10, 1, G_MAXINT, &id, NULL))
        return refuse (error, "ID", *text, _ ("a number that “hoist-cli status” shows"));
      g_array_append_val (self->ids, id);
    }
  return TRUE;
}

gboolean
hoist_arguments_parse (HoistArguments *self, const HoistUsage *usage, char **argv)
{
  g_autoptr (GOptionContext) context = g_option_context_new (usage->synopsis);
  g_autoptr (GError) error = NULL;

  *self = (HoistArguments){
    .options = HOIST_OPTIONS_INIT,
    .give_up_after = DEFAULT_GIVE_UP_SECONDS,
  };
  g_option_context_set_summary (context, _ (usage->summary));
  g_option_context_set_description (context, usage->details != NULL ? _ (usage->details) : NULL);
  g_option_context_set_main_group (context, make_group (self, usage->takes));

  /* Every user of the computer can read the arguments for as long as the upload runs. */
  g_auto (GStrv) copies = g_strdupv (argv);
  for (; *argv != NULL; argv++)
    hide_password (*argv);

  if (g_option_context_parse_strv (context, &copies, &error))
    {
      if (self->operands == NULL)
        self->operands = g_new0 (char *, 1);

      guint n_operands = g_strv_length (self->operands);
      if (n_operands >= usage->min_operands && n_operands <= usage->max_operands &&
          (self->to != NULL || !(usage->takes & HOIST_TAKES_DROP)) &&
          (n_operands == 0 || !(usage->takes & HOIST_TAKES_IDS) || read_ids (self, &error)))
        return TRUE;
    }

  if (error != NULL)
    hoist_print (stderr, "%s", hide_password (error->message));
  hoist_print (stderr, _ ("Usage: hoist-cli %s"), usage->synopsis);
  hoist_print (stderr, _ ("Add --help to see the options."));
  return FALSE;
}

void
hoist_arguments_clear (HoistArguments *self)
{
  g_strfreev (self->operands);
  g_clear_pointer (&self->ids, g_array_unref);
  g_free (self->to);
  hoist_options_clear (&self->options);
  g_free (self->ca_file);
  g_free (self->fingerprint);
  g_free (self->user);
  g_free (self->from);
}

HoistConfig *
hoist_arguments_get_config (const HoistArguments *self, const char *address)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HoistConfig) config = hoist_address_parse (address, &error);

  if (config == NULL)
    {
      hoist_print (stderr, "%s", error->message);
      return NULL;
    }

  if (self->ca_file != NULL)
    {
      if (!hoist_cli_check_path (self->ca_file))
        return NULL;
      g_free (config->ca_file);
      config->ca_file = g_canonicalize_filename (self->ca_file, NULL);
    }
  if (self->fingerprint != NULL)
    hoist_config_set (&config->pinned_fingerprint, self->fingerprint);
  config->allow_plain_http |= self->allow_plain_http;
  config->allow_blind_replace |= self->options.on_conflict == HOIST_CONFLICT_REPLACE;
  return g_steal_pointer (&config);
}

gboolean
hoist_cli_check_path (const char *path)
{
  if (access (path, F_OK) == 0)
    return TRUE;

  const char *reason = g_strerror (errno);
  g_autofree char *shown = hide_password (g_strdup (path));

  /* Translators: a path, and the system's reason */
  hoist_print (stderr, _ ("Cannot read “%s”: %s. Check the path."), shown, reason);
  return FALSE;
}
