#include "config.h"

#include "destinations/hoist-webdav.h"

#include "destinations/hoist-failure.h"
#include "destinations/hoist-multistatus.h"
#include "destinations/hoist-text.h"
#include "destinations/hoist-xml.h"

/* Nextcloud fails on earlier times, after it has stored the file. */
#define EARLIEST_MTIME (24 * 60 * 60 + 1)
#define SABRE "http://sabredav.org/ns"

static const char properties[] = "<?xml version=\"1.0\" encoding=\"utf-8\"?>"
                                 "<propfind xmlns=\"DAV:\"><prop><resourcetype/><getcontentlength/>"
                                 "<getlastmodified/><getetag/></prop></propfind>";

gboolean
hoist_webdav_open_transport (HoistWebdav *self, const HoistConfig *config, GError **error)
{
  HoistTransportOptions options = {
    .origin = config->url,
    .user = config->user,
    .password = config->secret,
    .keep_cookies = TRUE,
  };

  return hoist_destination_open_transport (HOIST_DESTINATION (self), config, options, error);
}

char *
hoist_webdav_get_url (HoistDestination *destination, const HoistTarget *target)
{
  GString *url = g_string_new (HOIST_WEBDAV (destination)->root);

  g_string_append_uri_escaped (url, target->folder.path, "/", FALSE);
  if (*target->folder.path != '\0')
    g_string_append_c (url, '/');
  if (target->name != NULL)
    g_string_append_uri_escaped (url, target->name, NULL, FALSE);
  return g_string_free (url, FALSE);
}

HoistReply *
hoist_webdav_send (HoistWebdav *self,
                   HoistRequest request,
                   GCancellable *cancellable,
                   GError **error)
{
  request.flags |= HOIST_REQUEST_NO_WEB_PAGE;
  return hoist_destination_send (self, &request, cancellable, error);
}

/* SabreDAV, and so Nextcloud, names its reason. It has 400 both for a forbidden name and for a body
 * that came short, and 415 for what a virus scanner refuses. Returns whether it has set @error. */
static gboolean
read_sabre_refusal (const HoistReply *reply, GError **error)
{
  g_autoptr (HoistXmlRoot) document = NULL;
  g_autofree char *kind = NULL;
  g_autofree char *said = NULL;
  g_autofree char *quoted = NULL;
  g_autofree char *message = NULL;

  if (reply->status == SOUP_STATUS_BAD_REQUEST ||
      reply->status == SOUP_STATUS_UNSUPPORTED_MEDIA_TYPE)
    document = hoist_xml_parse (reply->body);
  kind = hoist_xml_child_text (document, SABRE, "exception");
  if (kind == NULL)
    return FALSE;

  said = hoist_xml_child_text (document, SABRE, "message");
  quoted = hoist_text_quote (said, NULL);
  message = g_strdup_printf (_ ("The server says: %s"), quoted);
  if (g_str_has_suffix (kind, "BadRequest") && g_str_has_prefix (reply->summary, "PUT"))
    return !hoist_fail_damaged (reply, error);
  if (g_str_has_suffix (kind, "InvalidPath"))
    return !hoist_reply_fail (reply, HOIST_ERROR_BAD_NAME, message, error);
  return *quoted != '\0' && !hoist_reply_fail (reply, HOIST_ERROR_FAILED, message, error);
}

gboolean
hoist_webdav_check_reply (const HoistReply *reply, GError **error)
{
  /* To a request that writes, this brings a list of failures, usually locks. */
  if (reply->status == SOUP_STATUS_MULTI_STATUS)
    return hoist_reply_fail_as (reply, SOUP_STATUS_LOCKED, error);
  return !read_sabre_refusal (reply, error) && hoist_reply_check (reply, error);
}

static gboolean
is_from_apache (const HoistReply *reply)
{
  const char *product = soup_message_headers_get_one (reply->headers, "Server");

  return product != NULL && g_str_has_prefix (product, "Apache");
}

static gboolean
check_found (const HoistReply *reply, GError **error)
{
  if (read_sabre_refusal (reply, error))
    return FALSE;

  /* Its answer for a path that leads through a file. */
  if (reply->status == SOUP_STATUS_BAD_REQUEST && is_from_apache (reply))
    return hoist_reply_fail_as (reply, SOUP_STATUS_NOT_FOUND, error);

  if (reply->status == SOUP_STATUS_METHOD_NOT_ALLOWED ||
      reply->status == SOUP_STATUS_NOT_IMPLEMENTED)
    return hoist_reply_fail (reply, HOIST_ERROR_SETUP,
                             _ ("The server does not speak WebDAV at this address. Check it."),
                             error);

  return hoist_reply_check (reply, error);
}

static GPtrArray *
find_properties (HoistWebdav *self,
                 const char *url,
                 gboolean with_contents,
                 char **found_at,
                 GCancellable *cancellable,
                 GError **error)
{
  g_autoptr (SoupMessageHeaders) headers = hoist_headers_new ("Depth", with_contents ? "1" : "0");
  g_autoptr (HoistBody) body = hoist_body_new_text (properties);
  g_autoptr (HoistMultistatus) reader = hoist_multistatus_new ();
  g_autoptr (HoistReply) reply = NULL;
  HoistRequest request = {
    .method = "PROPFIND",
    .url = url,
    .headers = headers,
    .body = body,
    .flags = HOIST_REQUEST_REPEATABLE | HOIST_REQUEST_LONG_REPLY,
    .sink = hoist_multistatus_feed,
    .sink_data = reader,
  };
  GPtrArray *entries;

  soup_message_headers_append (headers, "Content-Type", "application/xml; charset=utf-8");
  reply = hoist_webdav_send (self, request, cancellable, error);
  if (reply == NULL || !check_found (reply, error))
    return NULL;

  entries = hoist_multistatus_finish (reader, reply->url, error);

  self->is_mod_dav = G_OBJECT_TYPE (self) == HOIST_TYPE_WEBDAV && is_from_apache (reply);
  /* It cannot keep a file's own time, so an equal one would be chance and no proof. */
  if (entries != NULL && self->is_mod_dav)
    for (guint i = 0; i < entries->len; i++)
      ((HoistRemote *) entries->pdata[i])->mtime = 0;

  if (found_at != NULL)
    *found_at = g_steal_pointer (&reply->url);
  return entries;
}

GPtrArray *
hoist_webdav_list (HoistWebdav *self, const char *url, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) entries = find_properties (self, url, TRUE, NULL, cancellable, error);

  if (entries == NULL)
    return NULL;

  if (!((HoistRemote *) entries->pdata[0])->is_folder)
    {
      g_propagate_error (error, hoist_error_new_for_status (SOUP_STATUS_NOT_FOUND));
      return NULL;
    }

  g_ptr_array_remove_index_fast (entries, 0);
  return g_steal_pointer (&entries);
}

HoistRemote *
hoist_webdav_stat (
  HoistWebdav *self, const char *url, char **found_at, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) entries = find_properties (self, url, FALSE, found_at, cancellable, error);

  return entries != NULL ? g_ptr_array_steal_index_fast (entries, 0) : NULL;
}

/* Sets @remote to NULL if nothing is there. */
static gboolean
look_at (HoistWebdav *self,
         const char *url,
         HoistRemote **remote,
         GCancellable *cancellable,
         GError **error)
{
  *remote = hoist_webdav_stat (self, url, NULL, cancellable, error);
  return hoist_error_forgive (error, HOIST_ERROR_NOT_FOUND);
}

gboolean
hoist_webdav_delete (HoistWebdav *self, const char *url, GCancellable *cancellable, GError **error)
{
  HoistRequest request = { .method = "DELETE", .url = url, .flags = HOIST_REQUEST_REPEATABLE };
  g_autoptr (HoistReply) reply = hoist_webdav_send (self, request, cancellable, error);

  return reply != NULL &&
         (reply->status == SOUP_STATUS_NOT_FOUND || reply->status == SOUP_STATUS_CONFLICT ||
          hoist_webdav_check_reply (reply, error));
}

SoupMessageHeaders *
hoist_webdav_new_headers (const HoistTarget *target)
{
  SoupMessageHeaders *headers = hoist_headers_new (NULL, NULL);
  gint64 mtime = target->stamp.mtime_ns / 1000000000;

  if (mtime >= EARLIEST_MTIME)
    {
      g_autoptr (GDateTime) time = g_date_time_new_from_unix_utc (mtime);
      g_autofree char *date = soup_date_time_to_string (time, SOUP_DATE_HTTP);

      soup_message_headers_append (headers, "Date", date); /* nginx */
      hoist_headers_set_number (headers, "X-OC-Mtime", mtime);
    }
  return headers;
}

static gpointer
fail_folder_in_the_way (GError **error)
{
  return HOIST_FAIL_NULL (error, HOIST_ERROR_EXISTS,
                          _ ("The server has a folder of this name. Keep both, or skip the file."));
}

static gboolean
is_ambiguous (guint status)
{
  return status == SOUP_STATUS_BAD_REQUEST || status == SOUP_STATUS_NOT_FOUND ||
         status == SOUP_STATUS_METHOD_NOT_ALLOWED || status == SOUP_STATUS_CONFLICT ||
         status == SOUP_STATUS_INTERNAL_SERVER_ERROR || SOUP_STATUS_IS_REDIRECTION (status);
}

/* Servers disagree on the status for a taken name or a missing folder, so a look settles it. */
gboolean
hoist_webdav_check_written (HoistWebdav *self,
                            const HoistReply *reply,
                            const HoistTarget *target,
                            GCancellable *cancellable,
                            GError **error)
{
  gboolean is_for_folder = g_str_has_prefix (reply->summary, "MKCOL");
  g_autofree char *url = NULL;
  g_autofree char *folder_url = NULL;
  g_autoptr (HoistRemote) remote = NULL;
  g_autoptr (HoistRemote) folder = NULL;

  if (!is_ambiguous (reply->status))
    return hoist_webdav_check_reply (reply, error);
  if (read_sabre_refusal (reply, error))
    return FALSE;

  url = hoist_webdav_get_url (HOIST_DESTINATION (self), target);
  if (!look_at (self, url, &remote, cancellable, error))
    return FALSE;
  if (remote != NULL && is_for_folder)
    return hoist_reply_fail_as (reply, SOUP_STATUS_PRECONDITION_FAILED, error);
  if (remote != NULL && remote->is_folder)
    return fail_folder_in_the_way (error) != NULL;

  folder_url =
    hoist_webdav_get_url (HOIST_DESTINATION (self), &(HoistTarget){ .folder = target->folder });
  if (!look_at (self, folder_url, &folder, cancellable, error))
    return FALSE;
  if (folder == NULL || !folder->is_folder)
    return hoist_reply_fail_as (reply, SOUP_STATUS_NOT_FOUND, error);

  if (reply->status == SOUP_STATUS_NOT_FOUND || reply->status == SOUP_STATUS_METHOD_NOT_ALLOWED)
    return hoist_reply_fail (reply, HOIST_ERROR_FORBIDDEN,
                             _ ("The server would not store this. Check that the folder may be "
                                "written to, and that there is room."),
                             error);
  return hoist_reply_check (reply, error);
}

HoistReply *
hoist_webdav_put (HoistWebdav *self,
                  const HoistTarget *target,
                  SoupMessageHeaders *headers,
                  HoistBody *body,
                  GCancellable *cancellable,
                  GError **error)
{
  g_autofree char *url = hoist_webdav_get_url (HOIST_DESTINATION (self), target);
  g_autoptr (HoistReply) reply = NULL;
  HoistRequest request = { .method = "PUT", .url = url, .headers = headers, .body = body };

  /* A repeat of a guarded PUT would find its own file in the way. */
  if (target->replace)
    request.flags = HOIST_REQUEST_REPEATABLE;
  else
    soup_message_headers_append (headers, "If-None-Match", "*");

  reply = hoist_webdav_send (self, request, cancellable, error);
  if (reply == NULL || !hoist_webdav_check_written (self, reply, target, cancellable, error))
    return NULL;
  return g_steal_pointer (&reply);
}

static HoistReply *
send_move (HoistWebdav *self,
           const HoistRequest *request,
           const char *to,
           gboolean as_http,
           GCancellable *cancellable,
           GError **error)
{
  g_autofree char *plain = as_http ? g_strconcat ("http", to + strlen ("https"), NULL) : NULL;

  soup_message_headers_replace (request->headers, "Destination", as_http ? plain : to);
  return hoist_webdav_send (self, *request, cancellable, error);
}

HoistReply *
hoist_webdav_move (HoistWebdav *self,
                   const char *url,
                   const HoistTarget *target,
                   SoupMessageHeaders *headers,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autofree char *to = hoist_webdav_get_url (HOIST_DESTINATION (self), target);
  g_autoptr (HoistRemote) old = NULL;
  g_autoptr (HoistReply) reply = NULL;
  g_autoptr (HoistReply) second = NULL;
  gboolean as_http = self->has_tls_gateway;
  HoistRequest request = {
    .method = "MOVE",
    .url = url,
    .headers = headers,
    .flags = HOIST_REQUEST_SLOW_REPLY,
  };

  if (target->replace && !look_at (self, to, &old, cancellable, error))
    return NULL;
  if (old != NULL && old->is_folder)
    return fail_folder_in_the_way (error);

  soup_message_headers_replace (headers, "Overwrite", old != NULL ? "T" : "F");
  reply = send_move (self, &request, to, as_http, cancellable, error);
  if (reply == NULL || as_http || !g_str_has_prefix (to, "https:") ||
      (reply->status != SOUP_STATUS_BAD_REQUEST && reply->status != SOUP_STATUS_BAD_GATEWAY))
    return g_steal_pointer (&reply);

  /* Behind a proxy that ends TLS, nginx and Apache take an https address for another server's. */
  second = send_move (self, &request, to, TRUE, cancellable, error);
  if (second != NULL && SOUP_STATUS_IS_SUCCESSFUL (second->status))
    self->has_tls_gateway = TRUE;
  else if (second != NULL && second->status != SOUP_STATUS_PRECONDITION_FAILED)
    return g_steal_pointer (&reply);
  return g_steal_pointer (&second);
}
