/* How to reach a destination. A value: copy it, change the copy, and hand that on. */
#pragma once

#include <gio/gio.h>

typedef enum
{
  HOIST_KIND_TRY_OUT,
  HOIST_KIND_WEBDAV, /* Nextcloud too */
  HOIST_KIND_S3,
  HOIST_KIND_TUS,
  HOIST_KIND_API,
} HoistKind;

/* Strings that do not apply are NULL. */
typedef struct
{
  HoistKind kind;
  char *id;     /* of a saved destination, and the key to its secret */
  char *name;   /* always set, for people to read */
  char *preset; /* the id of the HoistPreset that made it, if one did */
  char *url;    /* escaped http(s), without user or fragment. S3: the endpoint, NULL for AWS */
  char *folder; /* the target below the destination's root: "" or "a/b", unescaped */
  char *user;   /* S3: the access key id */
  char *secret; /* in memory only; if NULL, the keyring or the environment is asked on connecting */
  char *bucket;
  char *region;
  char *aws_profile;
  char *profile_path; /* API; absolute, as ca_file is */
  char *ca_file;
  char *pinned_fingerprint;
  gboolean allow_plain_http;
  gboolean allow_blind_replace; /* the user has accepted HOIST_ERROR_MAY_REPLACE */
  gboolean rehearse;            /* try-out: be slow, and fail some requests */
  gboolean virtual_host;        /* S3: the bucket goes before the endpoint's host name */
  gboolean typed; /* on the command line, so HOIST_USER and HOIST_PASSWORD apply; never if saved */
} HoistConfig;

/* With an empty folder, and a name that says what kind it is. */
HoistConfig *hoist_config_new (HoistKind kind);
HoistConfig *hoist_config_copy (const HoistConfig *self);
void hoist_config_free (HoistConfig *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HoistConfig, hoist_config_free)
/* Replaces one of its strings with a copy of @value. */
void hoist_config_set (char **setting, const char *value);

/* Everything but the secret, for the journal. */
char *hoist_config_to_text (const HoistConfig *self);
HoistConfig *hoist_config_from_text (const char *text, GError **error);
/* The same, as one group of a key file. */
void hoist_config_write (const HoistConfig *self, GKeyFile *file, const char *group);
HoistConfig *hoist_config_read (GKeyFile *file, const char *group, GError **error);

/* "try-out", "webdav", "s3", "tus" or "api". */
const char *hoist_kind_to_string (HoistKind kind);

/* Names the root, whichever way it was typed or saved, without doing any I/O. It is unescaped and
 * has no last slash, so that "/" and a path can follow. */
char *hoist_config_get_location (const HoistConfig *self);
/* Names whom a secret, a pin or a consent is for: the origin, where there is one. */
char *hoist_config_get_server (const HoistConfig *self);
