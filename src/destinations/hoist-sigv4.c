#include "config.h"

#include "destinations/hoist-sigv4.h"

#define ALGORITHM "AWS4-HMAC-SHA256"
#define PAYLOAD "UNSIGNED-PAYLOAD"
#define SHA256_SIZE 32

static char *
compute_signature (const char *secret, const char *scope, const char *text)
{
  g_auto (GStrv) steps = g_strsplit (scope, "/", -1);
  g_autofree char *seed = g_strconcat ("AWS4", secret, NULL);
  const guint8 *key = (const guint8 *) seed;
  gsize length = strlen (seed);
  guint8 derived[SHA256_SIZE];

  for (char **step = steps; *step != NULL; step++)
    {
      g_autoptr (GHmac) hmac = g_hmac_new (G_CHECKSUM_SHA256, key, length);

      key = derived;
      length = sizeof derived;
      g_hmac_update (hmac, (const guint8 *) *step, -1);
      g_hmac_get_digest (hmac, derived, &length);
    }
  return g_compute_hmac_for_string (G_CHECKSUM_SHA256, key, length, text, -1);
}

static void
collect_name (const char *name, const char *value, gpointer names)
{
  *(GSList **) names =
    g_slist_insert_sorted (*(GSList **) names, g_ascii_strdown (name, -1), (GCompareFunc) strcmp);
}

/* Returns the canonical request, and lists the headers that it covers in @signed_names. */
static char *
describe_request (const HoistRequest *request, GString *signed_names)
{
  const char *host = strstr (request->url, "://") + strlen ("://");
  const char *path = host + strcspn (host, "/");
  const char *query = path + strcspn (path, "?");
  GString *text = g_string_sized_new (512);
  GSList *names = NULL;

  collect_name ("host", NULL, &names);
  soup_message_headers_foreach (request->headers, collect_name, &names);

  g_string_append_printf (text, "%s\n%.*s\n%s\n", request->method, (int) (query - path), path,
                          *query == '?' ? query + 1 : "");
  for (const GSList *link = names; link != NULL; link = link->next)
    {
      const char *name = link->data;

      if (g_str_equal (name, "host"))
        g_string_append_printf (text, "host:%.*s\n", (int) (path - host), host);
      else
        g_string_append_printf (text, "%s:%s\n", name,
                                soup_message_headers_get_one (request->headers, name));
      g_string_append_printf (signed_names, "%s%s", link == names ? "" : ";", name);
    }
  g_string_append_printf (text, "\n%s\n" PAYLOAD, signed_names->str);

  g_slist_free_full (names, g_free);
  return g_string_free (text, FALSE);
}

void
hoist_sigv4_sign (const HoistAwsKeys *keys,
                  const char *region,
                  const HoistRequest *request,
                  gint64 now)
{
  SoupMessageHeaders *headers = request->headers;
  g_autoptr (GDateTime) time = g_date_time_new_from_unix_utc (now);
  g_autofree char *stamp = g_date_time_format (time, "%Y%m%dT%H%M%SZ");
  g_autofree char *scope = g_strdup_printf ("%.8s/%s/s3/aws4_request", stamp, region);
  g_autoptr (GString) names = g_string_new (NULL);
  g_autofree char *canonical = NULL;
  g_autofree char *digest = NULL;
  g_autofree char *text = NULL;
  g_autofree char *signature = NULL;
  g_autofree char *authorization = NULL;

  soup_message_headers_remove (headers, "Authorization");
  soup_message_headers_remove (headers, "x-amz-security-token");
  soup_message_headers_replace (headers, "x-amz-content-sha256", PAYLOAD);
  soup_message_headers_replace (headers, "x-amz-date", stamp);
  if (keys->token != NULL)
    soup_message_headers_append (headers, "x-amz-security-token", keys->token);

  canonical = describe_request (request, names);
  digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, canonical, -1);
  text = g_strjoin ("\n", ALGORITHM, stamp, scope, digest, NULL);
  signature = compute_signature (keys->secret, scope, text);
  authorization = g_strconcat (ALGORITHM " Credential=", keys->id, "/", scope,
                               ", SignedHeaders=", names->str, ", Signature=", signature, NULL);
  soup_message_headers_append (headers, "Authorization", authorization);
}
