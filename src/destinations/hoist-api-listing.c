#include "config.h"

#include "destinations/hoist-api-listing.h"
#include "destinations/hoist-api-reply.h"
#include "destinations/hoist-failure.h"
#include "destinations/hoist-text.h"

#define MAX_ENTRIES 5000000
#define MAX_PAGES 50000
#define MAX_BARREN_PAGES 20

/* What services call the members of a reply that tell of other pages, and the objects around them.
 */
#define NEXT_PAGE                                                                                  \
  "(?i)^(@odata\\.)?(next_?(page|cursor|link|marker|offset|url|(page_?)?token)?|"                  \
  "has_?(more|next(_?page)?)|is_?truncated)$"
#define ENTRY_TOTAL "(?i)^(@odata\\.count|total_?(count|elements|entries|items|results))$"
#define PAGE_TOTAL "(?i)^(total_?pages|last_?page)$"
#define PAGE_LENGTH "(?i)^(limit|per_?page|page_?size)$"
#define ENVELOPE                                                                                   \
  "(?i)^(data|_?links|(response_?)?meta(data)?|page(_?info)?|pagination|paging|result)$"

HoistApiListing *
hoist_api_listing_new (const HoistCall *call)
{
  HoistApiListing *self = g_new0 (HoistApiListing, 1);

  self->call = call;
  self->entries = hoist_remotes_new ();
  self->names = g_hash_table_new (g_str_hash, g_str_equal);
  return self;
}

void
hoist_api_listing_free (HoistApiListing *self)
{
  g_hash_table_unref (self->names);
  g_ptr_array_unref (self->entries);
  g_free (self->cursor);
  g_free (self);
}

static gboolean
is_folder (const HoistCall *call, JsonNode *entry)
{
  g_autofree char *kind = hoist_json_find_text (entry, call->reply.kind);

  if (call->folder_bits != 0)
    return (MAX (hoist_json_find_count (entry, call->reply.kind), 0) & call->folder_bits) != 0;
  return g_strcmp0 (kind, call->folder_kind != NULL ? call->folder_kind : "true") == 0;
}

static gboolean
add_entry (HoistApiListing *self, JsonNode *entry, gboolean among_folders, GError **error)
{
  g_autoptr (HoistRemote) remote = hoist_api_read_remote (self->call, entry);
  g_autofree char *path = hoist_json_find_text (entry, self->call->reply.name);

  if (path == NULL)
    return hoist_api_report_missing (self->call, "name", error);

  remote->name = g_path_get_basename (path); /* some services give whole paths */
  remote->is_folder = among_folders || is_folder (self->call, entry);
  if (remote->is_folder && remote->id == NULL && self->call->reply.id != NULL)
    return hoist_api_report_missing (self->call, "id", error);

  self->offset++;
  if (!g_hash_table_contains (self->names, remote->name))
    {
      g_hash_table_add (self->names, remote->name);
      g_ptr_array_add (self->entries, g_steal_pointer (&remote));
    }
  return TRUE;
}

static gboolean
add_entries (HoistApiListing *self, JsonNode *page, gboolean folders, GError **error)
{
  const char *path = folders ? self->call->reply.folders : self->call->reply.entries;
  JsonNode *node = hoist_json_find (page, path);

  if (path == NULL || (node != NULL ? JSON_NODE_HOLDS_NULL (node) : self->call->omits_empty_lists))
    return TRUE;
  if (node == NULL || !JSON_NODE_HOLDS_ARRAY (node))
    return hoist_api_report_missing (self->call, folders ? "folders" : "entries", error);

  for (guint i = 0; i < json_array_get_length (json_node_get_array (node)); i++)
    if (!add_entry (self, json_array_get_element (json_node_get_array (node), i), folders, error))
      return FALSE;
  return TRUE;
}

/* @node is a first page of @count entries, or an object in it. */
static gboolean
tells_of_more (JsonNode *node, gint64 count, gboolean doubts_full_page)
{
  JsonObjectIter iter;
  const char *name;
  JsonNode *member;

  if (!JSON_NODE_HOLDS_OBJECT (node))
    return FALSE;

  json_object_iter_init (&iter, json_node_get_object (node));
  while (json_object_iter_next (&iter, &name, &member))
    {
      g_autofree char *value = hoist_json_find_text (member, "$");
      gint64 number = hoist_text_to_count (value);
      gboolean is_set = JSON_NODE_HOLDS_OBJECT (member) ||
                        (value != NULL && number != 0 && !g_str_equal (value, "false"));

      if ((is_set && hoist_text_matches (NEXT_PAGE, name)) ||
          (number > count && hoist_text_matches (ENTRY_TOTAL, name)) ||
          (number > 1 && hoist_text_matches (PAGE_TOTAL, name)) ||
          (doubts_full_page && number == count && count > 0 &&
           hoist_text_matches (PAGE_LENGTH, name)) ||
          (hoist_text_matches (ENVELOPE, name) && tells_of_more (member, count, doubts_full_page)))
        return TRUE;
    }
  return FALSE;
}

gboolean
hoist_api_listing_add_page (HoistApiListing *self,
                            JsonNode *page,
                            const char *link_header,
                            GError **error)
{
  const HoistCall *call = self->call;
  JsonNode *more_node = hoist_json_find (page, call->reply.more);
  g_autofree char *more = hoist_json_find_text (page, call->reply.more);
  g_autofree char *old_cursor = g_steal_pointer (&self->cursor);
  guint64 old_offset = self->offset;
  guint old_count = self->entries->len;

  if (!add_entries (self, page, FALSE, error) || !add_entries (self, page, TRUE, error))
    return FALSE;

  /* The names on other pages would pass for free, and their files could be overwritten. */
  if ((call->uses & HOIST_USES_PAGING) == 0 &&
      (tells_of_more (page, (gint64) self->offset, TRUE) ||
       hoist_text_matches ("(?i);\\s*rel=\"?next\\b", link_header)))
    return HOIST_FAIL (error, HOIST_ERROR_SETUP,
                       _ ("The server splits its listings into pages. Make “list” in the profile "
                          "ask for the next one, with {cursor}, {page} or {offset}."));

  self->pages++;
  self->barren_pages = self->entries->len > old_count ? 0 : self->barren_pages + 1;
  self->cursor = hoist_json_find_text (page, call->reply.cursor);
  self->promises_more = self->cursor != NULL || (more != NULL && !g_str_equal (more, "false"));

  if ((call->uses & HOIST_USES_PAGING) == 0 || g_strcmp0 (more, "false") == 0 ||
      (more_node != NULL && JSON_NODE_HOLDS_NULL (more_node)))
    self->is_complete = TRUE;
  else if (call->reply.cursor == NULL || self->cursor != NULL)
    self->is_complete = self->offset == old_offset && g_strcmp0 (self->cursor, old_cursor) == 0;
  /* A cursor whose place is mistyped would end every listing after its first page. */
  else if (g_strcmp0 (more, "true") == 0 ||
           (self->pages == 1 && hoist_json_find (page, call->reply.cursor) == NULL &&
            tells_of_more (page, (gint64) self->offset, FALSE)))
    return hoist_api_report_missing (call, "cursor", error);
  else
    self->is_complete = TRUE;

  if (self->is_complete || (self->barren_pages < MAX_BARREN_PAGES && self->pages < MAX_PAGES &&
                            self->entries->len < MAX_ENTRIES))
    return TRUE;

  return HOIST_FAIL (error, HOIST_ERROR_FAILED,
                     _ ("The server’s listing of this folder does not end. Check how “list” in "
                        "the profile asks for the next page."));
}
