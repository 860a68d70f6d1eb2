/* The description of an HTTP API, as docs/api-profile.md defines it. Errors are HOIST_ERROR_SETUP
 * and name the field. */
#pragma once

#include "destinations/hoist-json.h"
#include "destinations/hoist-template.h"

#define HOIST_PROFILE_MAX_SIZE ((gsize) 64 * 1024)

typedef enum
{
  HOIST_TAKEN_UNSTATED,
  HOIST_TAKEN_REFUSE,
  HOIST_TAKEN_REPLACE,
  HOIST_TAKEN_KEEP_BOTH,
} HoistTakenName;

/* Where in a reply to find things, as JSONPath. Any may be NULL. */
typedef struct
{
  const char *id;
  const char *name;
  const char *size;
  const char *mtime;
  const char *md5;
  const char *version;
  const char *kind;
  const char *entries;
  const char *folders;
  const char *cursor;
  const char *more;
} HoistReplyPaths;

/* One kind of request. Strings and nodes belong to the profile. */
typedef struct
{
  const char *field;  /* of the profile */
  const char *method; /* NULL if the profile has no such request */
  const char *url;
  JsonNode *headers;
  JsonNode *form;
  JsonNode *json;
  guint uses; /* HOIST_USES(), with those of the profile's own headers */
  gint64 taken_status;
  HoistReplyPaths reply;
  const char *folder_kind; /* an entry is a folder if its kind is this, or has these bits */
  gint64 folder_bits;
  gboolean omits_empty_lists;
} HoistCall;

typedef struct
{
  JsonNode *root;
  char *base_url; /* escaped, without a last slash */
  const char *user;
  char *secret; /* never from the file: given by whoever sends its requests */
  const char *root_id;
  const char *error_path;
  JsonNode *headers;
  HoistTakenName taken_name;
  gboolean atomic;
  gboolean case_sensitive;
  gboolean checks_md5;
  HoistCall create_folder;
  HoistCall upload;
  HoistCall replace;
  HoistCall list;
  HoistCall download;
} HoistProfile;

/* Reads and checks a small file, so it blocks. */
HoistProfile *hoist_profile_load (const char *path, GError **error);
HoistProfile *hoist_profile_parse (GBytes *text, GError **error);
void hoist_profile_free (HoistProfile *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HoistProfile, hoist_profile_free)

/* Whether any of its requests has one of @values. */
gboolean hoist_profile_uses (const HoistProfile *self, guint values);
/* Whether the user has to give a password or token. */
gboolean hoist_profile_needs_secret (const HoistProfile *self);
