"""A window from which files can be dragged, as from a file manager.

drag_source.py files|uris PATH...
"""

import sys

import gi

gi.require_version("Gdk", "4.0")
gi.require_version("Gtk", "4.0")
from gi.repository import Gdk, Gio, GLib, Gtk  # noqa: E402


def content(kind, paths):
    files = [Gio.File.new_for_commandline_arg(path) for path in paths]
    if kind == "files":
        return Gdk.ContentProvider.new_for_value(Gdk.FileList.new_from_list(files))
    uris = "".join(file.get_uri() + "\r\n" for file in files)
    return Gdk.ContentProvider.new_for_bytes("text/uri-list", GLib.Bytes(uris.encode()))


def main():
    loop = GLib.MainLoop()
    source = Gtk.DragSource(actions=Gdk.DragAction.COPY | Gdk.DragAction.MOVE)
    source.set_content(content(sys.argv[1], sys.argv[2:]))
    source.connect("drag-begin", lambda *_: print("dragging", file=sys.stderr, flush=True))
    source.connect("drag-end", lambda _source, _drag, delete: sys.exit(3 if delete else 0))
    window = Gtk.Window(title="Drag source", decorated=False, default_width=99, default_height=99)
    window.add_controller(source)
    window.present()
    loop.run()


main()
