/* A refusal that teaches the right region or time, or after which there are newer keys to be read,
 * is answered by signing once more. */
#include "config.h"

#include "destinations/hoist-failure.h"
#include "destinations/hoist-s3-private.h"
#include "destinations/hoist-sigv4.h"
#include "destinations/hoist-url.h"

#define DEFAULT_REGION "us-east-1"
#define MAX_CORRECTIONS 3
#define TOLERATED_SKEW_SECONDS 120
#define MAX_SKEW_SECONDS ((gint64) 100 * 365 * 24 * 3600)

char *
hoist_s3_locate (const HoistConfig *config, const char *region)
{
  const char *endpoint = config->url;
  g_autofree char *aws = NULL;
  g_autofree char *name = NULL;
  const char *host = NULL;
  gboolean in_host = config->virtual_host;
  int length = 0;

  if (endpoint == NULL)
    {
      const char *domain = g_str_has_prefix (region, "cn-")     ? "com.cn"
                           : g_str_has_prefix (region, "eusc-") ? "eu"
                                                                : "com";

      endpoint = aws = g_strdup_printf ("https://s3.%s.amazonaws.%s", region, domain);
      /* The certificate covers no name with a dot, and old names need not be host names. */
      in_host = g_regex_match_simple ("^[a-z0-9-]{3,63}$", config->bucket, 0, 0);
    }

  g_uri_split_network (endpoint, G_URI_FLAGS_NONE, NULL, &name, NULL, NULL);
  host = strstr (endpoint, "://") + strlen ("://");
  length = (int) strlen (host) - g_str_has_suffix (host, "/");
  if (in_host && !g_hostname_is_ip_address (name))
    return g_strdup_printf ("%.*s%s.%.*s", (int) (host - endpoint), endpoint, config->bucket,
                            length, host);
  return g_strdup_printf ("%.*s/%s", (int) (host - endpoint) + length, endpoint, config->bucket);
}

static gboolean
move_to_region (HoistS3 *self, const char *region, GError **error)
{
  g_autofree char *url = hoist_s3_locate (self->config, region);

  if (g_strcmp0 (url, self->url) != 0)
    {
      /* Other threads may be using the transport by then. */
      if (self->settled ||
          !hoist_destination_open_transport (HOIST_DESTINATION (self), self->config,
                                             (HoistTransportOptions){ .origin = url }, error))
        return FALSE;
      hoist_config_set (&self->url, url);
    }
  hoist_config_set (&self->region, region);
  return TRUE;
}

gboolean
hoist_s3_prepare (HoistS3 *self, const HoistConfig *config, GError **error)
{
  gboolean has_region = config->region != NULL && hoist_address_is_plain_word (config->region);

  if (config->bucket == NULL)
    return HOIST_FAIL (error, HOIST_ERROR_SETUP,
                       _ ("This destination has no bucket yet. Edit it, or name one as in "
                          "“destination:bucket/folder”."));

  self->config = hoist_config_copy (config);
  return hoist_address_check_bucket (config->bucket, error) &&
         hoist_aws_find_keys (config, &self->keys, error) &&
         move_to_region (self, has_region ? config->region : DEFAULT_REGION, error);
}

char *
hoist_s3_build_url (const HoistTarget *target, ...)
{
  g_autofree char *key = target != NULL ? hoist_target_get_path (target) : g_strdup ("");
  GString *url = g_string_append_uri_escaped (g_string_new ("/"), key, "/", FALSE);
  char separator = '?';
  va_list query;

  va_start (query, target);
  for (const char *name; (name = va_arg (query, const char *)) != NULL;)
    {
      const char *value = va_arg (query, const char *);

      if (value == NULL)
        continue;
      g_string_append_printf (url, "%c%s=", separator, name);
      g_string_append_uri_escaped (url, value, NULL, FALSE);
      separator = '&';
    }
  va_end (query);
  return g_string_free (url, FALSE);
}

static gint64
get_time (HoistS3 *self)
{
  return g_get_real_time () / G_USEC_PER_SEC + self->skew;
}

static gboolean
correct_clock (HoistS3 *self, const HoistReply *reply)
{
  const char *header = soup_message_headers_get_one (reply->headers, "Date");
  g_autoptr (GDateTime) date = header != NULL ? soup_date_time_new_from_http_string (header) : NULL;
  gint64 ahead = date != NULL ? g_date_time_to_unix (date) - get_time (self) : 0;

  if (ABS (ahead) <= TOLERATED_SKEW_SECONDS || ABS (self->skew + ahead) > MAX_SKEW_SECONDS)
    return FALSE;

  self->skew += ahead;
  return TRUE;
}

static gboolean
correct_region (HoistS3 *self, const HoistReply *reply)
{
  g_autofree char *region = hoist_s3_read_region (reply);

  return region != NULL && hoist_address_is_plain_word (region) &&
         !g_str_equal (region, self->region) && move_to_region (self, region, NULL);
}

static gboolean
correct_keys (HoistS3 *self)
{
  g_auto (HoistAwsKeys) keys = { 0 };
  HoistAwsKeys old = self->keys;

  if (!hoist_aws_find_keys (self->config, &keys, NULL) ||
      (g_str_equal (keys.id, old.id) && g_str_equal (keys.secret, old.secret) &&
       g_strcmp0 (keys.token, old.token) == 0))
    return FALSE;

  self->keys = keys;
  keys = old;
  return TRUE;
}

/* TRUE if the request would now be signed differently, thanks to this thread or another. */
static gboolean
learn_from_refusal (HoistS3 *self, const HoistReply *reply, guint known)
{
  g_autoptr (GMutexLocker) locker = NULL;

  if (reply->status < SOUP_STATUS_MULTIPLE_CHOICES || reply->status > SOUP_STATUS_FORBIDDEN)
    return FALSE;

  locker = g_mutex_locker_new (&self->lock);
  if (known == self->corrections &&
      (correct_region (self, reply) || correct_clock (self, reply) || correct_keys (self)))
    self->corrections++;
  return known != self->corrections;
}

/* Returns the number of corrections that went into the signature. */
static guint
sign (HoistS3 *self, const HoistRequest *request)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  hoist_sigv4_sign (&self->keys, self->region, request, get_time (self));
  return self->corrections;
}

HoistReply *
hoist_s3_send (
  HoistS3 *self, HoistRequest request, guint *status, GCancellable *cancellable, GError **error)
{
  g_autoptr (SoupMessageHeaders) spare = NULL;
  g_autoptr (HoistReply) reply = NULL;
  const char *below = request.url;
  gboolean again = TRUE;

  if (request.headers == NULL)
    request.headers = spare = hoist_headers_new (NULL, NULL);
  request.flags |= HOIST_REQUEST_SECRET;
  if (g_str_equal (request.method, "GET") || g_str_equal (request.method, "HEAD"))
    request.flags |= HOIST_REQUEST_REPEATABLE;
  /* A redirect may name the bucket's region, and needs a new signature. */
  if (!self->settled)
    request.flags |= HOIST_REQUEST_NO_REDIRECT;

  for (guint round = 0; again && round <= MAX_CORRECTIONS; round++)
    {
      g_autofree char *url = g_strconcat (self->url, below, NULL);
      const char *token;
      guint known;

      g_clear_pointer (&reply, hoist_reply_free);
      g_clear_error (error);
      request.url = url;
      known = sign (self, &request);
      token = soup_message_headers_get_one (request.headers, "x-amz-security-token");
      reply = hoist_destination_send (self, &request, cancellable, error);
      again = reply != NULL && !hoist_s3_check_reply (reply, token, error) &&
              learn_from_refusal (self, reply, known);
    }

  if (!self->settled)
    self->settled = TRUE;
  if (status != NULL)
    *status = reply != NULL ? reply->status : 0;
  return *error == NULL ? g_steal_pointer (&reply) : NULL;
}
