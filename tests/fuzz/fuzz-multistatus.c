/* The input is a WebDAV listing, whose meaning must not depend on how it is cut into pieces. */

#include "destinations/hoist-multistatus.h"
#include "fuzz.h"

static GPtrArray *
read_in_pieces (const uint8_t *data, size_t size, size_t piece)
{
  g_autoptr (HoistMultistatus) reader = hoist_multistatus_new ();
  g_autoptr (GError) error = NULL;
  GPtrArray *entries = NULL;

  for (size_t offset = 0; offset < size && error == NULL; offset += piece)
    hoist_multistatus_feed (data + offset, MIN (piece, size - offset), reader, &error);
  if (error == NULL)
    entries = hoist_multistatus_finish (reader, "https://example.org/d/", &error);

  g_assert_true (entries != NULL ? error == NULL : error->domain == HOIST_ERROR);
  return entries;
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (GPtrArray) whole = read_in_pieces (data, size, size);
  g_autoptr (GPtrArray) cut = read_in_pieces (data, size, 1 + size % 61);

  if (whole == NULL || cut == NULL)
    return 0;

  g_assert_cmpuint (whole->len, ==, cut->len);
  for (guint i = 0; i < whole->len; i++)
    {
      const HoistRemote *a = whole->pdata[i];
      const HoistRemote *b = cut->pdata[i];

      g_assert_cmpstr (a->name, ==, b->name);
      g_assert_cmpint (a->size, ==, b->size);
      g_assert_cmpint (a->size, >=, -1);
      g_assert_true (strchr (a->name, '/') == NULL && (i == 0 || *a->name != '\0'));
    }
  return 0;
}
