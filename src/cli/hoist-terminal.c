#include "config.h"

#include <glib-unix.h>
#include <glib/gi18n.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>

#include "cli/hoist-terminal.h"

#define WIPE_LINE "\r\033[K"
#define USUAL_WIDTH 80

static gboolean status_shown;
static gboolean interrupted;

/* Joiners and direction marks are part of real names. Overrides would reorder the whole line. */
static gboolean
is_unsafe (gunichar c)
{
  return g_unichar_iscntrl (c) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

static char *
make_safe (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  GString *safe = g_string_new (NULL);

  for (const char *at = valid; *at != '\0'; at = g_utf8_next_char (at))
    {
      gunichar c = g_utf8_get_char (at);

      if (is_unsafe (c))
        g_string_append_printf (safe, c < 0x80 ? "\\x%02x" : "\\u%04x", c);
      else
        g_string_append_unichar (safe, c);
    }
  return g_string_free (safe, FALSE);
}

void
hoist_print (FILE *stream, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_autofree char *safe = make_safe (text);
  hoist_show_status (NULL);
  if (stream == stderr)
    fflush (stdout);
  fprintf (stream, "%s\n", safe);
}

void
hoist_print_json (JsonObject *object)
{
  g_autoptr (JsonNode) node = json_node_new (JSON_NODE_OBJECT);

  json_node_take_object (node, object);
  g_autofree char *text = json_to_string (node, FALSE);
  g_autoptr (GString) line = g_string_new (text);

  g_string_replace (line, "\x1f", "\\u001f", 0); /* which json-glib 1.6 leaves as it is */
  puts (line->str);
}

guint
hoist_terminal_get_width (void)
{
  struct winsize size = { 0 };

  ioctl (STDERR_FILENO, TIOCGWINSZ, &size);
  return size.ws_col > 0 ? size.ws_col : USUAL_WIDTH;
}

void
hoist_show_status (const char *text)
{
  if (text != NULL)
    {
      g_autofree char *safe = make_safe (text);
      guint width = hoist_terminal_get_width ();
      char *end = safe;

      /* A line that wraps could not be wiped. */
      for (guint used = 0; *end != '\0'; end = g_utf8_next_char (end))
        if ((used += g_unichar_iswide (g_utf8_get_char (end)) ? 2 : 1) >= width)
          break;
      *end = '\0';
      fprintf (stderr, WIPE_LINE "%s", safe);
    }
  else if (status_shown)
    fputs (WIPE_LINE, stderr);
  status_shown = text != NULL;
}

static gboolean
on_interrupt (gpointer user_data)
{
  interrupted = TRUE;
  return G_SOURCE_REMOVE;
}

void
hoist_catch_interrupts (void)
{
  g_unix_signal_add_full (G_PRIORITY_HIGH, SIGINT, on_interrupt, NULL, NULL);
  g_unix_signal_add_full (G_PRIORITY_HIGH, SIGTERM, on_interrupt, NULL, NULL);
}

gboolean
hoist_is_interrupted (void)
{
  return interrupted;
}

gboolean
hoist_can_ask (void)
{
  return isatty (STDIN_FILENO) && isatty (STDERR_FILENO) && !interrupted;
}

static gboolean
on_input (int fd, GIOCondition condition, gpointer readable)
{
  *(gboolean *) readable = TRUE;
  return G_SOURCE_CONTINUE;
}

static char *
read_line (void)
{
  char line[4096]; /* the longest that a terminal gives */
  gboolean readable = FALSE;
  guint source = g_unix_fd_add (STDIN_FILENO, G_IO_IN | G_IO_HUP, on_input, &readable);

  while (!readable && !interrupted)
    g_main_context_iteration (NULL, TRUE);
  g_source_remove (source);

  gssize length = interrupted ? 0 : read (STDIN_FILENO, line, sizeof line);
  return length > 0 && line[length - 1] == '\n' ? g_strndup (line, length - 1) : NULL;
}

char *
hoist_ask (const char *question, gboolean hidden)
{
  g_autofree char *safe = make_safe (question);
  struct termios before;

  if (!hoist_can_ask () || tcgetattr (STDIN_FILENO, &before) != 0)
    return NULL;

  /* Flushing keeps what was typed during the upload from being taken for the answer. */
  struct termios during = before;
  if (hidden)
    during.c_lflag &= ~ECHO;
  tcsetattr (STDIN_FILENO, TCSAFLUSH, &during);
  hoist_show_status (NULL);
  fprintf (stderr, "%s ", safe);

  char *answer = read_line ();
  tcsetattr (STDIN_FILENO, TCSANOW, &before);
  if (hidden || answer == NULL)
    fputc ('\n', stderr);
  return answer;
}

gboolean
hoist_confirm (const char *question)
{
  /* Translators: follows a question; the default answer is no */
  g_autofree char *prompt = g_strdup_printf (_ ("%s [y/N]"), question);
  g_autofree char *answer = hoist_ask (prompt, FALSE);

  return answer != NULL && rpmatch (g_strstrip (answer)) == 1;
}
