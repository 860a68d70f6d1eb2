/* Nextcloud's chunked upload, version 2. */
#include "config.h"

#include "destinations/hoist-failure.h"
#include "destinations/hoist-nextcloud.h"
#include "destinations/hoist-text.h"

#define MAX_ASSEMBLY_US (30 * G_TIME_SPAN_MINUTE)
/* A lock with no timeout before it may be an earlier try's, or just as well an editor's. */
#define MAX_LOCKED_US G_TIME_SPAN_MINUTE
#define FIRST_NAP_US (200 * G_TIME_SPAN_MILLISECOND)
#define LONGEST_NAP_US (10 * G_TIME_SPAN_SECOND)
/* The tag of a chunk whose digest the server has confirmed. */
#define CONFIRMED "md5"

static char *
get_upload_url (HoistDestination *destination, const char *token, const char *name)
{
  g_autofree char *escaped = g_uri_escape_string (name, NULL, FALSE);

  return g_strconcat (HOIST_NEXTCLOUD (destination)->uploads, token, "/", escaped, NULL);
}

static void
add_upload_headers (HoistWebdav *self, SoupMessageHeaders *headers, const HoistTarget *target)
{
  g_autofree char *url = hoist_webdav_get_url (HOIST_DESTINATION (self), target);

  soup_message_headers_append (headers, "Destination", url);
  hoist_headers_set_number (headers, "OC-Total-Length", target->stamp.size);
}

static HoistReply *
send_to_upload (HoistWebdav *self,
                const char *method,
                const char *url,
                const HoistTarget *target,
                HoistBody *body,
                GCancellable *cancellable,
                GError **error)
{
  g_autoptr (SoupMessageHeaders) headers = hoist_headers_new ("X-Hash", "md5");
  HoistRequest request = { method, url, headers, body, .flags = HOIST_REQUEST_REPEATABLE };

  add_upload_headers (self, headers, target);
  return hoist_webdav_send (self, request, cancellable, error);
}

static gboolean
nextcloud_begin_parts (HoistDestination *destination,
                       const HoistTarget *target,
                       HoistParts *parts,
                       GCancellable *cancellable,
                       GError **error)
{
  g_autofree char *url = get_upload_url (destination, parts->token, "");
  g_autoptr (HoistReply) reply =
    send_to_upload (HOIST_WEBDAV (destination), "MKCOL", url, target, NULL, cancellable, error);

  /* Nobody else has this name, so if it is taken, a repeat of this request took it. */
  return reply != NULL && (reply->status == SOUP_STATUS_METHOD_NOT_ALLOWED ||
                           hoist_webdav_check_reply (reply, error));
}

static HoistPart *
find_part (HoistParts *parts, const HoistRemote *chunk)
{
  gint64 number = hoist_text_to_count (chunk->name);

  if (number >= 1 && number <= parts->count && parts->list[number - 1].length == chunk->size)
    return &parts->list[number - 1];
  return NULL;
}

static gboolean
nextcloud_resume_parts (HoistDestination *destination,
                        const HoistTarget *target,
                        HoistParts *parts,
                        GCancellable *cancellable,
                        GError **error)
{
  HoistWebdav *self = HOIST_WEBDAV (destination);
  g_autofree char *url = get_upload_url (destination, parts->token, "");
  g_autoptr (GPtrArray) chunks = hoist_webdav_list (self, url, cancellable, error);

  if (chunks == NULL)
    return hoist_error_forgive (error, HOIST_ERROR_NOT_FOUND) && hoist_fail_parts_gone (error);

  for (guint i = 0; i < parts->count; i++)
    parts->list[i].stored = 0;

  /* The server joins every chunk that it has, so strays must go. Dotted names are its own. */
  for (guint i = 0; i < chunks->len; i++)
    {
      const HoistRemote *chunk = chunks->pdata[i];
      g_autofree char *chunk_url = get_upload_url (destination, parts->token, chunk->name);
      HoistPart *part = find_part (parts, chunk);

      if (part != NULL)
        part->stored = part->length;
      else if (g_ascii_isalnum (*chunk->name) &&
               !hoist_webdav_delete (self, chunk_url, cancellable, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
nextcloud_put_part (HoistDestination *destination,
                    const HoistTarget *target,
                    const char *token,
                    HoistPart *part,
                    HoistBody *body,
                    GCancellable *cancellable,
                    GError **error)
{
  HoistWebdav *self = HOIST_WEBDAV (destination);
  g_autofree char *name = g_strdup_printf ("%05u", part->number);
  g_autofree char *url = get_upload_url (destination, token, name);
  g_autoptr (HoistReply) reply =
    send_to_upload (self, "PUT", url, target, body, cancellable, error);
  HoistVerified verified = HOIST_VERIFIED_NOTHING;

  if (reply == NULL)
    return FALSE;
  if (reply->status == SOUP_STATUS_NOT_FOUND || reply->status == SOUP_STATUS_CONFLICT ||
      reply->status == SOUP_STATUS_PRECONDITION_FAILED)
    return hoist_fail_parts_gone (error);
  if (!hoist_webdav_check_reply (reply, error))
    return FALSE;

  if (!hoist_nextcloud_compare_digest (reply, body, &verified, cancellable, error))
    {
      /* Or resuming would count it as sent. */
      hoist_webdav_delete (self, url, cancellable, NULL);
      return FALSE;
    }

  part->stored = part->length;
  hoist_config_set (&part->tag, verified == HOIST_VERIFIED_HASH ? CONFIRMED : NULL);
  return TRUE;
}

/* Joining can outlast a proxy's patience and go on regardless, with the file locked meanwhile. */
static HoistReply *
assemble (HoistWebdav *self,
          const char *url,
          const HoistTarget *target,
          gboolean *was_repeated,
          GCancellable *cancellable,
          GError **error)
{
  g_autoptr (SoupMessageHeaders) headers = hoist_webdav_new_headers (target);
  gint64 until = g_get_monotonic_time () + MAX_LOCKED_US;

  add_upload_headers (self, headers, target);
  for (gint64 nap = FIRST_NAP_US;; nap = MIN (2 * nap, LONGEST_NAP_US))
    {
      g_autoptr (HoistReply) reply =
        hoist_webdav_move (self, url, target, headers, cancellable, error);
      guint status = reply != NULL ? reply->status : SOUP_STATUS_NONE;

      if (status == SOUP_STATUS_GATEWAY_TIMEOUT && !*was_repeated)
        until = g_get_monotonic_time () + MAX_ASSEMBLY_US;
      else if (status != SOUP_STATUS_LOCKED || g_get_monotonic_time () > until)
        return g_steal_pointer (&reply);

      *was_repeated = TRUE;
      if (!hoist_nextcloud_nap (nap, cancellable, error))
        return NULL;
    }
}

static gboolean
has_arrived (HoistWebdav *self,
             const HoistTarget *target,
             HoistReceipt *receipt,
             GCancellable *cancellable)
{
  g_autofree char *url = hoist_webdav_get_url (HOIST_DESTINATION (self), target);
  g_autoptr (HoistRemote) remote = hoist_webdav_stat (self, url, NULL, cancellable, NULL);

  if (remote == NULL || remote->is_folder || remote->size != target->stamp.size ||
      remote->mtime != target->stamp.mtime_ns / 1000000000)
    return FALSE;

  receipt->verified = HOIST_VERIFIED_SIZE;
  receipt->version = g_steal_pointer (&remote->version);
  return TRUE;
}

static gboolean
nextcloud_finish_parts (HoistDestination *destination,
                        const HoistTarget *target,
                        const HoistParts *parts,
                        HoistReceipt *receipt,
                        GCancellable *cancellable,
                        GError **error)
{
  HoistWebdav *self = HOIST_WEBDAV (destination);
  g_autofree char *url = get_upload_url (destination, parts->token, ".file");
  gboolean was_repeated = FALSE;
  g_autoptr (HoistReply) reply = assemble (self, url, target, &was_repeated, cancellable, error);

  if (reply == NULL)
    return FALSE;

  if (was_repeated &&
      (reply->status == SOUP_STATUS_NOT_FOUND ||
       reply->status == SOUP_STATUS_PRECONDITION_FAILED) &&
      has_arrived (self, target, receipt, cancellable))
    return TRUE;

  if (reply->status == SOUP_STATUS_NOT_FOUND)
    return hoist_fail_parts_gone (error);
  /* Unless it is about the name, 400 means that the chunks do not add up to the total. */
  if (reply->status == SOUP_STATUS_BAD_REQUEST && !hoist_webdav_check_reply (reply, error))
    return hoist_error_forgive (error, HOIST_ERROR_FAILED) && hoist_fail_parts_gone (error);
  if (!hoist_webdav_check_written (self, reply, target, cancellable, error))
    return FALSE;

  receipt->verified =
    hoist_parts_all_have (parts, CONFIRMED) ? HOIST_VERIFIED_HASH : HOIST_VERIFIED_NOTHING;
  receipt->version = hoist_nextcloud_get_version (reply);
  return TRUE;
}

static gboolean
nextcloud_abort_parts (HoistDestination *destination,
                       const HoistTarget *target,
                       const char *token,
                       GCancellable *cancellable,
                       GError **error)
{
  g_autofree char *url = get_upload_url (destination, token, "");

  return hoist_webdav_delete (HOIST_WEBDAV (destination), url, cancellable, error);
}

void
hoist_nextcloud_init_chunks (HoistDestinationClass *klass)
{
  klass->begin_parts = nextcloud_begin_parts;
  klass->resume_parts = nextcloud_resume_parts;
  klass->put_part = nextcloud_put_part;
  klass->finish_parts = nextcloud_finish_parts;
  klass->abort_parts = nextcloud_abort_parts;
}
