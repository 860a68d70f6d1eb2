#include "config.h"

#include "destinations/hoist-api-listing.h"
#include "destinations/hoist-api-reply.h"
#include "destinations/hoist-api-request.h"
#include "destinations/hoist-api.h"
#include "destinations/hoist-failure.h"
#include "destinations/hoist-text.h"

/* A service may take minutes to scan or convert a larger file before it answers. */
#define PAGE_ZERO_TRIES 4
#define SLOW_REPLY_SIZE ((goffset) 16 * 1024 * 1024)

typedef struct
{
  HoistProfile *profile;
  HoistTransport *second_opinion; /* keeps no connection */
  guint first_page;               /* 0 or 1 */
} HoistApiPrivate;

G_DEFINE_TYPE_WITH_PRIVATE (HoistApi, hoist_api, HOIST_TYPE_DESTINATION)

static HoistApiPrivate *
get_private (HoistDestination *self)
{
  return hoist_api_get_instance_private (HOIST_API (self));
}

static HoistValues
describe_target (const HoistProfile *profile, const HoistTarget *target)
{
  const char *folder_id = target->folder.id != NULL ? target->folder.id : profile->root_id;

  return (HoistValues){ {
    [HOIST_VALUE_SECRET] = g_strdup (profile->secret),
    [HOIST_VALUE_FOLDER_PATH] = g_strdup (target->folder.path),
    [HOIST_VALUE_FOLDER_ID] = g_strdup (folder_id),
    [HOIST_VALUE_NAME] = g_strdup (target->name),
    [HOIST_VALUE_PATH] = hoist_target_get_path (target),
    [HOIST_VALUE_ID] = g_strdup (target->known_id),
  } };
}

static void
describe_file (const HoistCall *call, const HoistTarget *target, HoistValues *values)
{
  gint64 seconds = target->stamp.mtime_ns / (G_USEC_PER_SEC * G_GINT64_CONSTANT (1000));

  values->of[HOIST_VALUE_SIZE] = g_strdup_printf ("%" G_GOFFSET_FORMAT, target->stamp.size);
  values->of[HOIST_VALUE_MTIME] = g_strdup_printf ("%" G_GINT64_FORMAT, seconds);

  if (call->uses & HOIST_USES (MTIME_ISO))
    {
      g_autoptr (GDateTime) time = g_date_time_new_from_unix_utc (seconds);

      values->of[HOIST_VALUE_MTIME_ISO] = time != NULL ? g_date_time_format_iso8601 (time) : NULL;
    }
  if (call->uses & HOIST_USES (TYPE))
    values->of[HOIST_VALUE_TYPE] = g_content_type_guess (target->name, NULL, 0, NULL);
}

/* @request brings flags, and the file or the sink. Only a 2xx reply is returned. */
static HoistReply *
send_call (HoistDestination *self,
           const HoistCall *call,
           const HoistValues *values,
           HoistRequest request,
           GCancellable *cancellable,
           GError **error)
{
  HoistApiPrivate *priv = get_private (self);
  g_autoptr (HoistApiRequest) filled = NULL;
  g_autoptr (HoistReply) reply = NULL;

  if ((call->uses & HOIST_USES (ID)) && values->of[HOIST_VALUE_ID] == NULL)
    {
      hoist_api_report_missing (&priv->profile->list, "id", error);
      return NULL;
    }

  filled = hoist_api_request_new (priv->profile, call, values, request.body, error);
  if (filled == NULL)
    return NULL;

  request.method = call->method;
  request.url = filled->url->str;
  request.headers = filled->headers;
  request.body = filled->body != NULL ? filled->body : request.body;
  if (call->uses & HOIST_USES (SECRET))
    request.flags |= HOIST_REQUEST_SECRET;
  if (hoist_body_get_length (request.body) > SLOW_REPLY_SIZE)
    request.flags |= HOIST_REQUEST_SLOW_REPLY;
  reply = hoist_destination_send (self, &request, cancellable, error);

  /* A folder that is wrongly called missing hides its names. After a slow request, the SeaweedFS
   * filer answers 404 to every listing on that connection. */
  if (reply != NULL && reply->status == SOUP_STATUS_NOT_FOUND && call == &priv->profile->list)
    {
      hoist_reply_free (reply);
      soup_message_headers_replace (request.headers, "Connection", "close");
      reply = hoist_transport_send (priv->second_opinion, &request, cancellable, error);
    }
  return reply != NULL && hoist_api_reply_check (priv->profile, call, reply, error)
           ? g_steal_pointer (&reply)
           : NULL;
}

static gboolean
fetch_page (HoistDestination *self,
            const HoistFolder *folder,
            HoistApiListing *listing,
            GCancellable *cancellable,
            GError **error)
{
  const HoistProfile *profile = get_private (self)->profile;
  g_auto (HoistValues) values = describe_target (profile, &(HoistTarget){ .folder = *folder });
  g_autoptr (HoistReply) reply = NULL;
  g_autoptr (JsonNode) page = NULL;

  values.of[HOIST_VALUE_CURSOR] = g_strdup (listing->cursor);
  values.of[HOIST_VALUE_PAGE] =
    g_strdup_printf ("%u", get_private (self)->first_page + listing->pages);
  values.of[HOIST_VALUE_OFFSET] = g_strdup_printf ("%" G_GUINT64_FORMAT, listing->offset);
  reply = send_call (self, listing->call, &values,
                     (HoistRequest){ .flags = HOIST_REQUEST_REPEATABLE | HOIST_REQUEST_LONG_REPLY },
                     cancellable, error);
  page = reply != NULL ? hoist_api_reply_parse (profile, reply, error) : NULL;
  return page != NULL &&
         (hoist_api_listing_add_page (
            listing, page, soup_message_headers_get_list (reply->headers, "Link"), error) ||
          hoist_api_reply_explain (profile, reply, error));
}

static GPtrArray *
hoist_api_list (HoistDestination *self,
                const HoistFolder *folder,
                GCancellable *cancellable,
                GError **error)
{
  g_autoptr (HoistApiListing) listing = hoist_api_listing_new (&get_private (self)->profile->list);

  while (!listing->is_complete && fetch_page (self, folder, listing, cancellable, error))
    continue;

  /* Once a page has come, the folder exists. Calling it missing would hide its names. */
  if (listing->promises_more && g_error_matches (*error, HOIST_ERROR, HOIST_ERROR_NOT_FOUND))
    hoist_reword (*error, HOIST_ERROR_SERVER,
                  _ ("The server lacks the next page of its listing. Try again, or check how "
                     "“list” in the profile asks for it."));
  return listing->pages > 0 && hoist_error_forgive (error, HOIST_ERROR_NOT_FOUND)
           ? g_ptr_array_ref (listing->entries)
           : NULL;
}

static gboolean
hoist_api_read (HoistDestination *self,
                const HoistTarget *target,
                HoistSink sink,
                gpointer sink_data,
                GCancellable *cancellable,
                GError **error)
{
  const HoistProfile *profile = get_private (self)->profile;
  g_auto (HoistValues) values = describe_target (profile, target);
  g_autoptr (HoistReply) reply = NULL;

  reply = send_call (
    self, &profile->download, &values,
    (HoistRequest){ .flags = HOIST_REQUEST_REPEATABLE, .sink = sink, .sink_data = sink_data },
    cancellable, error);
  return reply != NULL;
}

/* Where paths follow base_url directly, that address is itself a folder, with the empty path. */
static gboolean
can_create_root (const HoistProfile *profile)
{
  return profile->list.method != NULL && g_str_has_prefix (profile->create_folder.url, "/{path}");
}

static gboolean
hoist_api_make_folder (HoistDestination *self,
                       const HoistTarget *target,
                       char **id,
                       GCancellable *cancellable,
                       GError **error)
{
  const HoistProfile *profile = get_private (self)->profile;
  const HoistCall *call = &profile->create_folder;
  g_auto (HoistValues) values = describe_target (profile, target);
  g_autoptr (HoistReply) reply = NULL;
  g_autoptr (HoistRemote) folder = NULL;

  if (target->name == NULL && !can_create_root (profile))
    return TRUE;

  reply = send_call (self, call, &values, (HoistRequest){ 0 }, cancellable, error);
  folder = reply != NULL ? hoist_api_reply_read_created (profile, call, reply, 0, error) : NULL;
  if (folder != NULL && id != NULL)
    *id = g_steal_pointer (&folder->id);
  return folder != NULL;
}

static gboolean
hoist_api_put (HoistDestination *self,
               const HoistTarget *target,
               HoistBody *body,
               HoistReceipt *receipt,
               GCancellable *cancellable,
               GError **error)
{
  const HoistProfile *profile = get_private (self)->profile;
  const HoistCall *call =
    target->replace && profile->replace.method != NULL ? &profile->replace : &profile->upload;
  g_auto (HoistValues) values = describe_target (profile, target);
  g_autoptr (HoistReply) reply = NULL;
  g_autoptr (HoistRemote) stored = NULL;
  char *md5 = NULL;

  describe_file (call, target, &values);
  if ((call->uses & HOIST_USES_HASH) || call->reply.md5 != NULL)
    {
      md5 = values.of[HOIST_VALUE_MD5] = hoist_body_hash (body, G_CHECKSUM_MD5, cancellable, error);
      if (md5 == NULL)
        return FALSE;
      values.of[HOIST_VALUE_MD5_BASE64] = hoist_hex_to_base64 (md5);
    }

  reply = send_call (self, call, &values, (HoistRequest){ .body = body }, cancellable, error);
  stored = reply != NULL
             ? hoist_api_reply_read_created (profile, call, reply, target->stamp.size, error)
             : NULL;
  if (stored == NULL)
    return FALSE;

  if ((stored->size >= 0 && stored->size != hoist_body_get_length (body)) ||
      (stored->md5 != NULL && g_strcmp0 (stored->md5, md5) != 0))
    return hoist_fail_mismatch (reply, error) || hoist_api_reply_explain (profile, reply, error);

  if (stored->md5 != NULL || (profile->checks_md5 && (call->uses & HOIST_USES_HASH)))
    receipt->verified = HOIST_VERIFIED_HASH;
  else
    receipt->verified = stored->size >= 0 ? HOIST_VERIFIED_SIZE : HOIST_VERIFIED_NOTHING;
  receipt->id = g_steal_pointer (&stored->id);
  receipt->version = g_steal_pointer (&stored->version);
  return TRUE;
}

static char *
hoist_api_get_url (HoistDestination *self, const HoistTarget *target)
{
  const HoistProfile *profile = get_private (self)->profile;
  const HoistCall *call = &profile->download;
  g_autoptr (GString) url = g_string_new (profile->base_url);
  g_auto (HoistValues) values = describe_target (profile, target);

  if (g_strcmp0 (call->method, "GET") != 0 || strstr (call->url, "{secret") != NULL ||
      ((call->uses & HOIST_USES (ID)) && target->known_id == NULL) ||
      ((call->uses & HOIST_USES (FOLDER_ID)) && target->folder.id == NULL))
    return NULL;

  return hoist_template_append (url, call->url, HOIST_PLACE_URL, &values, NULL)
           ? g_strdup (url->str)
           : NULL;
}

/* Where pages count from 0, starting at 1 would hide the first names of every folder. Elsewhere
 * page 0 is refused, or repeats names that other pages have. */
static gboolean
find_first_page (HoistDestination *self, GCancellable *cancellable, GError **error)
{
  HoistApiPrivate *priv = get_private (self);
  const HoistFolder root = { .path = "" };
  g_autoptr (HoistApiListing) zero = hoist_api_listing_new (&priv->profile->list);
  g_autoptr (GPtrArray) later = NULL;

  priv->first_page = 0;
  fetch_page (self, &root, zero, cancellable, error);
  /* Some services crash on page 0, but a passing error must not be taken for that. */
  for (int i = 1; i < PAGE_ZERO_TRIES && g_error_matches (*error, HOIST_ERROR, HOIST_ERROR_SERVER);
       i++)
    {
      g_clear_error (error);
      fetch_page (self, &root, zero, cancellable, error);
    }
  priv->first_page = 1;
  if (zero->entries->len == 0)
    return hoist_error_forgive (error, HOIST_ERROR_NOT_FOUND) ||
           hoist_error_forgive (error, HOIST_ERROR_FAILED) ||
           hoist_error_forgive (error, HOIST_ERROR_SERVER);

  if (*error == NULL)
    later = hoist_api_list (self, &root, cancellable, error);
  for (guint i = 0; later != NULL && i < later->len; i++)
    g_hash_table_remove (zero->names, ((HoistRemote *) later->pdata[i])->name);
  priv->first_page = g_hash_table_size (zero->names) == 0;
  return hoist_error_forgive (error, HOIST_ERROR_NOT_FOUND);
}

/* Reads the root's first page, which tries the address, the secret and the listing's paths. */
static gboolean
try_listing (HoistDestination *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (HoistApiListing) listing = hoist_api_listing_new (&get_private (self)->profile->list);

  if (fetch_page (self, &(HoistFolder){ .path = "" }, listing, cancellable, error) ||
      (can_create_root (get_private (self)->profile) &&
       hoist_error_forgive (error, HOIST_ERROR_NOT_FOUND)))
    return TRUE;

  if (g_error_matches (*error, HOIST_ERROR, HOIST_ERROR_NOT_FOUND))
    hoist_reword (*error, HOIST_ERROR_SETUP,
                  _ ("The server has no top folder at this address. Check "
                     "“base_url”, “root_id” and “list.url” in the profile."));
  else if (g_error_matches (*error, HOIST_ERROR, HOIST_ERROR_FAILED))
    (*error)->code = HOIST_ERROR_SETUP;
  return FALSE;
}

gboolean
hoist_api_connect_with (HoistApi *api,
                        HoistProfile *profile,
                        const HoistConfig *config,
                        HoistFeatures *features,
                        GCancellable *cancellable,
                        GError **error)
{
  HoistDestination *self = HOIST_DESTINATION (api);
  HoistApiPrivate *priv = get_private (self);
  HoistTransportOptions options = { .origin = profile->base_url,
                                    .user = profile->user,
                                    .password = config->secret };

  priv->profile = profile;
  if (hoist_profile_needs_secret (profile))
    {
      if (config->secret == NULL || *config->secret == '\0' ||
          !g_utf8_validate (config->secret, -1, NULL))
        return HOIST_FAIL (error, HOIST_ERROR_SIGN_IN,
                           _ ("This service needs a password or token."));
      priv->profile->secret = g_strdup (config->secret);
    }

  *features = (HoistFeatures){
    .has_folders = TRUE,
    .folders_have_ids = hoist_profile_uses (profile, HOIST_USES (FOLDER_ID)),
    .can_list = profile->list.method != NULL,
    .can_read = profile->download.method != NULL,
    .can_replace = profile->atomic &&
                   (profile->replace.method != NULL || profile->taken_name == HOIST_TAKEN_REPLACE),
    .may_fold_names = !profile->case_sensitive && profile->taken_name != HOIST_TAKEN_REFUSE &&
                      profile->taken_name != HOIST_TAKEN_KEEP_BOTH,
    .put_is_atomic = profile->atomic,
    .replaces_blindly = profile->list.method == NULL && profile->taken_name == HOIST_TAKEN_REPLACE,
    .max_put_size = G_MAXINT64,
  };

  priv->second_opinion = hoist_transport_new_for (config, options, error);
  return priv->second_opinion != NULL &&
         hoist_destination_open_transport (self, config, options, error) &&
         (!(profile->list.uses & HOIST_USES (PAGE)) ||
          find_first_page (self, cancellable, error)) &&
         (!features->can_list || try_listing (self, cancellable, error));
}

static gboolean
hoist_api_connect (HoistDestination *self,
                   const HoistConfig *config,
                   HoistFeatures *features,
                   GCancellable *cancellable,
                   GError **error)
{
  HoistProfile *profile = hoist_profile_load (config->profile_path, error);

  return profile != NULL &&
         hoist_api_connect_with (HOIST_API (self), profile, config, features, cancellable, error);
}

static void
hoist_api_finalize (GObject *object)
{
  HoistApiPrivate *priv = get_private (HOIST_DESTINATION (object));

  g_clear_pointer (&priv->profile, hoist_profile_free);
  g_clear_object (&priv->second_opinion);

  G_OBJECT_CLASS (hoist_api_parent_class)->finalize (object);
}

static void
hoist_api_class_init (HoistApiClass *klass)
{
  HoistDestinationClass *destination = HOIST_DESTINATION_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hoist_api_finalize;
  destination->connect = hoist_api_connect;
  destination->get_url = hoist_api_get_url;
  destination->list = hoist_api_list;
  destination->read = hoist_api_read;
  destination->make_folder = hoist_api_make_folder;
  destination->put = hoist_api_put;
}

static void
hoist_api_init (HoistApi *self)
{
}
