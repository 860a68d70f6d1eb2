/* The commands of hoist-cli. Each gets the arguments from its own name on, and returns the exit
 * status. */
#pragma once

#include "upload/hoist-uploader.h"

enum
{
  HOIST_EXIT_DONE,
  HOIST_EXIT_UNFINISHED, /* something has failed or is left */
  HOIST_EXIT_USAGE,
};

int hoist_cli_upload (int argc, char **argv);
int hoist_cli_resume (int argc, char **argv);
int hoist_cli_retry (int argc, char **argv);
int hoist_cli_status (int argc, char **argv);
int hoist_cli_clear (int argc, char **argv);
int hoist_cli_destinations (int argc, char **argv);

typedef struct
{
  const char *name;
  int (*run) (int argc, char **argv);
  const char *summary;
} HoistCommand;

/* Runs the one of @commands that the first argument names, or lists them. */
int hoist_cli_dispatch (const char *program, const HoistCommand *commands, int argc, char **argv);
/* Prints @error, and returns the exit status for it. */
int hoist_cli_fail (const GError *error);
