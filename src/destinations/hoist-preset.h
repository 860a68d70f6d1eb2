/* What to ask for each kind of provider, and how the answers become settings. No I/O. */
#pragma once

#include "destinations/hoist-config.h"

typedef enum
{
  HOIST_FIELD_ADDRESS,
  HOIST_FIELD_PROFILE_PATH, /* a local file */
  HOIST_FIELD_ACCOUNT,
  HOIST_FIELD_REGION,
  HOIST_FIELD_BUCKET,
  HOIST_FIELD_USER,
  HOIST_FIELD_SECRET, /* to be hidden */
  HOIST_N_FIELDS,
} HoistField;

/* Labels, titles and summaries are untranslated: show them through _(). */
typedef struct
{
  const char *label;   /* NULL if the preset does not ask for this field */
  const char *example; /* may be NULL */
  gboolean optional;
} HoistQuestion;

typedef struct
{
  const char *id; /* nextcloud, webdav, aws, r2, b2, s3, tus, api */
  const char *title;
  const char *summary;
  HoistKind kind;
  gboolean signs_in_with_browser;          /* which can supply the user and the secret */
  HoistQuestion questions[HOIST_N_FIELDS]; /* by HoistField, which is the order to ask in */
} HoistPreset;

const HoistPreset *hoist_preset_get_all (gsize *count);
/* The one to edit @config with; NULL for the try-out. */
const HoistPreset *hoist_preset_for_config (const HoistConfig *config);
/* The answer that leads to @config, or NULL. */
char *
hoist_preset_get_answer (const HoistPreset *self, const HoistConfig *config, HoistField field);

/* @answers may hold NULL or "". When editing, @base gives all that was not asked (id, name, folder,
 * trust), and an empty secret keeps the stored one; without @base the name is a suggestion.
 * On HOIST_ERROR_SETUP, @wrong (optional) says which answer to mend. */
HoistConfig *hoist_preset_build (const HoistPreset *self,
                                 const char *const answers[HOIST_N_FIELDS],
                                 const HoistConfig *base,
                                 HoistField *wrong,
                                 GError **error);
