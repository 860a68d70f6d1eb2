#include "config.h"

#include "destinations/hoist-failure.h"
#include "destinations/hoist-s3-private.h"
#include "destinations/hoist-text.h"

#define NS_PER_SECOND 1000000000
#define MD5_OF_NOTHING "1B2M2Y8AsgTpgAmY7PhCfg=="

SoupMessageHeaders *
hoist_s3_describe (const HoistTarget *target)
{
  SoupMessageHeaders *headers = hoist_headers_new (NULL, NULL);
  g_autofree char *type = g_content_type_guess (target->name, NULL, 0, NULL);
  gint64 ns = target->stamp.mtime_ns;
  g_autofree char *mtime =
    g_strdup_printf ("%s%" G_GINT64_FORMAT ".%09d", ns < 0 ? "-" : "", ABS (ns / NS_PER_SECOND),
                     (int) ABS (ns % NS_PER_SECOND));

  soup_message_headers_append (headers, "Content-Type", type);
  soup_message_headers_append (headers, "x-amz-meta-mtime", mtime);
  return headers;
}

char *
hoist_s3_add_md5 (SoupMessageHeaders *headers,
                  HoistBody *body,
                  GCancellable *cancellable,
                  GError **error)
{
  char *md5 = hoist_body_hash (body, G_CHECKSUM_MD5, cancellable, error);
  g_autofree char *base64 = md5 != NULL ? hoist_hex_to_base64 (md5) : NULL;

  if (md5 != NULL)
    soup_message_headers_append (headers, "Content-MD5", base64);
  return md5;
}

gboolean
hoist_s3_read_receipt (const HoistReply *reply,
                       const char *md5,
                       HoistReceipt *receipt,
                       GError **error)
{
  receipt->version = hoist_etag_to_version (soup_message_headers_get_one (reply->headers, "ETag"));
  if (!hoist_s3_etag_is_md5 (receipt->version))
    return TRUE;

  /* A server that encrypts has checked Content-MD5, but its ETag may only look like an MD5. */
  if (g_ascii_strcasecmp (receipt->version, md5) == 0 ||
      soup_message_headers_get_one (reply->headers, "x-amz-server-side-encryption") != NULL)
    {
      receipt->verified = HOIST_VERIFIED_HASH;
      return TRUE;
    }

  return hoist_fail_mismatch (reply, error);
}

/* With "If-None-Match: *", unless that is known to be of no use. If the server refuses the header
 * itself, @request goes again without it, as far as that is safe for @target (may be NULL). */
static HoistReply *
send_conditional (HoistS3 *self,
                  const HoistTarget *target,
                  HoistRequest request,
                  GCancellable *cancellable,
                  GError **error)
{
  HoistReply *reply = NULL;
  guint status = 0;

  if (g_atomic_int_get (&self->condition) != HOIST_S3_CONDITION_USELESS)
    soup_message_headers_replace (request.headers, "If-None-Match", "*");
  reply = hoist_s3_send (self, request, &status, cancellable, error);
  soup_message_headers_remove (request.headers, "If-None-Match");

  if (status == SOUP_STATUS_PRECONDITION_FAILED)
    g_atomic_int_set (&self->condition, HOIST_S3_CONDITION_HONOURED);
  if (status != SOUP_STATUS_NOT_IMPLEMENTED)
    return reply;

  g_atomic_int_set (&self->condition, HOIST_S3_CONDITION_USELESS);
  g_clear_error (error);
  return target == NULL || hoist_s3_check_guard (self, target, cancellable, error)
           ? hoist_s3_send (self, request, NULL, cancellable, error)
           : NULL;
}

/* Stores the marker of @folder, and learns from it what the condition is worth. */
static gboolean
put_marker (HoistS3 *self, const HoistTarget *folder, GCancellable *cancellable, GError **error)
{
  g_autofree char *bare_url = hoist_s3_build_url (folder, NULL);
  g_autofree char *url = g_strconcat (bare_url, "/", NULL);
  g_autoptr (HoistBody) body = hoist_body_new_text ("");
  g_autoptr (SoupMessageHeaders) headers = hoist_headers_new ("Content-MD5", MD5_OF_NOTHING);
  g_autoptr (HoistReply) reply = send_conditional (
    self, NULL, (HoistRequest){ "PUT", url, headers, .body = body }, cancellable, error);

  return reply != NULL || hoist_error_forgive (error, HOIST_ERROR_EXISTS);
}

/* Storing a folder's marker twice shows whether a taken name is refused, and can harm nothing. */
static gboolean
test_condition (HoistS3 *self, HoistFolder folder, GCancellable *cancellable, GError **error)
{
  for (int i = 0; i < 2 && g_atomic_int_get (&self->condition) == HOIST_S3_CONDITION_UNTESTED; i++)
    if (!put_marker (self, &(HoistTarget){ .folder = folder }, cancellable, error))
      return FALSE;

  g_atomic_int_compare_and_exchange (&self->condition, HOIST_S3_CONDITION_UNTESTED,
                                     HOIST_S3_CONDITION_USELESS);
  return TRUE;
}

gboolean
hoist_s3_check_guard (HoistS3 *self,
                      const HoistTarget *target,
                      GCancellable *cancellable,
                      GError **error)
{
  if (!self->needs_condition || target->replace)
    return TRUE;
  if (*target->folder.path != '\0' && !test_condition (self, target->folder, cancellable, error))
    return FALSE;
  if (g_atomic_int_get (&self->condition) == HOIST_S3_CONDITION_HONOURED)
    return TRUE;

  return HOIST_FAIL (error, HOIST_ERROR_MAY_REPLACE,
                     _ ("This access key may not list the bucket, so uploading could replace "
                        "files without notice. Use a key that may list it."));
}

HoistReply *
hoist_s3_send_guarded (HoistS3 *self,
                       const HoistTarget *target,
                       HoistRequest request,
                       GCancellable *cancellable,
                       GError **error)
{
  if (target->replace)
    return hoist_s3_send (self, request, NULL, cancellable, error);
  return hoist_s3_check_guard (self, target, cancellable, error)
           ? send_conditional (self, target, request, cancellable, error)
           : NULL;
}

static gboolean
hoist_s3_put (HoistDestination *destination,
              const HoistTarget *target,
              HoistBody *body,
              HoistReceipt *receipt,
              GCancellable *cancellable,
              GError **error)
{
  g_autofree char *url = hoist_s3_build_url (target, NULL);
  g_autoptr (SoupMessageHeaders) headers = hoist_s3_describe (target);
  HoistRequest request = { "PUT", url, headers, .body = body };
  g_autofree char *md5 = hoist_s3_add_md5 (headers, body, cancellable, error);
  g_autoptr (HoistReply) reply = NULL;

  if (md5 != NULL)
    reply = hoist_s3_send_guarded (HOIST_S3 (destination), target, request, cancellable, error);
  return reply != NULL && hoist_s3_read_receipt (reply, md5, receipt, error);
}

static gboolean
hoist_s3_make_folder (HoistDestination *destination,
                      const HoistTarget *target,
                      char **id,
                      GCancellable *cancellable,
                      GError **error)
{
  /* The root is the bucket, which connect() has found. */
  return target->name == NULL || put_marker (HOIST_S3 (destination), target, cancellable, error);
}

void
hoist_s3_init_put (HoistDestinationClass *klass)
{
  klass->put = hoist_s3_put;
  klass->make_folder = hoist_s3_make_folder;
}
