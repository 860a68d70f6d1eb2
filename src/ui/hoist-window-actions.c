#include "ui/hoist-window-actions.h"
#include "destinations/hoist-try-out.h"
#include "ui/hoist-destination-editor.h"
#include "ui/hoist-file-manager.h"
#include "ui/hoist-intake.h"
#include "ui/hoist-question.h"
#include "ui/hoist-report.h"

static HoistUploader *
get_uploader (GtkWidget *widget)
{
  return hoist_window_get_uploader (HOIST_WINDOW (widget));
}

static void
choose_folder (GtkWidget *widget, const char *name, GVariant *parameter)
{
  hoist_intake_choose (HOIST_WINDOW (widget), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER);
}

static void
choose_files (GtkWidget *widget, const char *name, GVariant *parameter)
{
  hoist_intake_choose (HOIST_WINDOW (widget), GTK_FILE_CHOOSER_ACTION_OPEN);
}

static void
paste (GtkWidget *widget, const char *name, GVariant *parameter)
{
  hoist_intake_paste (HOIST_WINDOW (widget));
}

static void
add_destination (GtkWidget *widget, const char *name, GVariant *parameter)
{
  hoist_destination_editor_show (GTK_WINDOW (widget), NULL);
}

static void
open_try_out (GtkWidget *widget, const char *name, GVariant *parameter)
{
  g_autofree char *folder = hoist_try_out_get_folder ();

  hoist_file_manager_open (folder);
}

static void
toggle_pause (GtkWidget *widget, const char *name, GVariant *parameter)
{
  HoistUploader *uploader = get_uploader (widget);
  const HoistHold *hold = hoist_uploader_get_hold (uploader);

  hoist_uploader_set_paused (uploader, hold == NULL || hold->kind != HOIST_HOLD_PAUSED);
}

static void
cancel_all (GtkWidget *widget, const char *name, GVariant *parameter)
{
  hoist_uploader_cancel_all (get_uploader (widget));
}

static void
resolve_all (GtkWidget *widget, const char *name, GVariant *parameter)
{
  hoist_ask_about_conflicts (GTK_WINDOW (widget), get_uploader (widget));
}

static void
clear_completed (GtkWidget *widget, const char *name, GVariant *parameter)
{
  hoist_uploader_clear (get_uploader (widget), HOIST_JOB_COMPLETED);
}

static void
discard_failed (GtkWidget *widget, const char *name, GVariant *parameter)
{
  hoist_ask_to_discard (GTK_WINDOW (widget), get_uploader (widget));
}

static void
save_report (GtkWidget *widget, const char *name, GVariant *parameter)
{
  hoist_report_save (HOIST_WINDOW (widget));
}

void
hoist_window_actions_install (GtkWidgetClass *widget_class)
{
  static const struct
  {
    const char *name;
    GtkWidgetActionActivateFunc activate;
  } actions[] = {
    { "win.choose-folder", choose_folder },
    { "win.choose-files", choose_files },
    { "win.paste", paste },
    { "win.add-destination", add_destination },
    { "win.open-try-out", open_try_out },
    { "win.pause", toggle_pause },
    { "win.cancel-all", cancel_all },
    { "win.resolve-all", resolve_all },
    { "win.clear-completed", clear_completed },
    { "win.discard-failed", discard_failed },
    { "win.save-report", save_report },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (actions); i++)
    gtk_widget_class_install_action (widget_class, actions[i].name, NULL, actions[i].activate);
  /* Not an accelerator, which would take the key from the search entry. */
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_v, GDK_CONTROL_MASK, "win.paste",
                                       NULL);
}
