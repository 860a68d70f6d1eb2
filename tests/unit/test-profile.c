#include "destinations/hoist-api-listing.h"
#include "destinations/hoist-api-request.h"

#define SMALLEST                                                                                   \
  "'version': 1, 'base_url': 'https://example.org/v1/', 'taken_name': 'refuse',\n"                 \
  "'create_folder': { 'method': 'POST', 'url': '/{path}/' },\n"                                    \
  "'upload': { 'method': 'PUT', 'url': '/{path}' }"
#define UPLOAD(members) "'upload': { 'method': 'PUT', 'url': '/{path}', " members " }"
#define LIST(query, reply)                                                                         \
  "'list': { 'method': 'GET', 'url': '/{folder_path}/" query "',"                                  \
  "  'reply': { 'entries': '$.e', 'name': '$.n', 'kind': '$.k'" reply " } }"

/* Single quotes stand for double ones. */
static GBytes *
to_json (const char *text)
{
  return g_bytes_new_take (g_strdelimit (g_strdup (text), "'", '"'), strlen (text));
}

/* The smallest profile, with @members in place of its own. */
static HoistProfile *
parse_with (const char *members, GError **error)
{
  g_autofree char *text = g_strconcat ("{" SMALLEST ",\n", members, "}", NULL);
  g_autoptr (GBytes) json = to_json (text);

  return hoist_profile_parse (json, error);
}

static void
test_errors_name_the_field (void)
{
  static const char *const cases[][2] = {
    { "'version': 2, 'new': 1", "“version”" },
    { "'version': '1'", "“version”" },
    { "'uplaod': {}", "“uplaod”" },
    { "'base_url': 'example.org'", "“base_url”" },
    { "'base_url': 'https://ann:hunter2@example.org'", "“base_url”" },
    { "'base_url': 'https://{name}.example.org'", "“base_url”" },
    { "'taken_name': 'overwrite'", "“taken_name”" },
    { "'checks_md5': true", "“checks_md5”" },
    { "'headers': { 'Authorization': 'Bearer hunter2' }", "“headers.Authorization”" },
    { "'headers': { 'X-Api-Key': hunter2 }", "line 4" },
    { "'headers': { 'A': '{name}' }", "“headers.A”" },
    { "'headers': { 'A': 'a\\r\\nB: b' }", "“headers.A”" },
    { "'headers': { 'Content-Length': '1' }", "“headers.Content-Length”" },
    { "'upload': { 'url': '/{path}' }", "“upload.method”" },
    { "'upload': { 'method': 'PUT', 'url': '/{name}' }", "which folder" },
    { "'upload': { 'method': 'PUT', 'url': '/{folder_path}' }", "{name} or {path}" },
    { UPLOAD ("'method': 'DELETE'"), "“upload.method”" },
    { UPLOAD ("'url': 'https://example.net/{path}'"), "“upload.url”" },
    { UPLOAD ("'url': '/{filename}'"), "{filename}" },
    { UPLOAD ("'url': '/{{path}}'"), "single braces" },
    { UPLOAD ("'url': '/{secret}/{path}'"), "“upload.url”" },
    { UPLOAD ("'url': '/{path}?{content}'"), "“upload.url”" },
    { UPLOAD ("'url': '/{folder_id}/{name}'"), "“create_folder.reply.id”" },
    { UPLOAD ("'form': { 'a': '{name}' }"), "“upload.form”" },
    { UPLOAD ("'form': { 'a': '{content}', 'b': '{content}' }"), "“upload.form.b”" },
    { UPLOAD ("'json': { 'a': { 'b': ['x{content}'] } }"), "“upload.json.a.b”" },
    { UPLOAD ("'reply': { 'id': 'data.id' }"), "“upload.reply.id”" },
    { UPLOAD ("'reply': { 'id': '$..' }"), "“upload.reply.id”" },
    { UPLOAD ("'reply': { 'entries': '$' }"), "“upload.reply.entries”" },
    { "'replace': { 'method': 'PUT', 'url': '/{path}' }", "“atomic”" },
    { "'download': { 'method': 'GET', 'url': '/{id}' }", "“list.reply.id”" },
    { LIST ("?c={cursor}", ""), "“list.reply.cursor”" },
    { LIST ("", ", 'cursor': '$.c'"), "“list.reply.cursor”" },
    { "'name': 'a' // b", "line 4" },
    { "'name': 'C:\\Users'", "line 4" },
    { "'name': 'a',\n", "comma" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_test_message ("%s", cases[i][0]);
      g_assert_null (parse_with (cases[i][0], &error));
      g_assert_error (error, HOIST_ERROR, HOIST_ERROR_SETUP);
      g_test_message ("%s", error->message);
      g_assert_nonnull (strstr (error->message, cases[i][1]));
      g_assert_null (strstr (error->message, "hunter2"));
    }
}

static void
test_limits (void)
{
  g_autofree char *brackets = g_strnfill (1000000, '[');
  g_autoptr (GBytes) deep = to_json (brackets);
  g_autoptr (GError) error = NULL;

  g_assert_null (hoist_json_parse (deep, NULL));
  g_assert_null (hoist_profile_parse (deep, &error));
  g_assert_nonnull (strstr (error->message, "64 KiB"));
  g_assert_null (hoist_profile_load ("/dev/zero", NULL));
}

static void
test_saved_on_windows (void)
{
  g_autoptr (GString) text = g_string_new ("\xef\xbb\xbf{" SMALLEST ", 'user': 'ann' }\n");
  g_autoptr (GBytes) json = NULL;
  g_autoptr (HoistProfile) profile = NULL;

  g_string_replace (text, "\n", "\r\n", 0);
  json = to_json (text->str);
  profile = hoist_profile_parse (json, NULL);
  g_assert_cmpstr (profile->base_url, ==, "https://example.org/v1");
  g_assert_true (hoist_profile_needs_secret (profile));
}

/* NULL if @value cannot go there. */
static char *
expand (const char *template, HoistPlace place, const char *value)
{
  g_auto (HoistValues) values = { 0 };
  GString *out = g_string_new (NULL);
  guint used = 0;

  g_assert_true (hoist_template_check (template, place, (1U << HOIST_N_VALUES) - 1, &used, NULL));
  for (guint i = 0; i < HOIST_N_VALUES; i++)
    values.of[i] = g_strdup (value);
  return g_string_free (out, !hoist_template_append (out, template, place, &values, NULL));
}

static void
test_escaping (void)
{
  static const struct
  {
    HoistPlace place;
    const char *template, *value, *expected;
  } cases[] = {
    { HOIST_PLACE_URL, "/{id}/{path}", "a/b #+é", "/a%2Fb%20%23%2B%C3%A9/a/b%20%23%2B%C3%A9" },
    { HOIST_PLACE_URL, "/a b%20c%?n={name}", "{id}&", "/a%20b%20c%25?n=%7Bid%7D%26" },
    { HOIST_PLACE_URL, "/{folder_path}/x", "", "/x" },
    { HOIST_PLACE_URL, "/a/{id}", "..", NULL },
    { HOIST_PLACE_URL, "/?c={cursor}", NULL, "/" },
    { HOIST_PLACE_URL, "/?c={cursor}&a=1", NULL, "/?a=1" },
    { HOIST_PLACE_URL, "/?a=1&c={cursor}", NULL, "/?a=1" },
    { HOIST_PLACE_HEADER, "{name}", "\"é\"", "\"é\"" },
    { HOIST_PLACE_HEADER, "{\"n\": \"{name}\"}", " \"\\", "{\"n\": \" \\\"\\\\\"}" },
    { HOIST_PLACE_HEADER, "{name}", "a\r\nB: b", NULL },
    { HOIST_PLACE_HEADER, "{name}", "a ", NULL },
    { HOIST_PLACE_HEADER, "{name:url}", "a\n ", "a%0A%20" },
    { HOIST_PLACE_JSON, "{ id } {name}", "\"\n", "\"{ id } \\\"\\u000a\"" },
    { HOIST_PLACE_JSON, "{size}", "12", "\"12\"" },
    { HOIST_PLACE_JSON, "{size:bare}", "12", "12" },
    { HOIST_PLACE_JSON, "{id:bare}", "", "null" },
    { HOIST_PLACE_JSON, "{id:bare}", "1,2", "\"1,2\"" },
    { HOIST_PLACE_JSON, "{id:bare}", "007", "\"007\"" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text = expand (cases[i].template, cases[i].place, cases[i].value);

      g_assert_cmpstr (text, ==, cases[i].expected);
    }
}

static void
test_random_names_come_back (void)
{
  const char *alphabet = "a/\\\"'{}%&=?#+ \n\t\x01\x7fé語😀";
  gint32 letters = (gint32) g_utf8_strlen (alphabet, -1);
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (int round = 0; round < 2000; round++)
    {
      g_autoptr (GString) name = g_string_new (NULL);
      g_autoptr (GHashTable) query = NULL;
      g_autoptr (JsonNode) node = NULL;
      g_autofree char *url = NULL;
      g_autofree char *json = NULL;

      for (int i = g_rand_int_range (rand, 1, 12); i > 0; i--)
        g_string_append_unichar (name, g_utf8_get_char (g_utf8_offset_to_pointer (
                                         alphabet, g_rand_int_range (rand, 0, letters))));

      url = expand ("?n={path}", HOIST_PLACE_URL, name->str);
      query = soup_form_decode (url + 1);
      g_assert_cmpstr (g_hash_table_lookup (query, "n"), ==, name->str);
      json = expand ("{name}", HOIST_PLACE_JSON, name->str);
      node = json_from_string (json, NULL);
      g_assert_cmpstr (json_node_get_string (node), ==, name->str);
    }
}

static gboolean
add_page (HoistApiListing *listing, const char *text)
{
  g_autoptr (GBytes) json = to_json (text);
  g_autoptr (JsonNode) page = hoist_json_parse (json, NULL);

  g_assert_false (listing->is_complete);
  return hoist_api_listing_add_page (listing, page, NULL, NULL);
}

static void
test_listing_values (void)
{
  g_autoptr (HoistProfile) profile = parse_with (
    LIST ("", ", 'size': '$.s[0]', 'md5': '$.h', 'mtime': '$.t', 'folders': '$.f'"), NULL);
  g_autoptr (HoistApiListing) listing = hoist_api_listing_new (&profile->list);
  HoistRemote **entries;

  g_assert_true (add_page (listing,
                           "{ 'f': [{ 'n': 'd/' }], 'e': [{ 'n': 'k', 'k': true, 's': [] },"
                           "{ 'n': '/x/a', 's': ['5000000000'], 't': '2017-07-14T04:40:00"
                           "+02:00', 'h': '1B2M2Y8AsgTpgAmY7PhCfg==' }] }"));
  entries = (HoistRemote **) listing->entries->pdata;
  g_assert_true (listing->is_complete && entries[0]->is_folder && entries[2]->is_folder);
  g_assert_cmpint (entries[0]->size, ==, -1);
  g_assert_false (entries[1]->is_folder);
  g_assert_cmpstr (entries[1]->name, ==, "a");
  g_assert_cmpint (entries[1]->size, ==, 5000000000);
  g_assert_cmpint (entries[1]->mtime, ==, 1500000000);
  g_assert_cmpstr (entries[1]->md5, ==, "d41d8cd98f00b204e9800998ecf8427e");
  g_assert_cmpstr (entries[2]->name, ==, "d");
}

static void
test_listing_pages (void)
{
  g_autoptr (HoistProfile) profile =
    parse_with (LIST ("?c={cursor}", ", 'cursor': '$.c', 'more': '$.m'"), NULL);
  g_autoptr (HoistApiListing) listing = hoist_api_listing_new (&profile->list);

  g_assert_false (add_page (listing, "{ 'entries': [] }"));
  g_assert_false (add_page (listing, "{ 'e': [{ 'name': 'a' }] }"));
  g_assert_false (add_page (listing, "{ 'e': [], 'm': true }"));

  g_assert_true (add_page (listing, "{ 'e': [], 'c': 'after an empty page' }"));
  g_assert_true (add_page (listing, "{ 'e': [{ 'n': 'a' }], 'c': 'a' }"));
  g_assert_true (add_page (listing, "{ 'e': null, 'c': 'a' }"));
  g_assert_true (listing->is_complete);
  g_assert_cmpuint (listing->entries->len, ==, 1);
}

static void
test_full_last_page (void)
{
  g_autoptr (HoistProfile) profile = parse_with (LIST ("?c={cursor}", ", 'cursor': '$.c'"), NULL);
  g_autoptr (HoistApiListing) listing = hoist_api_listing_new (&profile->list);

  g_assert_true (add_page (listing, "{ 'e': [{ 'n': 'a' }], 'limit': 1, 'total_count': 1 }"));
  g_assert_true (listing->is_complete);
}

static void
test_pages_that_the_profile_misses (void)
{
  static const struct
  {
    const char *members;
    gboolean is_whole;
  } cases[] = {
    { "'nextPageToken': 'a'", FALSE },
    { "'has_more': true", FALSE },
    { "'response_metadata': { 'next_cursor': 'a' }", FALSE },
    { "'meta': { 'pagination': { 'total_pages': 2 } }", FALSE },
    { "'_links': { 'next': { 'href': '/2' } }", FALSE },
    { "'pageInfo': { 'hasNextPage': true }", FALSE },
    { "'total_count': 3", FALSE },
    { "'per_page': 2", FALSE },
    { "'next': null, 'has_more': false, 'next_id': 7", TRUE },
    { "'total_count': 2, 'total': 9000, 'limit': 100, 'meta': { 'total_pages': 1 }", TRUE },
    { "'comments': { 'total_count': 9, 'next': 'a' }, 'links': { 'next': null }", TRUE },
  };
  g_autoptr (HoistProfile) profile = parse_with (LIST ("", ""), NULL);
  g_autoptr (HoistApiListing) linked = hoist_api_listing_new (&profile->list);
  g_autoptr (JsonNode) page = json_from_string ("{ \"e\": [] }", NULL);

  g_assert_false (hoist_api_listing_add_page (linked, page, "</?p=2>; rel=\"next\"", NULL));
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (HoistApiListing) listing = hoist_api_listing_new (&profile->list);
      g_autofree char *text =
        g_strdup_printf ("{ 'e': [{ 'n': 'a' }, { 'n': 'b' }], %s }", cases[i].members);

      g_test_message ("%s", text);
      g_assert_cmpint (add_page (listing, text), ==, cases[i].is_whole);
    }
}

static void
test_endless_listing (void)
{
  g_autoptr (HoistProfile) profile = parse_with (LIST ("?from={offset}", ""), NULL);
  g_autoptr (HoistApiListing) listing = hoist_api_listing_new (&profile->list);

  while (add_page (listing, "{ 'e': [{ 'n': 'a' }] }"))
    g_assert_cmpuint (listing->pages, <=, 20);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/profile/errors-name-the-field", test_errors_name_the_field);
  g_test_add_func ("/profile/limits", test_limits);
  g_test_add_func ("/profile/saved-on-windows", test_saved_on_windows);
  g_test_add_func ("/template/escaping", test_escaping);
  g_test_add_func ("/template/random-names", test_random_names_come_back);
  g_test_add_func ("/listing/values", test_listing_values);
  g_test_add_func ("/listing/pages", test_listing_pages);
  g_test_add_func ("/listing/full-last-page", test_full_last_page);
  g_test_add_func ("/listing/endless", test_endless_listing);
  g_test_add_func ("/listing/missed-pages", test_pages_that_the_profile_misses);
  return g_test_run ();
}
