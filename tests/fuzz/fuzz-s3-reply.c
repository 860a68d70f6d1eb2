/* The input is the body of an S3 server's reply, taken as a listing and as a refusal. */

#include "destinations/hoist-s3-reply.h"
#include "fuzz.h"

static void
read_as_listing (GBytes *body)
{
  g_autoptr (GPtrArray) remotes = hoist_remotes_new ();
  g_autofree char *token = NULL;

  if (!hoist_s3_read_listing (body, "d/", remotes, &token, NULL))
    return;

  g_assert_true (token == NULL || *token != '\0');
  for (guint i = 0; i < remotes->len; i++)
    {
      const HoistRemote *remote = remotes->pdata[i];

      g_assert_true (g_utf8_validate (remote->name, -1, NULL));
      g_assert_null (strchr (remote->name, '/'));
      g_assert_cmpint (remote->size, >=, -1);
      g_assert_true (remote->md5 == NULL || strlen (remote->md5) == 32);
    }
}

static void
read_as_refusal (GBytes *body)
{
  g_autoptr (SoupMessageHeaders) headers = soup_message_headers_new (SOUP_MESSAGE_HEADERS_RESPONSE);
  const HoistReply reply = { SOUP_STATUS_BAD_REQUEST, headers, body, "https://example.org", "PUT" };
  g_autoptr (GError) error = NULL;
  g_autofree char *region = hoist_s3_read_region (&reply);

  g_assert_false (hoist_s3_check_reply (&reply, NULL, &error));
  g_assert_true (g_utf8_validate (error->message, -1, NULL));
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (GBytes) body = g_bytes_new_static (data, size);

  read_as_listing (body);
  read_as_refusal (body);
  return 0;
}
