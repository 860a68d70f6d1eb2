#include "config.h"

#include "destinations/hoist-failure.h"
#include "destinations/hoist-profile.h"

#define FORMAT_VERSION 1

#define FOLDER_VALUES (HOIST_USES (SECRET) | HOIST_USES (FOLDER_PATH) | HOIST_USES (FOLDER_ID))
#define NAMING_VALUES (HOIST_USES (NAME) | HOIST_USES (PATH))
#define ENTRY_VALUES (FOLDER_VALUES | NAMING_VALUES)
#define FILE_VALUES                                                                                \
  (ENTRY_VALUES | HOIST_USES_HASH | HOIST_USES (SIZE) | HOIST_USES (MTIME) |                       \
   HOIST_USES (MTIME_ISO) | HOIST_USES (TYPE) | HOIST_USES (CONTENT))

typedef enum
{
  TYPE_TEXT,
  TYPE_PATH,
  TYPE_NUMBER,
  TYPE_BOOLEAN,
  TYPE_OBJECT,
} Type;

/* A member that an object may have, and the variable that it goes to. */
typedef struct
{
  const char *name;
  Type type;
  gpointer target;
  gboolean required;
} Field;

/* Returns FALSE. @parent may be NULL. */
static gboolean
fail (GError **error, const char *parent, const char *name, const char *problem)
{
  g_autofree char *field = parent != NULL ? g_strjoin (".", parent, name, NULL) : g_strdup (name);

  g_strdelimit (field, "\a\b\t\n\v\f\r\033", ' ');
  /* Translators: the name of a field in a JSON file, and what is wrong with it. */
  return HOIST_FAIL (error, HOIST_ERROR_SETUP, _ ("Correct “%s” in the profile: %s."), field,
                     problem);
}

static gboolean
holds (JsonNode *node, GType type)
{
  return JSON_NODE_HOLDS_VALUE (node) && json_node_get_value_type (node) == type;
}

/* Returns what is wrong, or NULL. */
static const char *
read_field (const Field *field, JsonNode *node)
{
  switch (field->type)
    {
    case TYPE_NUMBER:
      if (!holds (node, G_TYPE_INT64))
        return _ ("it must be a whole number, without quotation marks");
      *(gint64 *) field->target = json_node_get_int (node);
      return NULL;
    case TYPE_BOOLEAN:
      if (!holds (node, G_TYPE_BOOLEAN))
        return _ ("it must be true or false, without quotation marks");
      *(gboolean *) field->target = json_node_get_boolean (node);
      return NULL;
    case TYPE_OBJECT:
      if (!JSON_NODE_HOLDS_OBJECT (node))
        return _ ("it must be an object, in braces");
      *(JsonNode **) field->target = node;
      return NULL;
    default:
      if (!holds (node, G_TYPE_STRING))
        return _ ("it must be text, in quotation marks");
      if (field->type == TYPE_PATH && !hoist_json_path_is_valid (json_node_get_string (node)))
        return _ ("it must be the JSONPath of one value or array, such as $.data.id, with no “*”");
      *(const char **) field->target = json_node_get_string (node);
      return NULL;
    }
}

/* @fields ends with one that has no name. A misspelt member is an error, as it may guard data. */
static gboolean
read_fields (JsonNode *node, const char *parent, const Field *fields, GError **error)
{
  JsonObject *object = json_node_get_object (node);
  g_autoptr (GList) names = json_object_get_members (object);

  for (GList *l = names; l != NULL; l = l->next)
    {
      const Field *field = fields;
      const char *problem;

      while (field->name != NULL && !g_str_equal (field->name, l->data))
        field++;

      if (field->name != NULL)
        problem = read_field (field, json_object_get_member (object, l->data));
      else
        problem = g_str_equal (l->data, "comment") ? NULL : _ ("there is no such field here");
      if (problem != NULL)
        return fail (error, parent, l->data, problem);
    }

  for (const Field *field = fields; field->name != NULL; field++)
    if (field->required && !json_object_has_member (object, field->name))
      return fail (error, parent, field->name, _ ("it is missing"));
  return TRUE;
}

static gboolean
check_template (const char *template,
                const char *parent,
                const char *name,
                HoistPlace place,
                guint allowed,
                guint *used,
                GError **error)
{
  g_autoptr (GError) problem = NULL;

  /* A request carries the file once, in its body. */
  if (place == HOIST_PLACE_URL || place == HOIST_PLACE_HEADER || (*used & HOIST_USES (CONTENT)))
    allowed &= ~HOIST_USES (CONTENT);

  return hoist_template_check (template, place, allowed, used, &problem) ||
         fail (error, parent, name, problem->message);
}

static gboolean
matches (const char *pattern, const char *text)
{
  return g_regex_match_simple (pattern, text, G_REGEX_CASELESS | G_REGEX_DOLLAR_ENDONLY, 0);
}

static const char *
find_header_problem (const char *name, const char *value)
{
  if (!matches ("^[-a-z0-9_.]+$", name))
    return _ ("a header’s name has only letters, digits and hyphens");
  if (matches ("^(host|content-length|transfer-encoding|connection|expect)$", name))
    return _ ("Hoist sets this header itself");
  if (matches ("authorization$|api-?key$|token$|^cookie$", name) &&
      strstr (value, "{secret") == NULL)
    return _ ("write {secret} in place of the token, and Hoist will ask for it");
  return NULL;
}

/* Headers, a form, or any JSON value. */
static gboolean
check_templates (JsonNode *node,
                 const char *parent,
                 const char *name,
                 HoistPlace place,
                 guint allowed,
                 guint *used,
                 GError **error)
{
  g_autofree char *field = parent != NULL ? g_strjoin (".", parent, name, NULL) : g_strdup (name);
  g_autoptr (GList) children = NULL;

  if (node == NULL)
    return TRUE;
  if (holds (node, G_TYPE_STRING))
    return check_template (json_node_get_string (node), parent, name, place, allowed, used, error);

  if (JSON_NODE_HOLDS_ARRAY (node))
    {
      children = json_array_get_elements (json_node_get_array (node));
      for (GList *l = children; l != NULL; l = l->next)
        if (!check_templates (l->data, parent, name, place, allowed, used, error))
          return FALSE;
    }
  else if (JSON_NODE_HOLDS_OBJECT (node))
    {
      children = json_object_get_members (json_node_get_object (node));
      for (GList *l = children; l != NULL; l = l->next)
        {
          JsonNode *child = json_object_get_member (json_node_get_object (node), l->data);
          const char *problem = NULL;

          if (place != HOIST_PLACE_JSON && !holds (child, G_TYPE_STRING))
            problem = _ ("it must be text, in quotation marks");
          else if (place == HOIST_PLACE_HEADER)
            problem = find_header_problem (l->data, json_node_get_string (child));
          else if (place == HOIST_PLACE_TEXT && !matches ("^[^\"\\\\\\x00-\\x1f]+$", l->data))
            problem = _ ("a form field cannot have this name");

          if (problem != NULL)
            return fail (error, field, l->data, problem);
          if (!check_templates (child, field, l->data, place, allowed, used, error))
            return FALSE;
        }
    }
  return TRUE;
}

static gboolean
read_reply (HoistCall *call, JsonNode *node, guint allowed, GError **error)
{
  g_autofree char *parent = g_strconcat (call->field, ".reply", NULL);
  HoistReplyPaths *paths = &call->reply;
  const Field fields[] = {
    { "entries", TYPE_PATH, &paths->entries, TRUE },
    { "name", TYPE_PATH, &paths->name, TRUE },
    { "folders", TYPE_PATH, &paths->folders, FALSE },
    { "omits_empty_lists", TYPE_BOOLEAN, &call->omits_empty_lists, FALSE },
    { "kind", TYPE_PATH, &paths->kind, FALSE },
    { "folder_kind", TYPE_TEXT, &call->folder_kind, FALSE },
    { "folder_bits", TYPE_NUMBER, &call->folder_bits, FALSE },
    { "mtime", TYPE_PATH, &paths->mtime, FALSE },
    { "cursor", TYPE_PATH, &paths->cursor, (call->uses & HOIST_USES (CURSOR)) != 0 },
    { "more", TYPE_PATH, &paths->more, FALSE },
    { "size", TYPE_PATH, &paths->size, FALSE },
    { "md5", TYPE_PATH, &paths->md5, FALSE },
    { "version", TYPE_PATH, &paths->version, FALSE },
    { "id", TYPE_PATH, &paths->id, FALSE },
    { 0 },
  };
  const Field *first = fields;

  /* A listing takes them all, an upload those from the size on, a new folder only the id. */
  if ((allowed & HOIST_USES_PAGING) == 0)
    while (first->target != ((allowed & HOIST_USES (CONTENT)) ? &paths->size : &paths->id))
      first++;

  return node == NULL || read_fields (node, parent, first, error);
}

static gboolean
read_call (HoistProfile *self,
           HoistCall *call,
           const char *name,
           JsonNode *node,
           guint allowed,
           GError **error)
{
  JsonNode *reply = NULL;
  const Field fields[] = {
    { "method", TYPE_TEXT, &call->method, TRUE },
    { "url", TYPE_TEXT, &call->url, TRUE },
    { "headers", TYPE_OBJECT, &call->headers, FALSE },
    { "form", TYPE_OBJECT, &call->form, FALSE },
    { "json", TYPE_OBJECT, &call->json, FALSE },
    { "taken_status", TYPE_NUMBER, &call->taken_status, FALSE },
    { "reply", TYPE_OBJECT, &reply, call == &self->list },
    { 0 },
  };
  guint *used = &call->uses;

  call->field = name;
  call->taken_status = 409;
  if (node == NULL)
    return TRUE;
  if (!read_fields (node, name, fields, error))
    return FALSE;

  if (!g_regex_match_simple ("^(GET|POST|PUT|PATCH|MKCOL)\\z", call->method, 0, 0))
    return fail (error, name, "method", _ ("it must be GET, POST, PUT, PATCH or MKCOL"));
  if (call->url[0] != '/' && call->url[0] != '?')
    return fail (error, name, "url", _ ("it follows “base_url”, so it starts with “/” or “?”"));
  if (call->form != NULL && call->json != NULL)
    return fail (error, name, "json", _ ("a request has “form” or “json”, not both"));
  if (call->taken_status < 400 || call->taken_status > 599)
    return fail (error, name, "taken_status", _ ("it must be from 400 to 599"));

  if (!check_templates (self->headers, NULL, "headers", HOIST_PLACE_HEADER, HOIST_USES (SECRET),
                        used, error) ||
      !check_template (call->url, name, "url", HOIST_PLACE_URL, allowed, used, error) ||
      !check_templates (call->headers, name, "headers", HOIST_PLACE_HEADER, allowed, used, error) ||
      !check_templates (call->form, name, "form", HOIST_PLACE_TEXT, allowed, used, error) ||
      !check_templates (call->json, name, "json", HOIST_PLACE_JSON, allowed, used, error))
    return FALSE;

  if ((allowed & HOIST_USES (CONTENT)) && (call->form != NULL || call->json != NULL))
    {
      if ((*used & HOIST_USES (CONTENT)) == 0)
        return fail (error, name, call->form != NULL ? "form" : "json",
                     _ ("one of its values must be {content}"));
      if (call->form != NULL)
        *used |= HOIST_USES (NAME) | HOIST_USES (TYPE); /* in the headers of the file's part */
    }
  return read_reply (call, reply, allowed, error);
}

/* Otherwise files of different names or folders would all go to one place. */
static gboolean
check_addressing (const HoistProfile *self, const HoistCall *call, GError **error)
{
  guint placing = HOIST_USES (PATH) | HOIST_USES (FOLDER_PATH) | HOIST_USES (FOLDER_ID);

  if (call->method == NULL)
    return TRUE;

  if (call->uses & HOIST_USES (ID))
    return self->list.reply.id != NULL ||
           fail (error, "list.reply", "id", _ ("it is missing, and {id} comes from there"));
  if (call != &self->list && (call->uses & NAMING_VALUES) == 0)
    return fail (error, NULL, call->field, _ ("it must use {name} or {path}"));
  if ((call->uses & placing) == 0)
    return fail (
      error, NULL, call->field,
      _ ("it must say which folder is meant, with {folder_id}, {folder_path} or {path}"));
  return TRUE;
}

static gboolean
check_listing (const HoistProfile *self, GError **error)
{
  const HoistCall *list = &self->list;

  if (list->reply.kind == NULL && list->reply.folders == NULL)
    return fail (error, "list.reply", "kind", _ ("it is missing, and tells folders from files"));
  if (list->reply.cursor != NULL && (list->uses & HOIST_USES (CURSOR)) == 0)
    return fail (error, "list.reply", "cursor", _ ("the request must send it back as {cursor}"));
  if (list->reply.more != NULL && (list->uses & HOIST_USES_PAGING) == 0)
    return fail (error, "list.reply", "more", _ ("the request needs {cursor}, {page} or {offset}"));
  if (list->reply.id == NULL && hoist_profile_uses (self, HOIST_USES (FOLDER_ID)))
    return fail (error, "list.reply", "id", _ ("it is missing, and {folder_id} comes from there"));
  return TRUE;
}

static gboolean
check_consistency (const HoistProfile *self, GError **error)
{
  if (self->list.method == NULL && self->taken_name == HOIST_TAKEN_UNSTATED)
    return fail (error, NULL, "taken_name",
                 _ ("without “list”, it must say what the server does with a name that is taken: "
                    "refuse, replace or keep-both"));
  if (self->create_folder.reply.id == NULL && hoist_profile_uses (self, HOIST_USES (FOLDER_ID)))
    return fail (error, "create_folder.reply", "id",
                 _ ("it is missing, and {folder_id} comes from there"));
  if (self->replace.method != NULL && !self->atomic)
    return fail (error, NULL, "atomic",
                 _ ("Hoist replaces files only where this is true, so that an upload that breaks "
                    "off leaves the old file whole"));
  if (self->checks_md5 && (self->upload.uses & HOIST_USES_HASH) == 0)
    return fail (error, NULL, "checks_md5", _ ("“upload” must send {md5} or {md5_base64}"));

  return (self->list.method == NULL || check_listing (self, error)) &&
         check_addressing (self, &self->create_folder, error) &&
         check_addressing (self, &self->upload, error) &&
         check_addressing (self, &self->replace, error) &&
         check_addressing (self, &self->list, error) &&
         check_addressing (self, &self->download, error);
}

static gboolean
read_base_url (HoistProfile *self, const char *text, GError **error)
{
  g_autofree char *trimmed = g_strstrip (g_strdup (text));
  g_autoptr (GUri) uri = NULL;

  if (matches ("^https?://[^/@?#{}\\s]+(/[^?#{}]*)?$", trimmed))
    uri = g_uri_parse (trimmed, G_URI_FLAGS_ENCODED | G_URI_FLAGS_SCHEME_NORMALIZE, NULL);
  if (uri == NULL || *g_uri_get_host (uri) == '\0')
    return fail (
      error, NULL, "base_url",
      _ ("it must be like https://example.org/api, with no password, placeholder or “?”"));

  self->base_url = g_uri_to_string (uri);
  while (g_str_has_suffix (self->base_url, "/"))
    self->base_url[strlen (self->base_url) - 1] = '\0';
  return TRUE;
}

static gboolean
read_taken_name (HoistProfile *self, const char *text, GError **error)
{
  static const char *const choices[] = { NULL, "refuse", "replace", "keep-both" };

  for (self->taken_name = 0; self->taken_name < G_N_ELEMENTS (choices); self->taken_name++)
    if (g_strcmp0 (text, choices[self->taken_name]) == 0)
      return TRUE;
  return fail (error, NULL, "taken_name", _ ("it must be refuse, replace or keep-both"));
}

static gboolean
read_profile (HoistProfile *self, GError **error)
{
  JsonNode *create_folder = NULL, *upload = NULL, *replace = NULL, *list = NULL, *download = NULL;
  gint64 version = 0;
  const char *name = NULL; /* for whoever reads the file */
  const char *base_url = "";
  const char *taken_name = NULL;
  const Field fields[] = {
    { "version", TYPE_NUMBER, &version, TRUE },
    { "name", TYPE_TEXT, &name, FALSE },
    { "base_url", TYPE_TEXT, &base_url, TRUE },
    { "user", TYPE_TEXT, &self->user, FALSE },
    { "headers", TYPE_OBJECT, &self->headers, FALSE },
    { "root_id", TYPE_TEXT, &self->root_id, FALSE },
    { "error", TYPE_PATH, &self->error_path, FALSE },
    { "taken_name", TYPE_TEXT, &taken_name, FALSE },
    { "atomic", TYPE_BOOLEAN, &self->atomic, FALSE },
    { "case_sensitive", TYPE_BOOLEAN, &self->case_sensitive, FALSE },
    { "checks_md5", TYPE_BOOLEAN, &self->checks_md5, FALSE },
    { "create_folder", TYPE_OBJECT, &create_folder, TRUE },
    { "upload", TYPE_OBJECT, &upload, TRUE },
    { "replace", TYPE_OBJECT, &replace, FALSE },
    { "list", TYPE_OBJECT, &list, FALSE },
    { "download", TYPE_OBJECT, &download, FALSE },
    { 0 },
  };

  if (!JSON_NODE_HOLDS_OBJECT (self->root))
    return fail (error, NULL, "$", _ ("it must be an object, in braces"));
  if (hoist_json_find_count (self->root, "$.version") > FORMAT_VERSION)
    return fail (error, NULL, "version", _ ("this Hoist reads version 1; a later one may read it"));
  if (!read_fields (self->root, NULL, fields, error))
    return FALSE;
  if (version != FORMAT_VERSION)
    return fail (error, NULL, "version", _ ("it must be 1"));

  return read_base_url (self, base_url, error) && read_taken_name (self, taken_name, error) &&
         read_call (self, &self->create_folder, "create_folder", create_folder, ENTRY_VALUES,
                    error) &&
         read_call (self, &self->upload, "upload", upload, FILE_VALUES, error) &&
         read_call (self, &self->replace, "replace", replace, FILE_VALUES | HOIST_USES (ID),
                    error) &&
         read_call (self, &self->list, "list", list, FOLDER_VALUES | HOIST_USES_PAGING, error) &&
         read_call (self, &self->download, "download", download, ENTRY_VALUES | HOIST_USES (ID),
                    error) &&
         check_consistency (self, error);
}

HoistProfile *
hoist_profile_parse (GBytes *text, GError **error)
{
  g_autoptr (HoistProfile) self = g_new0 (HoistProfile, 1);
  g_autoptr (GError) problem = NULL;

  if (g_bytes_get_size (text) > HOIST_PROFILE_MAX_SIZE)
    return HOIST_FAIL_NULL (
      error, HOIST_ERROR_SETUP,
      _ ("This file is over 64 KiB, too large for a profile. Choose another."));

  self->root = hoist_json_parse (text, &problem);
  if (self->root == NULL)
    return HOIST_FAIL_NULL (error, HOIST_ERROR_SETUP,
                            _ ("Correct the profile, which is not valid JSON: %s."),
                            problem->message);
  return read_profile (self, error) ? g_steal_pointer (&self) : NULL;
}

HoistProfile *
hoist_profile_load (const char *path, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFileInputStream) stream = NULL;
  g_autoptr (GError) problem = NULL;
  g_autoptr (GBytes) text = NULL;

  if (g_file_test (path, G_FILE_TEST_IS_REGULAR) || !g_file_test (path, G_FILE_TEST_EXISTS))
    stream = g_file_read (file, NULL, &problem);
  if (stream != NULL)
    text = g_input_stream_read_bytes (G_INPUT_STREAM (stream), HOIST_PROFILE_MAX_SIZE + 1, NULL,
                                      &problem);
  if (text != NULL)
    return hoist_profile_parse (text, error);

  return HOIST_FAIL_NULL (error, HOIST_ERROR_SETUP, _ ("The profile cannot be read. %s"),
                          problem != NULL ? problem->message : _ ("Choose an ordinary file."));
}

void
hoist_profile_free (HoistProfile *self)
{
  g_clear_pointer (&self->root, json_node_unref);
  g_free (self->base_url);
  g_free (self->secret);
  g_free (self);
}

gboolean
hoist_profile_uses (const HoistProfile *self, guint values)
{
  return ((self->create_folder.uses | self->upload.uses | self->replace.uses | self->list.uses |
           self->download.uses) &
          values) != 0;
}

gboolean
hoist_profile_needs_secret (const HoistProfile *self)
{
  return self->user != NULL || hoist_profile_uses (self, HOIST_USES (SECRET));
}
