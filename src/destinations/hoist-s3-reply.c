#include "config.h"

#include "destinations/hoist-failure.h"
#include "destinations/hoist-s3-reply.h"
#include "destinations/hoist-text.h"

/* clang-format off */
static const struct
{
  const char *pattern; /* for the start of "Code: Message"; Amazon quotes the file's name in it */
  HoistErrorCode code;
  const char *message;
} refusals[] = {
  { "ExpiredToken|TokenRefreshRequired|InvalidToken", HOIST_ERROR_SIGN_IN,
    N_("The temporary credentials have expired or are not valid. Renew them.") },
  /* Garage tells a wrong key from a missing permission only in words. */
  { "InvalidAccessKeyId|SignatureDoesNotMatch|InvalidSecurity|Unauthorized|"
    "AccessDenied: Forbidden: (No such key|Invalid signature)",
    HOIST_ERROR_SIGN_IN, N_("The server does not accept the access key or its secret. Enter them again.") },
  { "\\w*(Quota|StorageFull)|AccessDenied: [^\"/]*(cap exceeded|quota is reached)", HOIST_ERROR_QUOTA,
    N_("The bucket is full. Free some space, or raise its quota.") },
  { "AccountProblem|AllAccessDisabled|InvalidPayer|NotEntitled|NotSignedUp", HOIST_ERROR_SETUP,
    N_("The provider has blocked this account or bucket. Check its subscription and billing.") },
  { "AccessDenied", HOIST_ERROR_FORBIDDEN,
    N_("The access key has no permission for this. Check the bucket’s policy.") },
  { "NoSuchBucket|InvalidBucketName", HOIST_ERROR_SETUP,
    N_("There is no such bucket. Check its name, or create it first.") },
  { "PermanentRedirect|AuthorizationHeaderMalformed|IllegalLocationConstraint|InvalidRegion",
    HOIST_ERROR_SETUP, N_("The bucket is not in this region. Check the region and the endpoint.") },
  { "NoSuchUpload|InvalidPart", HOIST_ERROR_PARTS_GONE,
    N_("The server no longer has what was sent of this file. Try again.") },
  { "BadDigest|InvalidDigest|IncompleteBody|ClientDisconnect", HOIST_ERROR_SERVER,
    N_("The data was damaged on its way to the server. Try again.") },
  { "RequestTimeTooSkewed", HOIST_ERROR_SERVER,
    N_("The clocks of this computer and the server differ. Set the time, and try again.") },
  { "RequestTimeout|InternalError|ConditionalRequestConflict|OperationAborted|XMinioBackendDown",
    HOIST_ERROR_SERVER, N_("The server had a passing problem. Try again.") },
  { "SlowDown", HOIST_ERROR_THROTTLED, N_("The server asks to slow down.") },
  { "PreconditionFailed|XMinioObjectExistsAsDirectory", HOIST_ERROR_EXISTS,
    N_("This name is taken on the server.") },
  { "KeyTooLong|(XMinio)?InvalidObjectName|XMinioInvalidResourceName|InvalidURI", HOIST_ERROR_BAD_NAME,
    N_("The server does not accept this name. Shorten or change it.") },
  { "EntityTooLarge", HOIST_ERROR_TOO_LARGE, N_("The file is larger than the server accepts.") },
};
/* clang-format on */

HoistXmlRoot *
hoist_s3_parse (GBytes *body, const char *name, GError **error)
{
  g_autoptr (HoistXmlRoot) root = hoist_xml_parse (body);

  if (hoist_xml_is (root, NULL, name))
    return g_steal_pointer (&root);

  g_set_error_literal (error, HOIST_ERROR, HOIST_ERROR_FAILED,
                       _ ("The server does not answer as S3 does. Check the endpoint."));
  if (error != NULL)
    hoist_error_set_detail (*error, "Expected the XML document %s", name);
  return NULL;
}

static char *
quote_refusal (const xmlNode *root, const char *token)
{
  g_autofree char *code = hoist_xml_child_text (root, NULL, "Code");
  g_autofree char *message = hoist_xml_child_text (root, NULL, "Message");
  g_autofree char *text = g_strjoin (": ", code != NULL ? code : "", message, NULL);

  return hoist_text_quote (text, token);
}

static GError *
explain_refusal (const char *refusal, const GError *by_status)
{
  for (gsize i = 0; i < G_N_ELEMENTS (refusals); i++)
    if (g_regex_match_simple (refusals[i].pattern, refusal, G_REGEX_ANCHORED, 0))
      return g_error_new_literal (HOIST_ERROR, refusals[i].code, _ (refusals[i].message));

  if (by_status != NULL && by_status->code != HOIST_ERROR_FAILED)
    return g_error_copy (by_status);

  /* Translators: %s is the server's own reason, in English */
  return g_error_new (HOIST_ERROR, by_status != NULL ? HOIST_ERROR_FAILED : HOIST_ERROR_SERVER,
                      _ ("The server refused the request (%s)"), refusal);
}

static HoistXmlRoot *
parse_refusal (const HoistReply *reply)
{
  gsize size = 0;
  const char *data = g_bytes_get_data (reply->body, &size);

  return size > 0 && g_strstr_len (data, (gssize) size, "<Error") != NULL
           ? hoist_s3_parse (reply->body, "Error", NULL)
           : NULL;
}

gboolean
hoist_s3_check_reply (const HoistReply *reply, const char *token, GError **error)
{
  g_autoptr (HoistXmlRoot) root = parse_refusal (reply);
  g_autoptr (GError) by_status = NULL;
  g_autofree char *refusal = NULL;

  if (hoist_reply_is_web_page (reply) && g_bytes_get_size (reply->body) > 0)
    return hoist_reply_fail_login_page (reply, error);
  if (root == NULL)
    return hoist_reply_check (reply, error);

  hoist_reply_check (reply, &by_status);
  refusal = quote_refusal (root, token);
  *error = explain_refusal (refusal, by_status);
  hoist_error_set_detail (*error, "%s\n%s", reply->summary, refusal);
  hoist_error_set_retry_after (*error, hoist_error_get_retry_after (by_status));
  return FALSE;
}

char *
hoist_s3_read_region (const HoistReply *reply)
{
  const char *header = soup_message_headers_get_one (reply->headers, "x-amz-bucket-region");
  g_autoptr (HoistXmlRoot) root = parse_refusal (reply);

  return header != NULL ? g_strdup (header) : hoist_xml_child_text (root, NULL, "Region");
}

gboolean
hoist_s3_error_has_code (const GError *error, const char *code)
{
  const char *refusal = strchr (hoist_error_get_detail (error) ?: "", '\n');

  return refusal != NULL && g_str_has_prefix (refusal + 1, code);
}

gboolean
hoist_s3_etag_is_md5 (const char *etag)
{
  g_autofree char *md5 = hoist_text_to_md5 (etag);

  return md5 != NULL && g_ascii_strcasecmp (md5, etag) == 0;
}

static void
set_etag (HoistRemote *remote, const char *etag)
{
  remote->version = hoist_etag_to_version (etag);
  remote->md5 = hoist_text_to_md5 (remote->version);
}

gboolean
hoist_s3_is_truncated (const xmlNode *page)
{
  g_autofree char *text = hoist_xml_child_text (page, NULL, "IsTruncated");

  return text != NULL && g_ascii_strcasecmp (g_strstrip (text), "true") == 0;
}

/* @node is a Contents or a CommonPrefixes. FALSE if its key is not one that was asked for. */
static gboolean
add_entry (GPtrArray *remotes, const xmlNode *node, gboolean encoded, const char *prefix)
{
  gboolean is_object = hoist_xml_is (node, NULL, "Contents");
  g_autofree char *text = hoist_xml_child_text (node, NULL, is_object ? "Key" : "Prefix");
  g_autofree char *key = encoded && text != NULL
                           ? g_uri_unescape_string (g_strdelimit (text, "+", ' '), NULL)
                           : g_strdup (text);
  g_autofree char *etag = hoist_xml_child_text (node, NULL, "ETag");
  HoistRemote *remote = NULL;
  char *name = NULL;
  char *slash = NULL;

  if (key == NULL || !g_str_has_prefix (key, prefix))
    return FALSE;

  /* Hoist sends no name that is not UTF-8, so such a one is never in its way. */
  name = key + strlen (prefix);
  if (!g_utf8_validate (name, -1, NULL))
    return TRUE;

  slash = strchr (name, '/');
  if (slash != NULL)
    *slash = '\0';

  remote = hoist_remote_new (name);
  remote->is_folder = slash != NULL || *name == '\0';
  if (!remote->is_folder)
    {
      remote->size = hoist_xml_child_number (node, NULL, "Size");
      set_etag (remote, etag);
    }
  g_ptr_array_add (remotes, remote);
  return TRUE;
}

gboolean
hoist_s3_read_listing (
  GBytes *body, const char *prefix, GPtrArray *remotes, char **next_token, GError **error)
{
  g_autoptr (HoistXmlRoot) root = hoist_s3_parse (body, "ListBucketResult", error);
  g_autofree char *encoding = hoist_xml_child_text (root, NULL, "EncodingType");
  g_autofree char *token = hoist_xml_child_text (root, NULL, "NextContinuationToken");
  gboolean truncated = hoist_s3_is_truncated (root);
  gboolean whole = !truncated || (token != NULL && *token != '\0');

  if (root == NULL)
    return FALSE;

  for (const xmlNode *node = root->children; node != NULL && whole; node = node->next)
    if (hoist_xml_is (node, NULL, "Contents") || hoist_xml_is (node, NULL, "CommonPrefixes"))
      whole = add_entry (remotes, node, g_strcmp0 (encoding, "url") == 0, prefix);

  if (!whole)
    return HOIST_FAIL (error, HOIST_ERROR_FAILED,
                       _ ("The server’s list of files makes no sense, so Hoist cannot tell "
                          "which names are taken. Check the endpoint."));

  *next_token = truncated ? g_steal_pointer (&token) : NULL;
  return TRUE;
}

HoistRemote *
hoist_s3_read_head (const char *name, SoupMessageHeaders *headers)
{
  HoistRemote *remote = hoist_remote_new (name);
  const char *mtime = soup_message_headers_get_one (headers, "x-amz-meta-mtime");
  const char *noted_md5 = soup_message_headers_get_one (headers, "x-amz-meta-md5chksum");

  remote->size = hoist_text_to_count (soup_message_headers_get_one (headers, "Content-Length"));
  if (mtime != NULL)
    remote->mtime = g_ascii_strtoll (mtime, NULL, 10);

  set_etag (remote, soup_message_headers_get_one (headers, "ETag"));
  /* rclone notes the MD5 of what it sends in parts. */
  if (remote->md5 == NULL)
    remote->md5 = hoist_text_to_md5 (noted_md5);
  return remote;
}
