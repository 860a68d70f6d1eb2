#include "config.h"

#include "destinations/hoist-api-request.h"

/* The text of a body, and the place in it where the file goes. */
typedef struct
{
  const HoistValues *values;
  GString *text;
  gsize file_at;
} Draft;

static gboolean
is_text (JsonNode *node, const char *text)
{
  return JSON_NODE_HOLDS_VALUE (node) && g_strcmp0 (json_node_get_string (node), text) == 0;
}

static gboolean
add_headers (HoistApiRequest *self, JsonNode *headers, const HoistValues *values, GError **error)
{
  JsonObjectIter iter;
  const char *name;
  JsonNode *template;

  if (headers == NULL)
    return TRUE;

  json_object_iter_init_ordered (&iter, json_node_get_object (headers));
  while (json_object_iter_next_ordered (&iter, &name, &template))
    {
      g_autoptr (GString) value = g_string_new (NULL);

      if (!hoist_template_append (value, json_node_get_string (template), HOIST_PLACE_HEADER,
                                  values, error))
        return FALSE;
      soup_message_headers_replace (self->headers, name, value->str);
    }
  return TRUE;
}

static gboolean
write_form (Draft *draft, JsonNode *form, const char *boundary, GError **error)
{
  GString *out = draft->text;
  JsonObjectIter iter;
  const char *name;
  JsonNode *template;

  json_object_iter_init_ordered (&iter, json_node_get_object (form));
  while (json_object_iter_next_ordered (&iter, &name, &template))
    {
      g_string_append_printf (out, "--%s\r\nContent-Disposition: form-data; name=\"%s\"", boundary,
                              name);
      if (is_text (template, "{content}"))
        {
          if (!hoist_template_append (out, "; filename=\"{name}\"\r\nContent-Type: {type}\r\n\r\n",
                                      HOIST_PLACE_HEADER, draft->values, error))
            return FALSE;
          draft->file_at = out->len;
        }
      else
        {
          g_string_append (out, "\r\n\r\n");
          hoist_template_append (out, json_node_get_string (template), HOIST_PLACE_TEXT,
                                 draft->values, NULL);
        }
      g_string_append (out, "\r\n");
    }
  g_string_append_printf (out, "--%s--\r\n", boundary);
  return TRUE;
}

static void write_json (Draft *draft, JsonNode *node);

static void
write_element (JsonArray *array, guint index, JsonNode *node, gpointer user_data)
{
  Draft *draft = user_data;

  if (index > 0)
    g_string_append_c (draft->text, ',');
  write_json (draft, node);
}

static void
write_member (JsonObject *object, const char *name, JsonNode *node, gpointer user_data)
{
  Draft *draft = user_data;

  if (is_text (node, "{cursor}") && draft->values->of[HOIST_VALUE_CURSOR] == NULL)
    return;

  if (draft->text->str[draft->text->len - 1] != '{')
    g_string_append_c (draft->text, ',');
  hoist_json_append_string (draft->text, name);
  g_string_append_c (draft->text, ':');
  write_json (draft, node);
}

static void
write_json (Draft *draft, JsonNode *node)
{
  GString *out = draft->text;

  if (JSON_NODE_HOLDS_OBJECT (node))
    {
      g_string_append_c (out, '{');
      json_object_foreach_member (json_node_get_object (node), write_member, draft);
      g_string_append_c (out, '}');
    }
  else if (JSON_NODE_HOLDS_ARRAY (node))
    {
      g_string_append_c (out, '[');
      json_array_foreach_element (json_node_get_array (node), write_element, draft);
      g_string_append_c (out, ']');
    }
  else if (json_node_get_value_type (node) == G_TYPE_STRING)
    {
      hoist_template_append (out, json_node_get_string (node), HOIST_PLACE_JSON, draft->values,
                             NULL);
      if (is_text (node, "{content}"))
        draft->file_at = out->len - 1;
    }
  else
    {
      g_autofree char *constant = json_to_string (node, FALSE);

      g_string_append (out, constant);
    }
}

static gboolean
add_body (HoistApiRequest *self,
          const HoistCall *call,
          const HoistValues *values,
          HoistBody *file,
          GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);
  Draft draft = { values, text, 0 };
  g_autofree char *prefix = NULL;

  if (call->form != NULL)
    {
      g_autofree char *boundary = g_uuid_string_random ();
      g_autofree char *type = g_strconcat ("multipart/form-data; boundary=", boundary, NULL);

      soup_message_headers_replace (self->headers, "Content-Type", type);
      if (!write_form (&draft, call->form, boundary, error))
        return FALSE;
    }
  else
    write_json (&draft, call->json);

  if (file == NULL)
    {
      self->body = hoist_body_new_text (text->str);
      return TRUE;
    }

  if (call->json != NULL)
    file = self->encoded = hoist_body_new_base64 (file);
  prefix = g_strndup (text->str, draft.file_at);
  self->body = hoist_body_new_wrapped (prefix, file, text->str + draft.file_at);
  return TRUE;
}

HoistApiRequest *
hoist_api_request_new (const HoistProfile *profile,
                       const HoistCall *call,
                       const HoistValues *values,
                       HoistBody *file,
                       GError **error)
{
  g_autoptr (HoistApiRequest) self = g_new0 (HoistApiRequest, 1);

  self->url = g_string_new (profile->base_url);
  self->headers = soup_message_headers_new (SOUP_MESSAGE_HEADERS_REQUEST);

  if (call != &profile->download)
    soup_message_headers_replace (self->headers, "Accept", "application/json, */*;q=0.1");
  if (call->json != NULL || file != NULL)
    soup_message_headers_replace (self->headers, "Content-Type",
                                  call->json != NULL ? "application/json"
                                                     : "application/octet-stream");

  if (!hoist_template_append (self->url, call->url, HOIST_PLACE_URL, values, error) ||
      !add_headers (self, profile->headers, values, error) ||
      !add_headers (self, call->headers, values, error) ||
      ((call->form != NULL || call->json != NULL) && !add_body (self, call, values, file, error)))
    return NULL;

  return g_steal_pointer (&self);
}

void
hoist_api_request_free (HoistApiRequest *self)
{
  g_string_free (self->url, TRUE);
  soup_message_headers_unref (self->headers);
  g_clear_pointer (&self->body, hoist_body_free);
  g_clear_pointer (&self->encoded, hoist_body_free);
  g_free (self);
}
