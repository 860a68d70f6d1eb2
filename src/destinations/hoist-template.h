/* Text with placeholders such as {name}, whose values are escaped for the place that they go. */
#pragma once

#include <glib.h>

typedef enum
{
  HOIST_VALUE_SECRET,
  HOIST_VALUE_NAME,
  HOIST_VALUE_PATH,
  HOIST_VALUE_FOLDER_PATH,
  HOIST_VALUE_FOLDER_ID,
  HOIST_VALUE_ID,
  HOIST_VALUE_SIZE,
  HOIST_VALUE_MTIME,
  HOIST_VALUE_MTIME_ISO,
  HOIST_VALUE_TYPE,
  HOIST_VALUE_MD5,
  HOIST_VALUE_MD5_BASE64,
  HOIST_VALUE_CONTENT,
  HOIST_VALUE_CURSOR,
  HOIST_VALUE_PAGE,
  HOIST_VALUE_OFFSET,
  HOIST_N_VALUES,
} HoistValue;

/* For sets of values. */
#define HOIST_USES(value) (1U << HOIST_VALUE_##value)
#define HOIST_USES_HASH (HOIST_USES (MD5) | HOIST_USES (MD5_BASE64))
#define HOIST_USES_PAGING (HOIST_USES (CURSOR) | HOIST_USES (PAGE) | HOIST_USES (OFFSET))

/* Owns its strings. NULL stands for an empty one. */
typedef struct
{
  char *of[HOIST_N_VALUES];
} HoistValues;

void hoist_values_clear (HoistValues *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HoistValues, hoist_values_clear)

typedef enum
{
  HOIST_PLACE_URL,
  HOIST_PLACE_HEADER,
  HOIST_PLACE_TEXT,
  HOIST_PLACE_JSON, /* the whole template becomes one JSON value */
} HoistPlace;

/* Adds its placeholders to the set @used. One outside @allowed is HOIST_ERROR_SETUP. */
gboolean hoist_template_check (
  const char *template, HoistPlace place, guint allowed, guint *used, GError **error);

/* For a checked @template. A value that cannot go to @place is HOIST_ERROR_BAD_NAME or, if it is
 * the secret, HOIST_ERROR_SIGN_IN. */
gboolean hoist_template_append (
  GString *out, const char *template, HoistPlace place, const HoistValues *values, GError **error);
