#include "config.h"

#include <glib/gi18n.h>
#include <locale.h>

#include "cli/hoist-cli.h"
#include "cli/hoist-terminal.h"

int
hoist_cli_fail (const GError *error)
{
  hoist_print (stderr, "%s", error->message);
  return HOIST_EXIT_UNFINISHED;
}

static int
print_version (const HoistArguments *arguments)
{
  puts ("hoist-cli " PACKAGE_VERSION);
  return HOIST_EXIT_DONE;
}

#define SENDS (HOIST_TAKES_JSON | HOIST_TAKES_RUN)
#define MANY G_MAXUINT

typedef struct
{
  const char *name;
  int (*run) (const HoistArguments *arguments); /* NULL for `destinations` */
  HoistUsage usage;
} Command;

/* clang-format off */
static const Command destination_commands[] = {
  { "list", hoist_cli_list_destinations,
    { "destinations list", HOIST_TAKES_JSON, 0, 0, N_ ("List the saved destinations"), NULL } },
  { "add", hoist_cli_add_destination,
    { "destinations add NAME ADDRESS", HOIST_TAKES_TRUST | HOIST_TAKES_USER, 2, 2,
      N_ ("Save a destination"),
      N_ ("Its password comes from the environment or a prompt, and goes to the keyring.") } },
  { "remove", hoist_cli_remove_destination,
    { "destinations remove NAME", 0, 1, 1, N_ ("Forget a destination and its password"), NULL } },
  { "import", hoist_cli_import_destinations,
    { "destinations import [NAME…]", HOIST_TAKES_FROM | HOIST_TAKES_DRY_RUN, 0, MANY,
      N_ ("Save the destinations of rclone and the AWS tools"), NULL } },
  { 0 },
};

static const Command all_commands[] = {
  { "upload", hoist_cli_upload,
    { "upload PATH… --to DEST",
      SENDS | HOIST_TAKES_DROP | HOIST_TAKES_CONFLICT | HOIST_TAKES_DRY_RUN | HOIST_TAKES_TRUST,
      1, MANY, N_ ("Upload files and folders"),
      N_ ("A folder “photos” arrives as DEST/photos. Credentials come from a prompt, from\n"
          "HOIST_USER and HOIST_PASSWORD, or for S3 from the AWS variables and profiles.") } },
  { "resume", hoist_cli_resume,
    { "resume [ID…]", SENDS | HOIST_TAKES_IDS, 0, MANY, N_ ("Go on with what is unfinished"), NULL } },
  { "retry", hoist_cli_retry,
    { "retry [ID…]", SENDS | HOIST_TAKES_IDS | HOIST_TAKES_CONFLICT, 0, MANY,
      N_ ("Go on, and try again what has failed"), NULL } },
  { "status", hoist_cli_status,
    { "status", HOIST_TAKES_JSON, 0, 0, N_ ("Show how each upload stands"), NULL } },
  { "cancel", hoist_cli_cancel,
    { "cancel ID…", HOIST_TAKES_IDS | HOIST_TAKES_FORCE, 1, MANY, N_ ("Give up an upload"),
      N_ ("“hoist-cli status” shows the IDs. Files that have arrived stay on the server.") } },
  { "clear", hoist_cli_clear,
    { "clear", HOIST_TAKES_ALL | HOIST_TAKES_FORCE, 0, 0,
      N_ ("Forget the uploads that have finished"), NULL } },
  { "destinations", NULL, { .summary = N_ ("List, add, remove or import destinations") } },
  { "--version", print_version, { "--version", 0, 0, 0, N_ ("Show the version"), NULL } },
  { 0 },
};
/* clang-format on */

static int
run (const Command *command, char **argv)
{
  g_auto (HoistArguments) arguments = { 0 };

  return hoist_arguments_parse (&arguments, &command->usage, argv) ? command->run (&arguments)
                                                                   : HOIST_EXIT_USAGE;
}

/* Runs the one of @commands that the first argument names, or lists them. */
static int
dispatch (const char *program, const Command *commands, char **argv)
{
  const char *word = argv[1] != NULL ? argv[1] : "";
  gboolean wants_help = g_strv_contains ((const char *[]){ "--help", "-h", "help", NULL }, word);
  FILE *stream = wants_help ? stdout : stderr;

  if (g_str_equal (word, "help") && argv[2] != NULL)
    return dispatch (program, commands, (char *[]){ argv[0], argv[2], (char[]){ "--help" }, NULL });
  if (commands == destination_commands && (argv[1] == NULL || g_str_equal (word, "--json")))
    return run (commands, argv);
  for (const Command *command = commands; command->name != NULL; command++)
    if (g_str_equal (command->name, word))
      return command->run != NULL
               ? run (command, argv + 1)
               : dispatch ("hoist-cli destinations", destination_commands, argv + 1);

  if (argv[1] != NULL && !wants_help)
    hoist_print (stream, _ ("“%s” is not a command."), word);
  hoist_print (stream, _ ("Usage: %s COMMAND [--help]"), program);
  fputc ('\n', stream);
  for (const Command *command = commands; command->name != NULL; command++)
    hoist_print (stream, "  %-14s%s", command->name, _ (command->usage.summary));
  return wants_help ? HOIST_EXIT_DONE : HOIST_EXIT_USAGE;
}

/* All output is UTF-8, whereas GLib would print question marks where no locale is set. */
static void
print_as_it_is (const char *text)
{
  fputs (text, stdout);
}

int
main (int argc, char **argv)
{
  setlocale (LC_ALL, "");
  bindtextdomain (GETTEXT_PACKAGE, LOCALEDIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);
  g_set_prgname ("hoist-cli");
  g_set_print_handler (print_as_it_is);
  g_log_writer_default_set_use_stderr (TRUE); /* standard output may be JSON */
  hoist_set_up_workers (0);

  int status = dispatch ("hoist-cli", all_commands, argv);

  if (fflush (stdout) != 0 || ferror (stdout))
    {
      hoist_print (stderr, _ ("The output could not be written in full."));
      return HOIST_EXIT_UNFINISHED;
    }
  return status;
}
