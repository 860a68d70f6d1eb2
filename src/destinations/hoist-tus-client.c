#include "config.h"

#include <glib/gi18n.h>

#include "destinations/hoist-tus-client.h"

#define CANCEL_GRACE_US (3 * G_TIME_SPAN_SECOND)

struct _HoistTusChecksum
{
  const char *name;
  GChecksumType type;
};

/* -1 if it is missing or no number. */
static gint64
get_number (const HoistReply *reply, const char *header)
{
  const char *text = soup_message_headers_get_one (reply->headers, header);
  gint64 number;

  return text != NULL && g_ascii_string_to_signed (text, 10, 0, G_MAXINT64, &number, NULL) ? number
                                                                                           : -1;
}

static void
set_number (SoupMessageHeaders *headers, const char *name, goffset number)
{
  g_autofree char *text = g_strdup_printf ("%" G_GOFFSET_FORMAT, number);

  soup_message_headers_replace (headers, name, text);
}

static gboolean
fail_protocol (const HoistReply *reply, GError **error)
{
  return hoist_reply_fail (reply, HOIST_ERROR_FAILED,
                           _ ("The server’s answer does not follow the tus protocol. Check the "
                              "destination’s address."),
                           error);
}

static gboolean
describe_content (const HoistTusClient *self,
                  HoistRequest *request,
                  GCancellable *cancellable,
                  GError **error)
{
  g_autofree char *hex = NULL;
  g_autofree char *digest = NULL;
  g_autofree char *value = NULL;

  soup_message_headers_replace (request->headers, "Content-Type",
                                "application/offset+octet-stream");
  if (self->checksum == NULL)
    return TRUE;

  hex = hoist_body_hash (request->body, self->checksum->type, cancellable, error);
  if (hex == NULL)
    return FALSE;

  digest = hoist_hex_to_base64 (hex);
  value = g_strjoin (" ", self->checksum->name, digest, NULL);
  soup_message_headers_replace (request->headers, "Upload-Checksum", value);
  return TRUE;
}

static HoistReply *
send_request (const HoistTusClient *self,
              HoistRequest request,
              GCancellable *cancellable,
              GError **error)
{
  g_autoptr (SoupMessageHeaders) spare = soup_message_headers_new (SOUP_MESSAGE_HEADERS_REQUEST);
  g_autoptr (GUri) uri = g_uri_parse (request.url, SOUP_HTTP_URI_FLAGS, NULL);

  if (request.headers == NULL)
    request.headers = spare;
  if (request.body != NULL && !describe_content (self, &request, cancellable, error))
    return NULL;

  soup_message_headers_replace (request.headers, "Tus-Resumable", "1.0.0");
  if (self->authorization != NULL && uri != NULL && hoist_uri_same_origin (uri, self->endpoint))
    {
      soup_message_headers_replace (request.headers, "Authorization", self->authorization);
      request.flags |= HOIST_REQUEST_SECRET;
    }
  return hoist_transport_send (self->transport, &request, cancellable, error);
}

static gboolean
check_reply (const HoistReply *reply, GError **error)
{
  if (reply->status == 460)
    return hoist_reply_fail (reply, HOIST_ERROR_SERVER,
                             _ ("The data was damaged on its way to the server. Try again."),
                             error);
  if (reply->status == SOUP_STATUS_PRECONDITION_FAILED)
    return hoist_reply_fail (reply, HOIST_ERROR_SETUP,
                             _ ("The server does not speak tus 1.0. Check the address."), error);
  return hoist_reply_check (reply, error);
}

/* For a request to an upload's own URL. */
static gboolean
check_upload_reply (const HoistReply *reply, GError **error)
{
  if (reply->status == SOUP_STATUS_NOT_FOUND || reply->status == SOUP_STATUS_GONE)
    return hoist_reply_fail (reply, HOIST_ERROR_PARTS_GONE,
                             _ ("The server no longer has this upload. Retry to send it anew."),
                             error);
  if (reply->status == SOUP_STATUS_CONFLICT)
    return hoist_reply_fail (reply, HOIST_ERROR_INTERRUPTED,
                             _ ("The server is at another place in this file. Try again."), error);
  return check_reply (reply, error);
}

gboolean
hoist_tus_client_fetch_offset (const HoistTusClient *self,
                               const char *url,
                               goffset *offset,
                               goffset *length,
                               GCancellable *cancellable,
                               GError **error)
{
  HoistRequest request = { .method = "HEAD", .url = url, .flags = HOIST_REQUEST_REPEATABLE };
  g_autoptr (HoistReply) reply = send_request (self, request, cancellable, error);

  if (reply == NULL)
    return FALSE;
  if (reply->status == SOUP_STATUS_FORBIDDEN) /* here, the protocol's third word for "gone" */
    reply->status = SOUP_STATUS_GONE;
  if (!check_upload_reply (reply, error))
    return FALSE;

  *offset = get_number (reply, "Upload-Offset");
  if (get_number (reply, "Upload-Length") >= 0)
    *length = get_number (reply, "Upload-Length");
  return (*offset >= 0 && *offset <= *length) || fail_protocol (reply, error);
}

gboolean
hoist_tus_client_terminate (const HoistTusClient *self,
                            const char *url,
                            GCancellable *cancellable,
                            GError **error)
{
  HoistRequest request = { .method = "DELETE", .url = url, .flags = HOIST_REQUEST_REPEATABLE };
  g_autoptr (HoistReply) reply = NULL;

  if (!self->can_terminate)
    return TRUE;

  reply = send_request (self, request, cancellable, error);
  return reply != NULL && (reply->status == SOUP_STATUS_NOT_FOUND ||
                           reply->status == SOUP_STATUS_GONE || check_reply (reply, error));
}

gboolean
hoist_tus_client_append (const HoistTusClient *self,
                         const HoistTarget *target,
                         const char *url,
                         HoistBody *body,
                         goffset *offset,
                         GCancellable *cancellable,
                         GError **error)
{
  g_autoptr (SoupMessageHeaders) headers = soup_message_headers_new (SOUP_MESSAGE_HEADERS_REQUEST);
  HoistRequest request = { .method = "PATCH", .url = url, .headers = headers, .body = body };
  goffset end = *offset + hoist_body_get_length (body);
  g_autoptr (HoistReply) reply = NULL;
  GError *failure = NULL;
  goffset reached;

  if (end == target->stamp.size)
    request.flags = HOIST_REQUEST_SLOW_REPLY;
  set_number (headers, "Upload-Offset", *offset);
  reply = send_request (self, request, cancellable, error);
  if (reply == NULL)
    return FALSE;

  if (!check_upload_reply (reply, &failure))
    {
      /* A server may store the last byte and then reject the file; it would pass for finished. */
      if (end == target->stamp.size &&
          (g_error_matches (failure, HOIST_ERROR, HOIST_ERROR_FAILED) ||
           g_error_matches (failure, HOIST_ERROR, HOIST_ERROR_FORBIDDEN)))
        hoist_tus_client_terminate (self, url, cancellable, NULL);
      g_propagate_error (error, failure);
      return FALSE;
    }

  reached = get_number (reply, "Upload-Offset");
  if (reached > end || (reached <= *offset && reached != end))
    return fail_protocol (reply, error);

  *offset = reached;
  return TRUE;
}

/* Under the names that Uppy uses, which most servers' hooks expect. */
static void
set_metadata (SoupMessageHeaders *headers, const HoistTarget *target)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *type = g_content_type_guess (target->name, NULL, 0, NULL);
  g_autofree char *path = hoist_target_get_path (target);
  const char *const pairs[][2] = {
    { "name", target->name },
    { "filename", target->name },
    { "type", type },
    { "filetype", type },
    { "relativePath", *target->folder.path != '\0' ? path : "null" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (pairs); i++)
    {
      g_autofree char *value = g_base64_encode ((const guchar *) pairs[i][1], strlen (pairs[i][1]));

      g_string_append_printf (text, "%s%s %s", i > 0 ? "," : "", pairs[i][0], value);
    }
  soup_message_headers_replace (headers, "Upload-Metadata", text->str);
}

/* Content never drops from https to http. Behind a proxy, servers often name the wrong scheme. */
static char *
resolve_location (const HoistTusClient *self, const HoistReply *reply)
{
  const char *location = soup_message_headers_get_one (reply->headers, "Location");
  g_autofree char *absolute =
    location != NULL ? g_uri_resolve_relative (reply->url, location, SOUP_HTTP_URI_FLAGS, NULL)
                     : NULL;
  g_autoptr (GUri) uri = absolute ? g_uri_parse (absolute, SOUP_HTTP_URI_FLAGS, NULL) : NULL;
  const char *scheme = g_uri_get_scheme (self->endpoint);

  if (uri == NULL || g_uri_get_host (uri) == NULL)
    return NULL;
  if (g_str_equal (g_uri_get_scheme (uri), "https") || g_str_equal (g_uri_get_scheme (uri), scheme))
    return g_uri_to_string_partial (uri, G_URI_HIDE_USERINFO | G_URI_HIDE_FRAGMENT);
  if (g_ascii_strcasecmp (g_uri_get_host (uri), g_uri_get_host (self->endpoint)) != 0)
    return NULL;

  return g_uri_join (SOUP_HTTP_URI_FLAGS, scheme, NULL, g_uri_get_host (self->endpoint),
                     g_uri_get_port (self->endpoint), g_uri_get_path (uri), g_uri_get_query (uri),
                     NULL);
}

static gpointer
wait_and_cancel (gpointer data)
{
  g_autoptr (GCancellable) patient = data;

  g_usleep (CANCEL_GRACE_US);
  g_cancellable_cancel (patient);
  return NULL;
}

static void
on_cancelled (GCancellable *cancellable, gpointer patient)
{
  g_thread_unref (g_thread_new ("tus-grace", wait_and_cancel, g_object_ref (patient)));
}

/* The reply to a creation is the only way to learn the upload's URL, so a cancel waits a little. */
static HoistReply *
send_creation (const HoistTusClient *self,
               HoistRequest request,
               GCancellable *cancellable,
               GError **error)
{
  g_autoptr (GCancellable) patient = g_cancellable_new ();
  HoistReply *reply;
  gulong handler = 0;

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  if (cancellable != NULL)
    handler = g_cancellable_connect (cancellable, G_CALLBACK (on_cancelled), patient, NULL);
  reply = send_request (self, request, patient, error);
  g_cancellable_disconnect (cancellable, handler);
  return reply;
}

char *
hoist_tus_client_create (const HoistTusClient *self,
                         const HoistTarget *target,
                         HoistBody *body,
                         goffset *offset,
                         GCancellable *cancellable,
                         GError **error)
{
  g_autoptr (SoupMessageHeaders) headers = soup_message_headers_new (SOUP_MESSAGE_HEADERS_REQUEST);
  g_autofree char *endpoint = g_uri_to_string (self->endpoint);
  HoistRequest request = { .method = "POST", .url = endpoint, .headers = headers, .body = body };
  g_autoptr (HoistReply) reply = NULL;
  char *url;

  if (self->max_size > 0 && target->stamp.size > self->max_size)
    {
      g_autofree char *limit = g_format_size (self->max_size);

      g_set_error (
        error, HOIST_ERROR, HOIST_ERROR_TOO_LARGE,
        _ ("The server takes files of up to %s. Ask whoever runs it to raise the limit."), limit);
      return NULL;
    }

  set_number (headers, "Upload-Length", target->stamp.size);
  set_metadata (headers, target);
  reply = send_creation (self, request, cancellable, error);
  if (reply == NULL || !check_reply (reply, error))
    return NULL;

  *offset = body != NULL ? MAX (get_number (reply, "Upload-Offset"), 0) : 0;
  url = *offset <= target->stamp.size ? resolve_location (self, reply) : NULL;
  if (url == NULL && hoist_reply_is_web_page (reply))
    hoist_reply_fail_login_page (reply, error);
  else if (url == NULL)
    fail_protocol (reply, error);
  return url;
}

static gboolean
offers (const HoistReply *reply, const char *header, const char *word)
{
  return soup_message_headers_header_contains (reply->headers, header, word);
}

static gboolean
read_offer (HoistTusClient *self, const HoistReply *reply, GError **error)
{
  static const HoistTusChecksum algorithms[] = {
    { "md5", G_CHECKSUM_MD5 },
    { "sha1", G_CHECKSUM_SHA1 },
    { "sha256", G_CHECKSUM_SHA256 },
  };

  /* Gateways answer OPTIONS themselves, or refuse it. Creation alone is then enough. */
  if (soup_message_headers_get_list (reply->headers, "Tus-Version") == NULL)
    {
      if (hoist_reply_is_web_page (reply) || reply->status == SOUP_STATUS_NOT_FOUND)
        return hoist_reply_fail (reply, HOIST_ERROR_SETUP,
                                 _ ("There is no tus server at this address. Check it."), error);
      return reply->status == SOUP_STATUS_METHOD_NOT_ALLOWED || check_reply (reply, error);
    }

  if (!offers (reply, "Tus-Version", "1.0.0") || !offers (reply, "Tus-Extension", "creation"))
    return hoist_reply_fail (
      reply, HOIST_ERROR_SETUP,
      _ ("This server does not let tus 1.0 clients create uploads. Check the "
         "address."),
      error);

  self->max_size = get_number (reply, "Tus-Max-Size");
  self->can_terminate = offers (reply, "Tus-Extension", "termination");
  self->can_create_with_content = offers (reply, "Tus-Extension", "creation-with-upload");
  for (gsize i = 0; i < G_N_ELEMENTS (algorithms) && self->checksum == NULL; i++)
    if (offers (reply, "Tus-Extension", "checksum") &&
        offers (reply, "Tus-Checksum-Algorithm", algorithms[i].name))
      self->checksum = &algorithms[i];
  return TRUE;
}

gboolean
hoist_tus_client_connect (HoistTusClient *self,
                          HoistTransport *transport,
                          const char *url,
                          const char *token,
                          GCancellable *cancellable,
                          GError **error)
{
  HoistRequest request = { .method = "OPTIONS", .url = url, .flags = HOIST_REQUEST_REPEATABLE };
  g_autoptr (HoistReply) reply = NULL;

  self->transport = transport;
  self->endpoint = g_uri_parse (url, SOUP_HTTP_URI_FLAGS, NULL);
  if (token != NULL && *token != '\0')
    self->authorization = g_strdelimit (g_strconcat ("Bearer ", token, NULL), "\r\n", ' ');

  reply = send_request (self, request, cancellable, error);
  return reply != NULL && read_offer (self, reply, error);
}

void
hoist_tus_client_clear (HoistTusClient *self)
{
  g_clear_pointer (&self->endpoint, g_uri_unref);
  g_clear_pointer (&self->authorization, g_free);
}
