/* Every file goes as parts, even a small one. Only the reply to a creation names an upload, so
 * content is sent once that name is in the journal: a lost reply can then leave an empty upload
 * behind, but no second copy. */
#include "config.h"

#include "destinations/hoist-tus.h"

#include "destinations/hoist-failure.h"
#include "destinations/hoist-text.h"

#define PART_SIZE ((goffset) 64 * 1024 * 1024)
#define MIN_PART_SIZE ((goffset) 256 * 1024)
#define MAX_PARTS 100000
#define CANCEL_GRACE_US (3 * G_TIME_SPAN_SECOND)
#define STATUS_CHECKSUM_MISMATCH 460
#define CHECKED_TAG "checked"

typedef struct
{
  const char *name;
  GChecksumType type;
} Checksum;

struct _HoistTus
{
  HoistDestination parent_instance;

  GUri *endpoint;
  char *authorization;      /* may be NULL */
  const Checksum *checksum; /* may be NULL */
  gint64 max_size;          /* not above 0 if there is none */
  gboolean can_terminate;
  gboolean can_defer_length;
};

G_DEFINE_FINAL_TYPE (HoistTus, hoist_tus, HOIST_TYPE_DESTINATION)

/* How much of an upload the server holds. */
typedef struct
{
  goffset offset;
  goffset length; /* -1 if not told */
  gboolean awaits_length;
} Progress;

static gint64
get_number (const HoistReply *reply, const char *header)
{
  return hoist_text_to_count (soup_message_headers_get_one (reply->headers, header));
}

static gboolean
fail_protocol (const HoistReply *reply, GError **error)
{
  return hoist_reply_fail (reply, HOIST_ERROR_FAILED,
                           _ ("The server’s answer does not follow the tus protocol. Check the "
                              "destination’s address."),
                           error);
}

/* A request without headers changes nothing that a repeat would not. */
static HoistReply *
send_request (HoistTus *self, HoistRequest request, GCancellable *cancellable, GError **error)
{
  g_autoptr (SoupMessageHeaders) spare = NULL;
  g_autoptr (GUri) uri = g_uri_parse (request.url, SOUP_HTTP_URI_FLAGS, NULL);

  if (request.headers == NULL)
    {
      request.headers = spare = hoist_headers_new (NULL, NULL);
      request.flags |= HOIST_REQUEST_REPEATABLE;
    }
  soup_message_headers_replace (request.headers, "Tus-Resumable", "1.0.0");
  if (self->authorization != NULL && uri != NULL && hoist_uri_same_origin (uri, self->endpoint))
    {
      soup_message_headers_replace (request.headers, "Authorization", self->authorization);
      request.flags |= HOIST_REQUEST_SECRET;
    }
  return hoist_destination_send (self, &request, cancellable, error);
}

static gboolean
check_reply (const HoistReply *reply, GError **error)
{
  if (reply->status == SOUP_STATUS_PRECONDITION_FAILED)
    return hoist_reply_fail (reply, HOIST_ERROR_SETUP,
                             _ ("The server does not speak tus 1.0. Check the address."), error);
  return hoist_reply_check (reply, error);
}

/* For a request to an upload's own URL. */
static gboolean
check_upload_reply (const HoistReply *reply, GError **error)
{
  g_autofree char *said = hoist_reply_get_text (reply);

  if (reply->status == SOUP_STATUS_NOT_FOUND || reply->status == SOUP_STATUS_GONE)
    return hoist_fail_parts_gone (error);
  /* tusd answers a request that was cut short, or displaced by another, with 400. */
  if (reply->status == STATUS_CHECKSUM_MISMATCH || g_str_has_prefix (said, "ERR_UNEXPECTED_EOF"))
    return hoist_fail_damaged (reply, error);
  if (reply->status == SOUP_STATUS_CONFLICT || g_str_has_prefix (said, "ERR_UPLOAD_INTERRUPTED"))
    return hoist_reply_fail (reply, HOIST_ERROR_INTERRUPTED,
                             _ ("The server is at another place in this file. Try again."), error);
  return check_reply (reply, error);
}

static gboolean
fetch_progress (
  HoistTus *self, const char *url, Progress *progress, GCancellable *cancellable, GError **error)
{
  g_autoptr (HoistReply) reply =
    send_request (self, (HoistRequest){ .method = "HEAD", .url = url }, cancellable, error);

  if (reply == NULL)
    return FALSE;
  if (reply->status == SOUP_STATUS_FORBIDDEN) /* here, the protocol's third word for "gone" */
    reply->status = SOUP_STATUS_GONE;
  if (!check_upload_reply (reply, error))
    return FALSE;

  progress->offset = get_number (reply, "Upload-Offset");
  progress->length = get_number (reply, "Upload-Length");
  progress->awaits_length = get_number (reply, "Upload-Defer-Length") == 1;
  return progress->offset >= 0 || fail_protocol (reply, error);
}

static gboolean
terminate (HoistTus *self, const char *url, GCancellable *cancellable, GError **error)
{
  g_autoptr (HoistReply) reply =
    send_request (self, (HoistRequest){ .method = "DELETE", .url = url }, cancellable, error);

  return (reply != NULL && check_upload_reply (reply, error)) ||
         hoist_error_forgive (error, HOIST_ERROR_PARTS_GONE);
}

/* Under the names that Uppy uses, which most servers' hooks expect. */
static char *
describe (const HoistTarget *target)
{
  GString *text = g_string_new (NULL);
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
  return g_string_free (text, FALSE);
}

/* Content never drops from https to http. Behind a proxy, servers often name the wrong scheme. */
static char *
resolve_location (HoistTus *self, const HoistReply *reply)
{
  const char *location = soup_message_headers_get_one (reply->headers, "Location");
  g_autoptr (GUri) base = g_uri_parse (reply->url, SOUP_HTTP_URI_FLAGS, NULL);
  g_autoptr (GUri) uri =
    location != NULL ? g_uri_parse_relative (base, location, SOUP_HTTP_URI_FLAGS, NULL) : NULL;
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

/* A cancel waits a little for the reply, so that the upload can be found and removed. */
static HoistReply *
create (HoistTus *self, const HoistTarget *target, GCancellable *cancellable, GError **error)
{
  g_autofree char *url = g_uri_to_string (self->endpoint);
  g_autofree char *metadata = describe (target);
  g_autoptr (SoupMessageHeaders) headers = hoist_headers_new ("Upload-Metadata", metadata);
  g_autoptr (GCancellable) patient = g_cancellable_new ();
  HoistReply *reply;
  gulong handler = 0;

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  /* With its length, an empty file would be finished by this very request. */
  if (target->stamp.size == 0 && self->can_defer_length)
    hoist_headers_set_number (headers, "Upload-Defer-Length", 1);
  else
    hoist_headers_set_number (headers, "Upload-Length", target->stamp.size);

  if (cancellable != NULL)
    handler = g_cancellable_connect (cancellable, G_CALLBACK (on_cancelled), patient, NULL);
  reply = send_request (self, (HoistRequest){ "POST", url, .headers = headers }, patient, error);
  g_cancellable_disconnect (cancellable, handler);
  return reply;
}

static gboolean
tus_begin_parts (HoistDestination *destination,
                 const HoistTarget *target,
                 HoistParts *parts,
                 GCancellable *cancellable,
                 GError **error)
{
  HoistTus *self = HOIST_TUS (destination);
  g_autoptr (HoistReply) reply = NULL;
  g_autofree char *url = NULL;

  if (self->max_size > 0 && target->stamp.size > self->max_size)
    {
      g_autofree char *limit = g_format_size (self->max_size);

      return HOIST_FAIL (
        error, HOIST_ERROR_TOO_LARGE,
        _ ("The server takes files of up to %s. Ask whoever runs it to raise the limit."), limit);
    }

  reply = create (self, target, cancellable, error);
  if (reply == NULL || !check_reply (reply, error))
    return FALSE;

  url = resolve_location (self, reply);
  if (url == NULL)
    return hoist_reply_is_web_page (reply) ? hoist_reply_fail_login_page (reply, error)
                                           : fail_protocol (reply, error);
  hoist_config_set (&parts->token, url);
  return TRUE;
}

static gboolean
tus_resume_parts (HoistDestination *destination,
                  const HoistTarget *target,
                  HoistParts *parts,
                  GCancellable *cancellable,
                  GError **error)
{
  goffset size = target->stamp.size;
  Progress held;

  if (!fetch_progress (HOIST_TUS (destination), parts->token, &held, cancellable, error))
    return FALSE;
  if (held.offset > size || (held.length >= 0 && held.length != size))
    return hoist_fail_parts_gone (error);

  for (HoistPart *part = parts->list; part < parts->list + parts->count; part++)
    {
      part->stored = CLAMP (held.offset - part->offset, 0, part->length);
      if (part->stored < part->length)
        g_clear_pointer (&part->tag, g_free);
    }
  return TRUE;
}

static gboolean
add_checksum (HoistTus *self,
              const HoistRequest *request,
              GCancellable *cancellable,
              GError **error)
{
  g_autofree char *hex = hoist_body_hash (request->body, self->checksum->type, cancellable, error);
  g_autofree char *digest = hex != NULL ? hoist_hex_to_base64 (hex) : NULL;
  g_autofree char *value = g_strjoin (" ", self->checksum->name, digest, NULL);

  soup_message_headers_replace (request->headers, "Upload-Checksum", value);
  return hex != NULL;
}

/* A server may store the last byte and then reject the file, or fail to finish it. Its offset would
 * pass for success, so that upload must never be resumed. A gateway's 500 is no such verdict. */
static void
drop_if_rejected (HoistTus *self,
                  const char *url,
                  goffset size,
                  const HoistReply *reply,
                  GCancellable *cancellable,
                  GError *failure)
{
  gboolean is_verdict = failure->code == HOIST_ERROR_FAILED ||
                        failure->code == HOIST_ERROR_FORBIDDEN ||
                        (reply->status == SOUP_STATUS_INTERNAL_SERVER_ERROR &&
                         soup_message_headers_get_one (reply->headers, "Tus-Resumable") != NULL);
  g_autoptr (GError) ignored = NULL;
  Progress held;

  if (!is_verdict || (fetch_progress (self, url, &held, cancellable, NULL) && held.offset < size))
    return;
  if (!self->can_terminate || !terminate (self, url, cancellable, &ignored))
    failure->code = HOIST_ERROR_MISMATCH;
}

static gboolean
tus_put_part (HoistDestination *destination,
              const HoistTarget *target,
              const char *token,
              HoistPart *part,
              HoistBody *body,
              GCancellable *cancellable,
              GError **error)
{
  HoistTus *self = HOIST_TUS (destination);
  g_autoptr (SoupMessageHeaders) headers =
    hoist_headers_new ("Content-Type", "application/offset+octet-stream");
  goffset start = part->offset + part->stored;
  goffset end = part->offset + part->length;
  gboolean is_last = end == target->stamp.size;
  HoistRequest request = { "PATCH", token, headers, body,
                           .flags = is_last ? HOIST_REQUEST_SLOW_REPLY : 0 };
  g_autoptr (HoistReply) reply = NULL;
  goffset reached;
  Progress held;

  if (end == 0)
    {
      if (!fetch_progress (self, token, &held, cancellable, error))
        return FALSE;
      if (!held.awaits_length)
        return TRUE;
      hoist_headers_set_number (headers, "Upload-Length", 0);
    }

  hoist_headers_set_number (headers, "Upload-Offset", start);
  if (self->checksum == NULL || add_checksum (self, &request, cancellable, error))
    reply = send_request (self, request, cancellable, error);
  if (reply == NULL)
    return FALSE;

  if (!check_upload_reply (reply, error))
    {
      if (is_last)
        drop_if_rejected (self, token, end, reply, cancellable, *error);
      return FALSE;
    }

  reached = get_number (reply, "Upload-Offset");
  if (reached > end || reached < start)
    return fail_protocol (reply, error);

  hoist_config_set (
    &part->tag, self->checksum != NULL && part->stored == 0 && reached == end ? CHECKED_TAG : NULL);
  part->stored = reached - part->offset;
  return TRUE;
}

/* The last byte finishes an upload, and the server's offset has confirmed it. */
static gboolean
tus_finish_parts (HoistDestination *destination,
                  const HoistTarget *target,
                  const HoistParts *parts,
                  HoistReceipt *receipt,
                  GCancellable *cancellable,
                  GError **error)
{
  receipt->verified =
    hoist_parts_all_have (parts, CHECKED_TAG) ? HOIST_VERIFIED_HASH : HOIST_VERIFIED_SIZE;
  receipt->id = g_strdup (parts->token);
  receipt->version = g_strdup (parts->token);
  return TRUE;
}

static gboolean
tus_abort_parts (HoistDestination *destination,
                 const HoistTarget *target,
                 const char *token,
                 GCancellable *cancellable,
                 GError **error)
{
  HoistTus *self = HOIST_TUS (destination);
  Progress held;

  /* Any other token is the caller's proposal, from a creation that got no reply. */
  if (!self->can_terminate || g_uri_peek_scheme (token) == NULL)
    return TRUE;
  if (!fetch_progress (self, token, &held, cancellable, error))
    return hoist_error_forgive (error, HOIST_ERROR_PARTS_GONE);
  return held.offset == held.length || terminate (self, token, cancellable, error);
}

static HoistRemote *
tus_stat (HoistDestination *destination,
          const HoistTarget *target,
          GCancellable *cancellable,
          GError **error)
{
  Progress held;

  if (target->known_id != NULL &&
      fetch_progress (HOIST_TUS (destination), target->known_id, &held, cancellable, error) &&
      held.offset >= held.length)
    {
      HoistRemote *remote = hoist_remote_new (target->name);

      remote->size = held.offset;
      remote->id = g_strdup (target->known_id);
      remote->version = g_strdup (target->known_id);
      return remote;
    }

  if (!hoist_error_forgive (error, HOIST_ERROR_PARTS_GONE))
    return NULL;
  return HOIST_FAIL_NULL (error, HOIST_ERROR_NOT_FOUND,
                          _ ("The server has no finished upload of this file."));
}

static char *
tus_get_url (HoistDestination *destination, const HoistTarget *target)
{
  return g_strdup (target->known_id);
}

static gboolean
offers (const HoistReply *reply, const char *header, const char *word)
{
  return soup_message_headers_header_contains (reply->headers, header, word);
}

static gboolean
read_offer (HoistTus *self, const HoistReply *reply, GError **error)
{
  static const Checksum algorithms[] = {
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
      _ ("This server does not let tus 1.0 clients create uploads. Check the address."), error);

  self->max_size = get_number (reply, "Tus-Max-Size");
  self->can_terminate = offers (reply, "Tus-Extension", "termination");
  self->can_defer_length = offers (reply, "Tus-Extension", "creation-defer-length");
  for (gsize i = 0; i < G_N_ELEMENTS (algorithms) && self->checksum == NULL; i++)
    if (offers (reply, "Tus-Extension", "checksum") &&
        offers (reply, "Tus-Checksum-Algorithm", algorithms[i].name))
      self->checksum = &algorithms[i];
  return TRUE;
}

static gboolean
tus_connect (HoistDestination *destination,
             const HoistConfig *config,
             HoistFeatures *features,
             GCancellable *cancellable,
             GError **error)
{
  HoistTus *self = HOIST_TUS (destination);
  HoistTransportOptions options = { .origin = config->url, .password = config->secret };
  g_autoptr (HoistReply) reply = NULL;

  if (config->user != NULL && *config->user != '\0')
    options.user = config->user;
  else if (config->secret != NULL && *config->secret != '\0')
    self->authorization = g_strdelimit (g_strconcat ("Bearer ", config->secret, NULL), "\r\n", ' ');

  *features = (HoistFeatures){
    .can_stat = TRUE,
    .ignores_proposal = TRUE,
    .max_parts = MAX_PARTS,
    .max_parallel_parts = 1,
    .max_put_size = -1,
    .part_size = PART_SIZE,
    .min_part_size = MIN_PART_SIZE,
  };

  self->endpoint = g_uri_parse (config->url, SOUP_HTTP_URI_FLAGS, NULL);
  if (hoist_destination_open_transport (destination, config, options, error))
    reply =
      send_request (self, (HoistRequest){ "OPTIONS", .url = config->url }, cancellable, error);
  return reply != NULL && read_offer (self, reply, error);
}

static void
hoist_tus_finalize (GObject *object)
{
  g_clear_pointer (&HOIST_TUS (object)->endpoint, g_uri_unref);
  g_free (HOIST_TUS (object)->authorization);

  G_OBJECT_CLASS (hoist_tus_parent_class)->finalize (object);
}

static void
hoist_tus_class_init (HoistTusClass *klass)
{
  HoistDestinationClass *destination = HOIST_DESTINATION_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hoist_tus_finalize;
  destination->connect = tus_connect;
  destination->get_url = tus_get_url;
  destination->stat = tus_stat;
  destination->begin_parts = tus_begin_parts;
  destination->resume_parts = tus_resume_parts;
  destination->put_part = tus_put_part;
  destination->finish_parts = tus_finish_parts;
  destination->abort_parts = tus_abort_parts;
}

static void
hoist_tus_init (HoistTus *self)
{
}
