#include "config.h"

#include <glib/gi18n.h>

#include "ui/hoist-dialogs.h"
#include "ui/hoist-settings.h"
#include "ui/hoist-widgets.h"

#define HOIST_TYPE_PREFERENCES (hoist_preferences_get_type ())
G_DECLARE_FINAL_TYPE (HoistPreferences, hoist_preferences, HOIST, PREFERENCES, AdwPreferencesWindow)

struct _HoistPreferences
{
  AdwPreferencesWindow parent_instance;

  GtkListBox *patterns;
  GtkWidget *new_pattern;
};

G_DEFINE_FINAL_TYPE (HoistPreferences, hoist_preferences, ADW_TYPE_PREFERENCES_WINDOW)

/* Each key has a row of the same name in the template. */
typedef struct
{
  const char *key;
  guint step;       /* of a number; 0 for a switch */
  const char *zero; /* the word to show for 0 */
} Control;

static const Control controls[] = {
  { "pause-on-metered", 0, NULL },     { "limit-speed", 0, NULL },
  { "speed-limit", 100, NULL },        { "max-failed", 1, N_ ("Never") },
  { "stop-on-folder-error", 0, NULL }, { "parallel", 1, N_ ("Auto") },
  { "start-interval", 100, NULL },     { "folders-block-all", 0, NULL },
};

static void
set_excluded (const char *pattern, gboolean excluded)
{
  g_auto (GStrv) before = g_settings_get_strv (hoist_settings_get (), "excludes");
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) after = NULL;

  for (char **other = before; *other != NULL; other++)
    if (!g_str_equal (*other, pattern))
      g_strv_builder_add (builder, *other);
  if (excluded)
    g_strv_builder_add (builder, pattern);

  after = g_strv_builder_end (builder);
  g_settings_set_strv (hoist_settings_get (), "excludes", (const char *const *) after);
}

static void
add_pattern (HoistPreferences *self)
{
  g_autofree char *pattern = g_strdup (gtk_editable_get_text (GTK_EDITABLE (self->new_pattern)));

  if (*g_strstrip (pattern) != '\0')
    set_excluded (pattern, TRUE);

  /* Emptying the row from here must not count as another edit to apply. */
  adw_entry_row_set_show_apply_button (ADW_ENTRY_ROW (self->new_pattern), FALSE);
  gtk_editable_set_text (GTK_EDITABLE (self->new_pattern), "");
  adw_entry_row_set_show_apply_button (ADW_ENTRY_ROW (self->new_pattern), TRUE);
}

static void
remove_pattern (AdwPreferencesRow *row)
{
  HoistPreferences *self = HOIST_PREFERENCES (gtk_widget_get_root (GTK_WIDGET (row)));

  gtk_widget_grab_focus (self->new_pattern);
  set_excluded (adw_preferences_row_get_title (row), FALSE);
}

static GtkWidget *
new_pattern_row (const char *pattern)
{
  g_autofree char *name = g_strdup_printf (_ ("Remove “%s”"), pattern);
  GtkWidget *button = hoist_widgets_new_icon_button ("user-trash-symbolic", name);
  GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, NULL);

  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (row), pattern);
  adw_action_row_add_suffix (ADW_ACTION_ROW (row), button);
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (remove_pattern), row);
  return row;
}

static void
show_patterns (HoistPreferences *self)
{
  g_auto (GStrv) patterns = g_settings_get_strv (hoist_settings_get (), "excludes");
  GtkWidget *old = NULL;

  while ((old = GTK_WIDGET (gtk_list_box_get_row_at_index (self->patterns, 0))) !=
         self->new_pattern)
    gtk_list_box_remove (self->patterns, old);
  for (int i = 0; patterns[i] != NULL; i++)
    gtk_list_box_insert (self->patterns, new_pattern_row (patterns[i]), i);
}

static gboolean
show_zero_as_word (GtkSpinButton *button, const char *word)
{
  if (gtk_spin_button_get_value_as_int (button) != 0)
    return FALSE;

  gtk_editable_set_text (GTK_EDITABLE (button), _ (word));
  return TRUE;
}

/* Its limits are the schema's. */
static GtkWidget *
new_spin_button (const Control *control)
{
  g_autoptr (GSettingsSchema) schema = NULL;
  guint min, max;

  g_object_get (hoist_settings_get (), "settings-schema", &schema, NULL);
  g_autoptr (GSettingsSchemaKey) key = g_settings_schema_get_key (schema, control->key);
  g_autoptr (GVariant) range = g_settings_schema_key_get_range (key);
  g_autoptr (GVariant) limits = NULL;

  g_variant_get (range, "(sv)", NULL, &limits);
  g_variant_get (limits, "(uu)", &min, &max);
  GtkWidget *button =
    gtk_spin_button_new (gtk_adjustment_new (min, min, max, control->step, 0, 0), 0, 0);

  gtk_editable_set_width_chars (GTK_EDITABLE (button), 6);
  if (control->zero != NULL)
    g_signal_connect (button, "output", G_CALLBACK (show_zero_as_word), (gpointer) control->zero);
  return button;
}

static gpointer
get_row (HoistPreferences *self, const char *key)
{
  return gtk_widget_get_template_child (GTK_WIDGET (self), HOIST_TYPE_PREFERENCES, key);
}

static void
add_control (AdwActionRow *row, const Control *control)
{
  GtkWidget *widget = control->step > 0 ? new_spin_button (control) : gtk_switch_new ();

  gtk_widget_set_valign (widget, GTK_ALIGN_CENTER);
  adw_action_row_add_suffix (row, widget);
  adw_action_row_set_activatable_widget (row, widget);
  g_settings_bind (hoist_settings_get (), control->key, widget,
                   control->step > 0 ? "value" : "active", G_SETTINGS_BIND_DEFAULT);
}

/* What was typed last counts, with or without Enter. */
static gboolean
hoist_preferences_close_request (GtkWindow *window)
{
  gtk_window_set_focus (window, NULL);
  add_pattern (HOIST_PREFERENCES (window));

  return GTK_WINDOW_CLASS (hoist_preferences_parent_class)->close_request (window);
}

void
hoist_show_preferences (GtkWindow *parent)
{
  gtk_window_present (g_object_new (HOIST_TYPE_PREFERENCES, "transient-for", parent, NULL));
}

static void
hoist_preferences_class_init (HoistPreferencesClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  GTK_WINDOW_CLASS (klass)->close_request = hoist_preferences_close_request;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/app/hoist/Hoist/hoist-preferences.ui");
  gtk_widget_class_bind_template_child (widget_class, HoistPreferences, patterns);
  gtk_widget_class_bind_template_child (widget_class, HoistPreferences, new_pattern);
  gtk_widget_class_bind_template_callback (widget_class, add_pattern);
  for (gsize i = 0; i < G_N_ELEMENTS (controls); i++)
    gtk_widget_class_bind_template_child_full (widget_class, controls[i].key, FALSE, 0);
}

static void
hoist_preferences_init (HoistPreferences *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));

  for (gsize i = 0; i < G_N_ELEMENTS (controls); i++)
    add_control (get_row (self, controls[i].key), &controls[i]);
  g_settings_bind (hoist_settings_get (), "limit-speed", get_row (self, "speed-limit"), "sensitive",
                   G_SETTINGS_BIND_GET);

  g_signal_connect_object (hoist_settings_get (), "changed::excludes", G_CALLBACK (show_patterns),
                           self, G_CONNECT_SWAPPED);
  show_patterns (self);
  hoist_widgets_name_buttons (self->new_pattern);
}
