#include "config.h"

#include "transport/hoist-reply-private.h"

#include <glib/gi18n.h>

#define MAX_RETRY_AFTER ((gint64) 60 * 60)

static const struct
{
  guint statuses[4];
  HoistErrorCode code;
  const char *message;
} meanings[] = {
  { { 401 }, HOIST_ERROR_SIGN_IN, N_ ("The server did not accept the sign-in. Sign in again.") },
  { { 407, 511 },
    HOIST_ERROR_SIGN_IN,
    N_ ("The network or its proxy wants you to sign in. Check the network settings.") },
  { { 403 },
    HOIST_ERROR_FORBIDDEN,
    N_ ("The server does not allow this. Check that the account may write there.") },
  { { 404, 410 },
    HOIST_ERROR_NOT_FOUND,
    N_ ("The server has no such file or folder. Check the destination’s address.") },
  { { 408, 504, 524 },
    HOIST_ERROR_INTERRUPTED,
    N_ ("The server took too long to answer. Try again.") },
  { { 412 },
    HOIST_ERROR_EXISTS,
    N_ ("This name is taken on the server. Replace the file, keep both or skip it.") },
  { { 413 },
    HOIST_ERROR_TOO_LARGE,
    N_ ("The file is larger than the server accepts. Ask whoever runs it to raise its limit on "
        "the size of a request.") },
  { { 414 },
    HOIST_ERROR_BAD_NAME,
    N_ ("The path is too long for the server. Shorten its names, then retry.") },
  { { 423 },
    HOIST_ERROR_SERVER,
    N_ ("The file is locked on the server. Try again when it is no longer in use.") },
  { { 429, 503 }, HOIST_ERROR_THROTTLED, N_ ("The server is busy. Try again later.") },
  { { 507 },
    HOIST_ERROR_QUOTA,
    N_ ("The destination is full. Make room or raise the quota, then retry.") },
};

GError *
hoist_error_new_for_status (guint status)
{
  for (gsize i = 0; i < G_N_ELEMENTS (meanings); i++)
    for (const guint *listed = meanings[i].statuses; *listed != 0; listed++)
      if (*listed == status)
        return g_error_new_literal (HOIST_ERROR, (int) meanings[i].code, _ (meanings[i].message));

  if (SOUP_STATUS_IS_SERVER_ERROR (status) && status != SOUP_STATUS_NOT_IMPLEMENTED)
    return g_error_new (HOIST_ERROR, HOIST_ERROR_SERVER,
                        _ ("The server had a problem (status %u). Try again later."), status);

  return g_error_new (HOIST_ERROR, HOIST_ERROR_FAILED,
                      _ ("The server refused the request (status %u). Check the destination’s "
                         "settings."),
                      status);
}

char *
hoist_uri_to_safe_string (GUri *uri)
{
  return g_uri_to_string_partial (uri,
                                  G_URI_HIDE_USERINFO | G_URI_HIDE_QUERY | G_URI_HIDE_FRAGMENT);
}

HoistReply *
hoist_reply_new (SoupMessage *message, guint status, SoupMessageHeaders *headers)
{
  HoistReply *self = g_new0 (HoistReply, 1);
  g_autofree char *safe_url = hoist_uri_to_safe_string (soup_message_get_uri (message));

  self->status = status;
  self->headers = soup_message_headers_ref (headers);
  self->body = g_bytes_new_static ("", 0);
  self->url = g_uri_to_string (soup_message_get_uri (message));
  self->summary = g_strdup_printf ("%s %s: %u %s", soup_message_get_method (message), safe_url,
                                   status, soup_status_get_phrase (status));
  return self;
}

void
hoist_reply_free (HoistReply *self)
{
  g_clear_pointer (&self->headers, soup_message_headers_unref);
  g_bytes_unref (self->body);
  g_free (self->url);
  g_free (self->summary);
  g_free (self);
}

static GDateTime *
parse_date (const char *text)
{
  return text != NULL ? soup_date_time_new_from_http_string (text) : NULL;
}

static guint
get_retry_after (const HoistReply *self)
{
  const char *value = soup_message_headers_get_one (self->headers, "Retry-After");
  g_autoptr (GDateTime) until = NULL;
  g_autoptr (GDateTime) now = NULL;
  gint64 seconds = 0;

  if (value != NULL && !g_ascii_string_to_signed (value, 10, 0, G_MAXINT64, &seconds, NULL))
    until = parse_date (value);

  if (until != NULL)
    {
      /* The server's clock may differ from ours. */
      now = parse_date (soup_message_headers_get_one (self->headers, "Date"));
      if (now == NULL)
        now = g_date_time_new_now_utc ();
      seconds = g_date_time_to_unix (until) - g_date_time_to_unix (now);
    }
  return CLAMP (seconds, 0, MAX_RETRY_AFTER);
}

/* The detail leaves out the body, in which servers echo what they were sent. */
static gboolean
propagate (const HoistReply *self, GError *failure, GError **error)
{
  hoist_error_set_detail (failure, "%s", self->summary);
  hoist_error_set_retry_after (failure, get_retry_after (self));
  g_propagate_error (error, failure);
  return FALSE;
}

gboolean
hoist_reply_fail_as (const HoistReply *self, guint status, GError **error)
{
  return propagate (self, hoist_error_new_for_status (status), error);
}

gboolean
hoist_reply_check (const HoistReply *self, GError **error)
{
  return SOUP_STATUS_IS_SUCCESSFUL (self->status) ||
         hoist_reply_fail_as (self, self->status, error);
}

gboolean
hoist_reply_fail (const HoistReply *self, HoistErrorCode code, const char *message, GError **error)
{
  return propagate (self, g_error_new_literal (HOIST_ERROR, (int) code, message), error);
}

gboolean
hoist_reply_fail_login_page (const HoistReply *self, GError **error)
{
  return hoist_reply_fail (self, HOIST_ERROR_SIGN_IN,
                           _ ("The server answered with a web page, probably to sign in. Check the "
                              "address, and sign in again."),
                           error);
}

gboolean
hoist_reply_is_web_page (const HoistReply *self)
{
  const char *type = soup_message_headers_get_content_type (self->headers, NULL);

  return self->status == SOUP_STATUS_OK && type != NULL &&
         g_ascii_strcasecmp (type, "text/html") == 0;
}
