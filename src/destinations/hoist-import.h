/* Finds destinations in the settings of rclone and the AWS tools. Calls block, and save nothing:
 * give the chosen ones to hoist_saved_store(). */
#pragma once

#include "destinations/hoist-config.h"

/* S3 remotes and AWS profiles name no bucket. They can be saved without one: the command line then
 * takes `name:bucket/prefix`, and a dialog has to ask for it. */
typedef struct
{
  char *name;          /* of the remote or profile; of the file, if that could not be read */
  char *path;          /* the file that it came from */
  HoistConfig *config; /* with its secret, where there is one; NULL if it cannot be used */
  char *problem;       /* why not, translated; NULL if it can */
} HoistImport;

/* HoistImport, from rclone.conf and the AWS files in their usual places. May be empty. */
GPtrArray *hoist_import_find (void);
/* HoistImport, from one rclone.conf. */
GPtrArray *hoist_import_read_rclone (const char *path, GError **error);
