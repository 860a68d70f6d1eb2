#include "config.h"

#include "destinations/hoist-failure.h"
#include "destinations/hoist-s3-private.h"
#include "destinations/hoist-text.h"

/* The token that the engine proposes, and which stays if the reply with the real one is lost. */
#define PROPOSED_TOKEN "^hoist-[0-9a-f]{32}$"

static HoistXmlRoot *
ask (HoistS3 *self,
     HoistRequest request,
     const char *root_name,
     GCancellable *cancellable,
     GError **error)
{
  g_autoptr (HoistReply) reply = hoist_s3_send (self, request, NULL, cancellable, error);

  return reply != NULL ? hoist_s3_parse (reply->body, root_name, error) : NULL;
}

static gboolean
report_unconfirmed (GError **error)
{
  return HOIST_FAIL (error, HOIST_ERROR_INTERRUPTED,
                     _ ("The server’s answer broke off. Try again."));
}

static gboolean
hoist_s3_begin_parts (HoistDestination *destination,
                      const HoistTarget *target,
                      HoistParts *parts,
                      GCancellable *cancellable,
                      GError **error)
{
  HoistS3 *self = HOIST_S3 (destination);
  g_autofree char *url = hoist_s3_build_url (target, "uploads", "", NULL);
  g_autoptr (SoupMessageHeaders) headers = hoist_s3_describe (target);
  g_autoptr (HoistBody) body = hoist_body_new_text ("");
  HoistRequest request = { "POST", url, headers, .body = body };
  g_autoptr (HoistXmlRoot) document = NULL;
  g_autofree char *token = NULL;

  if (hoist_s3_check_guard (self, target, cancellable, error))
    document = ask (self, request, "InitiateMultipartUploadResult", cancellable, error);
  if (document == NULL)
    return FALSE;

  token = hoist_xml_child_text (document, NULL, "UploadId");
  if (token == NULL || *token == '\0')
    return report_unconfirmed (error);

  hoist_config_set (&parts->token, token);
  return TRUE;
}

/* The page of parts after the one numbered @marker. */
static HoistXmlRoot *
list_parts (HoistS3 *self,
            const HoistTarget *target,
            const char *token,
            gint64 marker,
            GCancellable *cancellable,
            GError **error)
{
  g_autofree char *after = marker > 0 ? g_strdup_printf ("%" G_GINT64_FORMAT, marker) : NULL;
  g_autofree char *url =
    hoist_s3_build_url (target, "part-number-marker", after, "uploadId", token, NULL);
  HoistRequest request = { "GET", url, .flags = HOIST_REQUEST_LONG_REPLY };

  return ask (self, request, "ListPartsResult", cancellable, error);
}

/* A part whose reply was lost counts too: the server checked it against its Content-MD5. */
static void
take_stored_part (HoistParts *parts, const xmlNode *node)
{
  gint64 number = hoist_xml_child_number (node, NULL, "PartNumber");
  g_autofree char *etag = hoist_xml_child_text (node, NULL, "ETag");
  g_autofree char *tag = hoist_etag_to_version (etag);
  HoistPart *part = number >= 1 && number <= parts->count ? &parts->list[number - 1] : NULL;

  if (part == NULL || tag == NULL || hoist_xml_child_number (node, NULL, "Size") != part->length)
    return;

  if (part->tag == NULL)
    part->tag = g_strdup (tag);
  if (g_str_equal (part->tag, tag))
    part->stored = part->length;
}

static gboolean
hoist_s3_resume_parts (HoistDestination *destination,
                       const HoistTarget *target,
                       HoistParts *parts,
                       GCancellable *cancellable,
                       GError **error)
{
  gint64 marker = 0;
  gint64 previous = -1;

  while (marker > previous && marker < parts->count)
    {
      g_autoptr (HoistXmlRoot) page =
        list_parts (HOIST_S3 (destination), target, parts->token, marker, cancellable, error);

      /* If the key may not look, the journal stands; finishing checks its tags. */
      if (page == NULL)
        return hoist_error_forgive (error, HOIST_ERROR_FORBIDDEN);

      for (gint64 i = marker; i < parts->count; i++)
        parts->list[i].stored = 0;
      for (const xmlNode *node = hoist_xml_child (page, NULL, "Part"); node != NULL;
           node = hoist_xml_next (node))
        take_stored_part (parts, node);

      previous = marker;
      if (hoist_s3_is_truncated (page))
        marker = hoist_xml_child_number (page, NULL, "NextPartNumberMarker");
    }
  return TRUE;
}

static gboolean
hoist_s3_put_part (HoistDestination *destination,
                   const HoistTarget *target,
                   const char *token,
                   HoistPart *part,
                   HoistBody *body,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autofree char *number = g_strdup_printf ("%u", part->number);
  g_autofree char *url = hoist_s3_build_url (target, "partNumber", number, "uploadId", token, NULL);
  g_autoptr (SoupMessageHeaders) headers = hoist_headers_new (NULL, NULL);
  HoistRequest request = { "PUT", url, headers, body, .flags = HOIST_REQUEST_REPEATABLE };
  g_autofree char *md5 = hoist_s3_add_md5 (headers, body, cancellable, error);
  g_autoptr (HoistReply) reply = NULL;
  g_auto (HoistReceipt) receipt = { 0 };

  if (md5 != NULL)
    reply = hoist_s3_send (HOIST_S3 (destination), request, NULL, cancellable, error);
  if (reply == NULL)
    return FALSE;
  if (!hoist_s3_read_receipt (reply, md5, &receipt, error))
    {
      /* So that resuming does not take the server's part for the right one. */
      hoist_config_set (&part->tag, md5);
      return FALSE;
    }
  if (receipt.version == NULL)
    return report_unconfirmed (error);

  hoist_config_set (&part->tag, receipt.version);
  part->stored = part->length;
  return TRUE;
}

static HoistBody *
build_manifest (const HoistParts *parts)
{
  g_autoptr (GString) text =
    g_string_new ("<CompleteMultipartUpload xmlns=\"http://s3.amazonaws.com/doc/2006-03-01/\">");

  for (guint i = 0; i < parts->count; i++)
    {
      const HoistPart *part = &parts->list[i];
      g_autofree char *element =
        g_markup_printf_escaped ("<Part><PartNumber>%u</PartNumber><ETag>\"%s\"</ETag></Part>",
                                 part->number, part->tag != NULL ? part->tag : "");

      g_string_append (text, element);
    }
  g_string_append (text, "</CompleteMultipartUpload>");
  return hoist_body_new_text (text->str);
}

static gboolean
hoist_s3_finish_parts (HoistDestination *destination,
                       const HoistTarget *target,
                       const HoistParts *parts,
                       HoistReceipt *receipt,
                       GCancellable *cancellable,
                       GError **error)
{
  g_autofree char *url = hoist_s3_build_url (target, "uploadId", parts->token, NULL);
  g_autoptr (SoupMessageHeaders) headers = hoist_headers_new ("Content-Type", "application/xml");
  g_autoptr (HoistBody) body = build_manifest (parts);
  HoistRequest request = { "POST", url, headers, body, .flags = HOIST_REQUEST_SLOW_REPLY };
  g_autoptr (HoistReply) reply =
    hoist_s3_send_guarded (HOIST_S3 (destination), target, request, cancellable, error);
  g_autoptr (HoistXmlRoot) document = NULL;
  g_autofree char *etag = NULL;

  /* Unlike a plain PUT, an upload that has met another write cannot be tried again. */
  if (hoist_s3_error_has_code (*error, "ConditionalRequestConflict"))
    (*error)->code = HOIST_ERROR_PARTS_GONE;
  if (reply == NULL)
    return FALSE;

  document = hoist_s3_parse (reply->body, "CompleteMultipartUploadResult", NULL);
  if (document == NULL)
    return report_unconfirmed (error);

  etag = hoist_xml_child_text (document, NULL, "ETag");
  receipt->version = hoist_etag_to_version (etag);
  receipt->verified = HOIST_VERIFIED_HASH;
  for (guint i = 0; i < parts->count; i++)
    if (!hoist_s3_etag_is_md5 (parts->list[i].tag))
      receipt->verified = HOIST_VERIFIED_NOTHING;
  return TRUE;
}

static gboolean
abort_upload (HoistS3 *self,
              const HoistTarget *target,
              const char *token,
              GCancellable *cancellable,
              GError **error)
{
  g_autofree char *url = hoist_s3_build_url (target, "uploadId", token, NULL);
  HoistRequest request = { "DELETE", url, .flags = HOIST_REQUEST_REPEATABLE };
  guint status = 0;
  g_autoptr (HoistReply) reply = hoist_s3_send (self, request, &status, cancellable, error);

  return reply != NULL || status == SOUP_STATUS_NOT_FOUND ||
         hoist_error_forgive (error, HOIST_ERROR_PARTS_GONE);
}

static gboolean
abort_if_empty (HoistS3 *self,
                const HoistTarget *target,
                const char *token,
                GCancellable *cancellable,
                GError **error)
{
  g_autoptr (HoistXmlRoot) page = list_parts (self, target, token, 0, cancellable, error);

  if (page == NULL)
    return hoist_error_forgive (error, HOIST_ERROR_PARTS_GONE);
  return hoist_xml_child (page, NULL, "Part") != NULL ||
         abort_upload (self, target, token, cancellable, error);
}

/* An upload whose id never reached us can only be told by its key, and by having no parts. */
static gboolean
abort_unconfirmed (HoistS3 *self,
                   const HoistTarget *target,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autofree char *key = hoist_target_get_path (target);
  g_autofree char *url = hoist_s3_build_url (NULL, "prefix", key, "uploads", "", NULL);
  HoistRequest request = { "GET", url, .flags = HOIST_REQUEST_LONG_REPLY };
  g_autoptr (HoistXmlRoot) page =
    ask (self, request, "ListMultipartUploadsResult", cancellable, error);

  if (page == NULL)
    return FALSE;

  for (const xmlNode *node = hoist_xml_child (page, NULL, "Upload"); node != NULL;
       node = hoist_xml_next (node))
    {
      g_autofree char *its_key = hoist_xml_child_text (node, NULL, "Key");
      g_autofree char *token = hoist_xml_child_text (node, NULL, "UploadId");

      if (g_strcmp0 (its_key, key) == 0 && token != NULL && *token != '\0' &&
          !abort_if_empty (self, target, token, cancellable, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
hoist_s3_abort_parts (HoistDestination *destination,
                      const HoistTarget *target,
                      const char *token,
                      GCancellable *cancellable,
                      GError **error)
{
  HoistS3 *self = HOIST_S3 (destination);

  /* Without an id, the same request would delete the object. */
  g_return_val_if_fail (token != NULL && *token != '\0', FALSE);

  if (hoist_text_matches (PROPOSED_TOKEN, token))
    abort_unconfirmed (self, target, cancellable, error);
  else
    abort_upload (self, target, token, cancellable, error);

  /* A key that may not clean up must still be able to send the file anew. */
  return hoist_error_forgive (error, HOIST_ERROR_FORBIDDEN);
}

void
hoist_s3_init_parts (HoistDestinationClass *klass)
{
  klass->begin_parts = hoist_s3_begin_parts;
  klass->resume_parts = hoist_s3_resume_parts;
  klass->put_part = hoist_s3_put_part;
  klass->finish_parts = hoist_s3_finish_parts;
  klass->abort_parts = hoist_s3_abort_parts;
}
