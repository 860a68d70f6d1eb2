#include "config.h"

#include "destinations/hoist-api-reply.h"

#include "destinations/hoist-failure.h"
#include "destinations/hoist-text.h"

gboolean
hoist_api_report_missing (const HoistCall *call, const char *field, GError **error)
{
  return HOIST_FAIL (
    error, HOIST_ERROR_FAILED,
    _ ("The server’s reply does not hold what “%s.reply.%s” in the profile points to. "
       "Check the profile."),
    call->field, field);
}

/* From Unix seconds or ISO 8601. */
static gint64
find_time (JsonNode *node, const char *path)
{
  gint64 seconds = hoist_json_find_count (node, path);
  g_autofree char *text = seconds < 0 ? hoist_json_find_text (node, path) : NULL;
  g_autoptr (GDateTime) time = text != NULL ? g_date_time_new_from_iso8601 (text, NULL) : NULL;

  return time != NULL ? g_date_time_to_unix (time) : MAX (seconds, 0);
}

HoistRemote *
hoist_api_read_remote (const HoistCall *call, JsonNode *node)
{
  HoistRemote *remote = hoist_remote_new (NULL);
  g_autofree char *md5 = hoist_json_find_text (node, call->reply.md5);

  remote->id = hoist_json_find_text (node, call->reply.id);
  remote->size = hoist_json_find_count (node, call->reply.size);
  remote->mtime = find_time (node, call->reply.mtime);
  remote->md5 = hoist_text_to_md5 (md5);
  remote->version = hoist_json_find_text (node, call->reply.version);
  return remote;
}

gboolean
hoist_api_reply_explain (const HoistProfile *profile, const HoistReply *reply, GError **error)
{
  g_autoptr (JsonNode) root = hoist_json_parse (reply->body, NULL);
  JsonNode *said = hoist_json_find (root, profile->error_path);
  g_autofree char *reason =
    said == NULL || JSON_NODE_HOLDS_NULL (said) || JSON_NODE_HOLDS_VALUE (said)
      ? hoist_json_find_text (said, "$")
      : json_to_string (said, FALSE);
  /* Written anew, JSON has the escapes that hoist_text_quote() knows. */
  g_autofree char *body =
    root != NULL ? json_to_string (root, FALSE) : hoist_reply_get_text (reply);
  g_autofree char *quoted = hoist_text_quote (body, profile->secret);

  hoist_error_set_detail (*error, "%s\n%s", reply->summary, quoted);
  if (reason != NULL && g_error_matches (*error, HOIST_ERROR, HOIST_ERROR_FAILED))
    {
      g_autofree char *words = hoist_text_quote (reason, profile->secret);
      g_autofree char *message = g_strdup_printf (_ ("The server says: %s"), words);

      hoist_reword (*error, HOIST_ERROR_FAILED, message);
    }
  return FALSE;
}

gboolean
hoist_api_reply_check (const HoistProfile *profile,
                       const HoistCall *call,
                       const HoistReply *reply,
                       GError **error)
{
  gboolean writes = call != &profile->list && call != &profile->download;
  g_autofree char *text = hoist_reply_get_text (reply);

  if (writes && reply->status == call->taken_status)
    g_set_error_literal (error, HOIST_ERROR, HOIST_ERROR_EXISTS,
                         _ ("The server already has something of this name."));
  else if ((call->uses & HOIST_USES_HASH) && reply->status == SOUP_STATUS_BAD_REQUEST &&
           hoist_text_matches ("(?i)md5|digest", text))
    hoist_fail_damaged (reply, error);
  /* The content type alone proves little: PHP gives it to every reply. */
  else if (hoist_reply_is_web_page (reply) && hoist_text_matches ("^\\s*<", text))
    hoist_reply_fail_login_page (reply, error);
  else if (writes && reply->status == SOUP_STATUS_NOT_FOUND)
    g_set_error (error, HOIST_ERROR, HOIST_ERROR_NOT_FOUND,
                 _ ("The server has no such folder or address. Check “%s.url” in the profile."),
                 call->field);
  else if (hoist_reply_check (reply, error))
    return TRUE;
  return hoist_api_reply_explain (profile, reply, error);
}

JsonNode *
hoist_api_reply_parse (const HoistProfile *profile, const HoistReply *reply, GError **error)
{
  JsonNode *root = hoist_json_parse (reply->body, NULL);

  if (root == NULL)
    {
      g_set_error_literal (
        error, HOIST_ERROR, HOIST_ERROR_FAILED,
        _ ("The server’s reply is not JSON. Check the addresses in the profile."));
      hoist_api_reply_explain (profile, reply, error);
    }
  return root;
}

/* A promised id that is missing is an error, since some services report failure with 200. */
HoistRemote *
hoist_api_reply_read_created (const HoistProfile *profile,
                              const HoistCall *call,
                              const HoistReply *reply,
                              goffset size,
                              GError **error)
{
  const HoistReplyPaths *paths = &call->reply;
  g_autoptr (JsonNode) root = NULL;
  g_autoptr (HoistRemote) remote = NULL;
  /* Services leave out the size of an empty file, and the hash of a large one. */
  gboolean is_ordinary = size > 0 && size <= HOIST_SMALL_FILE_SIZE;
  const char *missing;

  if (paths->id == NULL && paths->size == NULL && paths->md5 == NULL && paths->version == NULL)
    return hoist_remote_new (NULL);

  root = hoist_api_reply_parse (profile, reply, error);
  if (root == NULL)
    return NULL;

  remote = hoist_api_read_remote (call, root);
  if (paths->id != NULL && remote->id == NULL)
    missing = "id";
  else if (is_ordinary && paths->size != NULL && hoist_json_find (root, paths->size) == NULL)
    missing = "size";
  else if (is_ordinary && paths->md5 != NULL && hoist_json_find (root, paths->md5) == NULL)
    missing = "md5";
  else
    return g_steal_pointer (&remote);

  hoist_api_report_missing (call, missing, error);
  hoist_api_reply_explain (profile, reply, error);
  return NULL;
}
