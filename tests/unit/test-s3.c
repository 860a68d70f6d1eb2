/* The parts of S3 that need no server. tests/test_s3.py has the others. */
#include "config.h"

#include "destinations/hoist-s3-private.h"
#include "destinations/hoist-sigv4.h"

#define SIGNING_TIME 1735787045 /* 2025-01-02 03:04:05 UTC */

/* The expected signature is that of AWS's JavaScript signer. */
static void
test_signature (void)
{
  const char *url = "https://s3.example.com/bkt/a%20b%2B%C3%A9.txt?partNumber=1&uploadId=x%2Fy";
  g_autoptr (SoupMessageHeaders) headers = soup_message_headers_new (SOUP_MESSAGE_HEADERS_REQUEST);
  const HoistRequest request = { "PUT", url, .headers = headers };
  const HoistAwsKeys keys = { "id", "secret", NULL };

  /* An earlier signature may not linger. */
  hoist_sigv4_sign (&keys, "us-east-1", &request, SIGNING_TIME - 24 * 3600);
  hoist_sigv4_sign (&keys, "us-east-1", &request, SIGNING_TIME);
  g_assert_cmpstr (soup_message_headers_get_list (headers, "Authorization"), ==,
                   "AWS4-HMAC-SHA256 Credential=id/20250102/us-east-1/s3/aws4_request, "
                   "SignedHeaders=host;x-amz-content-sha256;x-amz-date, "
                   "Signature=384e7819e7e1690af68c7f058a74b13fae18f4293090f6be81745703d79bb504");
}

static void
test_bucket_urls (void)
{
  static const struct
  {
    const char *endpoint, *bucket, *region;
    gboolean virtual_host;
    const char *url;
  } cases[] = {
    { NULL, "photos", "eu-west-1", FALSE, "https://photos.s3.eu-west-1.amazonaws.com" },
    { NULL, "a.b", "eu-west-1", TRUE, "https://s3.eu-west-1.amazonaws.com/a.b" },
    { NULL, "photos", "cn-north-1", FALSE, "https://photos.s3.cn-north-1.amazonaws.com.cn" },
    { NULL, "photos", "eusc-de-east-1", FALSE, "https://photos.s3.eusc-de-east-1.amazonaws.eu" },
    { "https://example.org/s3/", "photos", "x", FALSE, "https://example.org/s3/photos" },
    { "https://example.org:9000/", "photos", "x", TRUE, "https://photos.example.org:9000" },
    { "http://[::1]:9000/", "photos", "x", TRUE, "http://[::1]:9000/photos" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      const HoistConfig config = { .url = (char *) cases[i].endpoint,
                                   .bucket = (char *) cases[i].bucket,
                                   .virtual_host = cases[i].virtual_host };
      g_autofree char *url = hoist_s3_locate (&config, cases[i].region);

      g_assert_cmpstr (url, ==, cases[i].url);
    }
}

/* The next token and "[file][folder/]", or NULL if the page is refused. */
static char *
read_page (const char *inside)
{
  g_autofree char *text = g_strconcat ("<ListBucketResult>", inside, "</ListBucketResult>", NULL);
  g_autoptr (GBytes) body = g_bytes_new (text, strlen (text));
  g_autoptr (GPtrArray) remotes = hoist_remotes_new ();
  g_autofree char *token = NULL;
  GString *summary = NULL;

  if (!hoist_s3_read_listing (body, "a b/", remotes, &token, NULL))
    return NULL;

  summary = g_string_new (token);
  for (guint i = 0; i < remotes->len; i++)
    {
      const HoistRemote *remote = g_ptr_array_index (remotes, i);

      g_string_append_printf (summary, "[%s%s]", remote->name, remote->is_folder ? "/" : "");
    }
  return g_string_free (summary, FALSE);
}

static void
test_listings (void)
{
  static const char *const cases[][2] = {
    { "<Contents><Key>a b/c+%20</Key></Contents>", "[c+%20]" },
    { "<Contents><Key>a+b%2Fc%2B+</Key></Contents><EncodingType>url</EncodingType>", "[c+ ]" },
    { "<Contents><Key>a b/</Key></Contents><CommonPrefixes><Prefix>a "
      "b/d/</Prefix></CommonPrefixes>",
      "[/][d/]" },
    { "<IsTruncated>true</IsTruncated><NextContinuationToken>%2B&amp;+</NextContinuationToken>",
      "%2B&+" },
    { "<IsTruncated>true</IsTruncated>", NULL },
    { "<Contents><Key>elsewhere</Key></Contents>", NULL },
    { "<Contents/>", NULL },
    { "<Contents><Key>a b/c", NULL },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *summary = read_page (cases[i][0]);

      g_assert_cmpstr (summary, ==, cases[i][1]);
    }
}

static void
test_refusals (void)
{
  static const struct
  {
    guint status;
    HoistErrorCode code;
    const char *s3_code;
    const char *message;
  } cases[] = {
    { 400, HOIST_ERROR_SIGN_IN, "ExpiredToken", "" },
    { 403, HOIST_ERROR_SIGN_IN, "SignatureDoesNotMatch", "" },
    { 403, HOIST_ERROR_FORBIDDEN, "AccessDenied", "" },
    { 403, HOIST_ERROR_SERVER, "RequestTimeTooSkewed", "" },
    { 400, HOIST_ERROR_SERVER, "RequestTimeout", "" },
    { 409, HOIST_ERROR_SERVER, "ConditionalRequestConflict", "" },
    { 200, HOIST_ERROR_SERVER, "InternalError", "" },
    { 200, HOIST_ERROR_THROTTLED, "SlowDown", "" },
    { 400, HOIST_ERROR_QUOTA, "XMinioAdminBucketQuotaExceeded", "" },
    { 404, HOIST_ERROR_SETUP, "NoSuchBucket", "" },
    { 404, HOIST_ERROR_NOT_FOUND, "NoSuchKey", "" },
    { 404, HOIST_ERROR_PARTS_GONE, "NoSuchUpload", "" },
    { 400, HOIST_ERROR_FAILED, "Unheard", "" },
    { 403, HOIST_ERROR_SETUP, "AccountProblem", "" },
    { 403, HOIST_ERROR_SETUP, "NotEntitled", "" },
    { 400, HOIST_ERROR_SERVER, "ClientDisconnect", "" },
    { 400, HOIST_ERROR_SERVER, "XMinioBackendDown", "" },
    { 400, HOIST_ERROR_BAD_NAME, "InvalidObjectName", "" },
    { 403, HOIST_ERROR_QUOTA, "AccessDenied", "Forbidden: Bucket size quota is reached" },
    { 403, HOIST_ERROR_QUOTA, "AccessDenied", "Cannot upload files, storage cap exceeded." },
    { 403, HOIST_ERROR_FORBIDDEN, "AccessDenied", "Not on \"arn:aws:s3:::b/Quota, No such key\"" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text =
        g_strdup_printf (" \n<?xml version='1.0'?><Error><Code>%s</Code><Message>%s</Message>"
                         "<Token-0>hunter2</Token-0></Error>",
                         cases[i].s3_code, cases[i].message);
      g_autoptr (GBytes) body = g_bytes_new (text, strlen (text));
      g_autoptr (SoupMessageHeaders) headers =
        soup_message_headers_new (SOUP_MESSAGE_HEADERS_RESPONSE);
      const HoistReply reply = { cases[i].status, headers, body, "https://example.org", "PUT" };
      g_autoptr (GError) error = NULL;

      g_assert_false (hoist_s3_check_reply (&reply, NULL, &error));
      g_assert_error (error, HOIST_ERROR, (int) cases[i].code);
      g_assert_nonnull (strstr (hoist_error_get_detail (error), cases[i].s3_code));
      g_assert_null (strstr (hoist_error_get_detail (error), "hunter2"));
      g_assert_null (strstr (error->message, "hunter2"));
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/s3/signature", test_signature);
  g_test_add_func ("/s3/bucket-urls", test_bucket_urls);
  g_test_add_func ("/s3/listings", test_listings);
  g_test_add_func ("/s3/refusals", test_refusals);
  return g_test_run ();
}
