#include "config.h"

#include <glib/gi18n.h>

#include "destinations/hoist-tus.h"

#define PART_SIZE ((goffset) 64 * 1024 * 1024)
#define MIN_PART_SIZE ((goffset) 256 * 1024)
#define MAX_PARTS 100000
#define CANCEL_GRACE_US (3 * G_TIME_SPAN_SECOND)
#define CHECKED_TAG "checked"

typedef struct
{
  const char *name;
  GChecksumType type;
} Algorithm;

struct _HoistTus
{
  HoistDestination parent_instance;

  GUri *endpoint;
  char *authorization;       /* may be NULL */
  const Algorithm *checksum; /* may be NULL */
  gint64 max_size;           /* not above 0 if there is none */
  gboolean can_terminate;
  /* An upload whose creation gets no reply cannot be found again. If it had content, sending the
   * file again makes a duplicate, so this ends with the first such loss. */
  _Atomic gboolean creates_with_content;

  GMutex mutex;
  GHashTable *unfinished; /* file -> the URL of a put() that broke off */
};

G_DEFINE_FINAL_TYPE (HoistTus, hoist_tus, HOIST_TYPE_DESTINATION)

static gboolean
has_code (const GError *error, HoistErrorCode code)
{
  return g_error_matches (error, HOIST_ERROR, (int) code);
}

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
                           _("The server’s answer does not follow the tus protocol. Check the "
                             "destination’s address."),
                              error);
}

static gboolean
describe_content (HoistTus *self, HoistRequest *request, GCancellable *cancellable, GError **error)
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
send_request (HoistTus *self, HoistRequest request, GCancellable *cancellable, GError **error)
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
  return hoist_transport_send (hoist_destination_get_transport (HOIST_DESTINATION (self)), &request,
                               cancellable, error);
}

static gboolean
check_reply (const HoistReply *reply, GError **error)
{
  if (reply->status == 460)
    return hoist_reply_fail (reply, HOIST_ERROR_SERVER,
                             _("The data was damaged on its way to the server. Try again."),
                                error);
  if (reply->status == SOUP_STATUS_PRECONDITION_FAILED)
    return hoist_reply_fail (reply, HOIST_ERROR_SETUP,
                             _("The server does not speak tus 1.0. Check the address."), error);
  return hoist_reply_check (reply, error);
}

/* For a request to an upload's own URL. */
static gboolean
check_upload_reply (const HoistReply *reply, GError **error)
{
  if (reply->status == SOUP_STATUS_NOT_FOUND || reply->status == SOUP_STATUS_GONE)
    return hoist_reply_fail (reply, HOIST_ERROR_PARTS_GONE,
                             _("The server no longer has this upload. Retry to send it anew."),
                                error);
  if (reply->status == SOUP_STATUS_CONFLICT)
    return hoist_reply_fail (reply, HOIST_ERROR_INTERRUPTED,
                             _("The server is at another place in this file. Try again."), error);
  return check_reply (reply, error);
}

/* How much of an upload the server holds, and of what @length. */
static gboolean
fetch_offset (HoistTus *self,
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

static gboolean
find_place (HoistTus *self,
            const HoistTarget *target,
            const char *url,
            goffset *offset,
            GCancellable *cancellable,
            GError **error)
{
  goffset length = target->stamp.size;

  if (!fetch_offset (self, url, offset, &length, cancellable, error))
    return FALSE;
  if (length == target->stamp.size)
    return TRUE;

  g_set_error_literal (error, HOIST_ERROR, HOIST_ERROR_PARTS_GONE,
                       _("The server holds another file at this upload’s address. Retry to send "
                         "it anew."));
  return FALSE;
}

static gboolean
terminate (HoistTus *self, const char *url, GCancellable *cancellable, GError **error)
{
  HoistRequest request = { .method = "DELETE", .url = url, .flags = HOIST_REQUEST_REPEATABLE };
  g_autoptr (HoistReply) reply = NULL;

  if (!self->can_terminate)
    return TRUE;

  reply = send_request (self, request, cancellable, error);
  return reply != NULL && (reply->status == SOUP_STATUS_NOT_FOUND ||
                           reply->status == SOUP_STATUS_GONE || check_reply (reply, error));
}

/* Sends @body at @offset, and moves that on by what the server took. */
static gboolean
append (HoistTus *self,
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
          (has_code (failure, HOIST_ERROR_FAILED) || has_code (failure, HOIST_ERROR_FORBIDDEN)))
        terminate (self, url, cancellable, NULL);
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
resolve_location (HoistTus *self, const HoistReply *reply)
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
send_creation (HoistTus *self, HoistRequest request, GCancellable *cancellable, GError **error)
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

/* Returns the new upload's URL. @body may be NULL. */
static char *
create (HoistTus *self,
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
        _("The server takes files of up to %s. Ask whoever runs it to raise the limit."), limit);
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

static void
fill_receipt (HoistReceipt *receipt, const char *url, gboolean is_checked)
{
  receipt->verified = is_checked ? HOIST_VERIFIED_HASH : HOIST_VERIFIED_SIZE;
  receipt->id = g_strdup (url);
  receipt->version = g_strdup (url);
}

/* Goes on with the upload at @url, or makes one and sets @url. */
static gboolean
put_at (HoistTus *self,
        const HoistTarget *target,
        HoistBody *body,
        char **url,
        HoistReceipt *receipt,
        GCancellable *cancellable,
        GError **error)
{
  gboolean is_checked = self->checksum != NULL && target->stamp.size > 0;
  goffset offset = 0;

  if (*url != NULL)
    {
      if (!find_place (self, target, *url, &offset, cancellable, error))
        return FALSE;
      is_checked = is_checked && offset == 0;
    }
  else
    {
      gboolean with_content = self->creates_with_content && target->stamp.size > 0;

      *url = create (self, target, with_content ? body : NULL, &offset, cancellable, error);
      if (*url == NULL)
        return FALSE;
    }

  while (offset < target->stamp.size)
    {
      g_autoptr (HoistBody) rest = hoist_body_new_tail (body, offset);

      is_checked = is_checked && offset == 0;
      if (!append (self, target, *url, rest, &offset, cancellable, error))
        return FALSE;
    }

  fill_receipt (receipt, *url, is_checked);
  return TRUE;
}

static gboolean
hoist_tus_put (HoistDestination *destination,
               const HoistTarget *target,
               HoistBody *body,
               HoistReceipt *receipt,
               GCancellable *cancellable,
               GError **error)
{
  HoistTus *self = HOIST_TUS (destination);
  g_autofree char *file =
    g_strdup_printf ("%" G_GOFFSET_FORMAT " %" G_GINT64_FORMAT " %s/%s", target->stamp.size,
                     target->stamp.mtime_ns, target->folder.path, target->name);
  g_autofree char *stored_file = NULL;
  g_autofree char *url = NULL;
  GError *failure = NULL;

  g_mutex_lock (&self->mutex);
  g_hash_table_steal_extended (self->unfinished, file, (gpointer *) &stored_file,
                               (gpointer *) &url);
  g_mutex_unlock (&self->mutex);

  if (put_at (self, target, body, &url, receipt, cancellable, &failure))
    return TRUE;

  if (has_code (failure, HOIST_ERROR_INTERRUPTED) || has_code (failure, HOIST_ERROR_SERVER))
    self->creates_with_content = FALSE;

  if (has_code (failure, HOIST_ERROR_PARTS_GONE))
    failure->code = HOIST_ERROR_SERVER;
  else if (url != NULL)
    {
      g_mutex_lock (&self->mutex);
      g_hash_table_insert (self->unfinished, g_steal_pointer (&file), g_steal_pointer (&url));
      g_mutex_unlock (&self->mutex);
    }
  g_propagate_error (error, failure);
  return FALSE;
}

static HoistRemote *
hoist_tus_stat (HoistDestination *destination,
                const HoistTarget *target,
                GCancellable *cancellable,
                GError **error)
{
  g_autoptr (GError) failure = NULL;
  goffset length = target->stamp.size;
  goffset offset;

  if (target->known_id != NULL &&
      fetch_offset (HOIST_TUS (destination), target->known_id, &offset, &length, cancellable,
                    &failure) &&
      offset == length)
    {
      HoistRemote *remote = hoist_remote_new (target->name);

      remote->size = length;
      remote->id = g_strdup (target->known_id);
      remote->version = g_strdup (target->known_id);
      return remote;
    }

  if (failure != NULL && !has_code (failure, HOIST_ERROR_PARTS_GONE))
    g_propagate_error (error, g_steal_pointer (&failure));
  else
    g_set_error_literal (error, HOIST_ERROR, HOIST_ERROR_NOT_FOUND,
                         _("The server has no finished upload of this file."));
  return NULL;
}

static char *
hoist_tus_get_url (HoistDestination *destination, const HoistTarget *target)
{
  return g_strdup (target->known_id);
}

static gboolean
hoist_tus_begin_parts (HoistDestination *destination,
                       const HoistTarget *target,
                       HoistParts *parts,
                       GCancellable *cancellable,
                       GError **error)
{
  goffset offset;
  char *url = create (HOIST_TUS (destination), target, NULL, &offset, cancellable, error);

  if (url == NULL)
    return FALSE;

  g_free (parts->token);
  parts->token = url;
  return TRUE;
}

static gboolean
hoist_tus_resume_parts (HoistDestination *destination,
                        const HoistTarget *target,
                        HoistParts *parts,
                        GCancellable *cancellable,
                        GError **error)
{
  goffset offset;

  if (!find_place (HOIST_TUS (destination), target, parts->token, &offset, cancellable, error))
    return FALSE;

  for (HoistPart *part = parts->list; part < parts->list + parts->count; part++)
    {
      part->stored = CLAMP (offset - part->offset, 0, part->length);
      if (part->stored < part->length)
        g_clear_pointer (&part->tag, g_free);
    }
  return TRUE;
}

static gboolean
hoist_tus_put_part (HoistDestination *destination,
                    const HoistTarget *target,
                    const char *token,
                    HoistPart *part,
                    HoistBody *body,
                    GCancellable *cancellable,
                    GError **error)
{
  HoistTus *self = HOIST_TUS (destination);
  goffset offset = part->offset + part->stored;
  gboolean is_whole = part->stored == 0;

  if (!append (self, target, token, body, &offset, cancellable, error))
    return FALSE;

  part->stored = offset - part->offset;
  g_clear_pointer (&part->tag, g_free);
  if (self->checksum != NULL && is_whole && part->stored == part->length)
    part->tag = g_strdup (CHECKED_TAG);
  return TRUE;
}

/* The last byte finishes an upload, and the server's offset has confirmed it. */
static gboolean
hoist_tus_finish_parts (HoistDestination *destination,
                        const HoistTarget *target,
                        const HoistParts *parts,
                        HoistReceipt *receipt,
                        GCancellable *cancellable,
                        GError **error)
{
  gboolean is_checked = TRUE;

  for (guint i = 0; i < parts->count; i++)
    is_checked = is_checked && g_strcmp0 (parts->list[i].tag, CHECKED_TAG) == 0;

  fill_receipt (receipt, parts->token, is_checked);
  return TRUE;
}

static gboolean
hoist_tus_abort_parts (HoistDestination *destination,
                       const HoistTarget *target,
                       const char *token,
                       GCancellable *cancellable,
                       GError **error)
{
  HoistTus *self = HOIST_TUS (destination);
  g_autoptr (GError) failure = NULL;
  goffset length = G_MAXINT64;
  goffset offset;

  /* Any other token is the caller's proposal, from a creation that got no reply. */
  if (!self->can_terminate || g_uri_peek_scheme (token) == NULL)
    return TRUE;

  if (fetch_offset (self, token, &offset, &length, cancellable, &failure))
    return offset == length || terminate (self, token, cancellable, error);
  if (has_code (failure, HOIST_ERROR_PARTS_GONE))
    return TRUE;

  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

static gboolean
offers (const HoistReply *reply, const char *header, const char *word)
{
  return soup_message_headers_header_contains (reply->headers, header, word);
}

static gboolean
read_offer (HoistTus *self, const HoistReply *reply, GError **error)
{
  static const Algorithm algorithms[] = {
    { "md5", G_CHECKSUM_MD5 },
    { "sha1", G_CHECKSUM_SHA1 },
    { "sha256", G_CHECKSUM_SHA256 },
  };

  /* Gateways answer OPTIONS themselves, or refuse it. Creation alone is then enough. */
  if (soup_message_headers_get_list (reply->headers, "Tus-Version") == NULL)
    {
      if (hoist_reply_is_web_page (reply) || reply->status == SOUP_STATUS_NOT_FOUND)
        return hoist_reply_fail (reply, HOIST_ERROR_SETUP,
                                 _("There is no tus server at this address. Check it."), error);
      return reply->status == SOUP_STATUS_METHOD_NOT_ALLOWED || check_reply (reply, error);
    }

  if (!offers (reply, "Tus-Version", "1.0.0") || !offers (reply, "Tus-Extension", "creation"))
    return hoist_reply_fail (
      reply, HOIST_ERROR_SETUP,
      _("This server does not let tus 1.0 clients create uploads. Check the "
                               "address."),
         error);

  self->max_size = get_number (reply, "Tus-Max-Size");
  self->can_terminate = offers (reply, "Tus-Extension", "termination");
  self->creates_with_content = offers (reply, "Tus-Extension", "creation-with-upload");
  for (gsize i = 0; i < G_N_ELEMENTS (algorithms) && self->checksum == NULL; i++)
    if (offers (reply, "Tus-Extension", "checksum") &&
        offers (reply, "Tus-Checksum-Algorithm", algorithms[i].name))
      self->checksum = &algorithms[i];
  return TRUE;
}

static gboolean
hoist_tus_connect (HoistDestination *destination,
                   const HoistConfig *config,
                   HoistFeatures *features,
                   GCancellable *cancellable,
                   GError **error)
{
  HoistTus *self = HOIST_TUS (destination);
  HoistTransportOptions options = { .origin = config->url };
  HoistRequest request = { "OPTIONS", config->url, .flags = HOIST_REQUEST_REPEATABLE };
  g_autoptr (HoistReply) reply = NULL;

  if (config->user != NULL && *config->user != '\0')
    {
      options.user = config->user;
      options.password = config->secret;
    }
  else if (config->secret != NULL && *config->secret != '\0')
    self->authorization =
      g_strstrip (g_strdelimit (g_strconcat ("Bearer ", config->secret, NULL), "\r\n", ' '));

  if (!hoist_destination_open_transport (destination, config, options, error))
    return FALSE;

  self->endpoint = g_uri_parse (config->url, SOUP_HTTP_URI_FLAGS, NULL);
  reply = send_request (self, request, cancellable, error);
  if (reply == NULL || !read_offer (self, reply, error))
    return FALSE;

  *features = (HoistFeatures){
    .can_stat = TRUE,
    .put_is_atomic = TRUE,
    .max_parts = MAX_PARTS,
    .max_parallel_parts = 1,
    .max_put_size = self->creates_with_content ? HOIST_SMALL_FILE_SIZE : 0,
    .part_size = PART_SIZE,
    .min_part_size = MIN_PART_SIZE,
  };
  return TRUE;
}

static void
hoist_tus_finalize (GObject *object)
{
  HoistTus *self = HOIST_TUS (object);

  g_clear_pointer (&self->endpoint, g_uri_unref);
  g_free (self->authorization);
  g_hash_table_unref (self->unfinished);
  g_mutex_clear (&self->mutex);

  G_OBJECT_CLASS (hoist_tus_parent_class)->finalize (object);
}

static void
hoist_tus_class_init (HoistTusClass *klass)
{
  HoistDestinationClass *destination = HOIST_DESTINATION_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hoist_tus_finalize;
  destination->connect = hoist_tus_connect;
  destination->get_url = hoist_tus_get_url;
  destination->stat = hoist_tus_stat;
  destination->put = hoist_tus_put;
  destination->begin_parts = hoist_tus_begin_parts;
  destination->resume_parts = hoist_tus_resume_parts;
  destination->put_part = hoist_tus_put_part;
  destination->finish_parts = hoist_tus_finish_parts;
  destination->abort_parts = hoist_tus_abort_parts;
}

static void
hoist_tus_init (HoistTus *self)
{
  g_mutex_init (&self->mutex);
  self->unfinished = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
}
