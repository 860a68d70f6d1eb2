/* The input is a profile and, after a NUL, the text that every placeholder stands for. */

#include "destinations/hoist-api-request.h"
#include "fuzz.h"

static void
check_header (const char *name, const char *value, gpointer user_data)
{
  g_assert_null (strpbrk (value, "\r\n"));
}

static void
check_call (const HoistProfile *profile, const HoistCall *call, const HoistValues *values)
{
  g_autoptr (GUri) base = g_uri_parse (profile->base_url, SOUP_HTTP_URI_FLAGS, NULL);
  g_autoptr (HoistApiRequest) request = NULL;
  g_autoptr (GError) error = NULL;
  g_autoptr (GUri) uri = NULL;

  if (call->method == NULL)
    return;

  request = hoist_api_request_new (profile, call, values, NULL, &error);
  g_assert_true ((request == NULL) == (error != NULL));
  if (request == NULL)
    return;

  uri = g_uri_parse (request->url->str, SOUP_HTTP_URI_FLAGS, NULL);
  g_assert_nonnull (uri);
  g_assert_true (hoist_uri_same_origin (uri, base));
  g_assert_null (g_uri_get_fragment (uri));
  soup_message_headers_foreach (request->headers, check_header, NULL);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  const uint8_t *rest = memchr (data, '\0', size);
  gsize length = rest != NULL ? (gsize) (rest - data) : size;
  g_autoptr (GBytes) text = g_bytes_new (data, length);
  g_autoptr (GError) error = NULL;
  g_autoptr (HoistProfile) profile = hoist_profile_parse (text, &error);
  g_auto (HoistValues) values = { 0 };

  if (profile == NULL)
    {
      g_assert_error (error, HOIST_ERROR, HOIST_ERROR_SETUP);
      g_assert_true (g_utf8_validate (error->message, -1, NULL));
      return 0;
    }

  for (guint i = 0; i < HOIST_N_VALUES && rest != NULL; i++)
    values.of[i] = g_strndup ((const char *) rest + 1, size - length - 1);

  check_call (profile, &profile->create_folder, &values);
  check_call (profile, &profile->upload, &values);
  check_call (profile, &profile->replace, &values);
  check_call (profile, &profile->list, &values);
  check_call (profile, &profile->download, &values);
  return 0;
}
