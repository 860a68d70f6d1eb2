"""Runs the real window on a display and a session bus of its own.

pytest_plugins = ["support.window"]

def test_something(desktop):
    app = desktop.launch()
    app.press("Retry All")
    app.find("Completed, 3", "button")
"""

import contextlib
import os
import subprocess
import tempfile
import threading
from pathlib import Path

import pytest
from gi.repository import Gio, GLib

from .accessible import Node, call, connect
from .app import APP_PATH, HEIGHT, WIDTH, App
from .hoist import Process
from .programs import MissingProgram, built_program, find_program
from .system import DEADLINE, wait_for

NOTIFICATIONS = "org.freedesktop.Notifications"
NOTIFICATION_ID = 7
# It names no service folders, so nothing starts by itself.
BUS_CONFIG = """<busconfig><type>session</type><listen>unix:path={path}</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>
</policy></busconfig>"""


def find_service(name):
    for folder in ("/usr/libexec", "/usr/lib"):
        if Path(folder, name).is_file():
            return f"{folder}/{name}"
    return find_program(name)


def object_path(name):
    """Where the service of that name has its object."""
    return "/" + name.replace(".", "/").replace("portal/Desktop", "portal/desktop")


def stop_service(child):
    child.terminate()
    try:
        child.wait(5)
    except subprocess.TimeoutExpired:
        child.kill()  # xdg-document-portal can hang on its way out


class Desktop:
    """A session of the user whose Hoist runner is given, so hoist-cli shares its state."""

    def __init__(self, hoist, runtime_dir=None):
        self.hoist = hoist
        self._runtime_dir = runtime_dir
        self._cleanup = contextlib.ExitStack()

    def __enter__(self):
        with self._cleanup:
            self._start()
            self._cleanup = self._cleanup.pop_all()
        return self

    def __exit__(self, *exception):
        self._cleanup.close()

    def _start(self):
        # A socket's path has to be short.
        folder = self._runtime_dir or self._cleanup.enter_context(
            tempfile.TemporaryDirectory(prefix="hoist-", ignore_cleanup_errors=True)
        )
        self.env = self.hoist.env | {
            "XDG_RUNTIME_DIR": str(folder),
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={folder}/bus",
            "GSETTINGS_BACKEND": "keyfile",
            "GDK_BACKEND": "x11",
            "GSK_RENDERER": "cairo",
            "GDK_DEBUG": "gl-disable",
            "GDK_DISABLE": "gl,vulkan",
            "HOIST_TRY_OUT_FOLDER": str(self.hoist.home / "Hoist Try-Out"),
        }
        self.try_out = Path(self.env["HOIST_TRY_OUT_FOLDER"])
        self._write_config(
            "gtk-4.0/settings.ini",
            "[Settings]\ngtk-font-name=Cantarell 11\ngtk-enable-animations=0\n"
            "gtk-decoration-layout=:close\ngtk-cursor-blink=0\ngtk-hint-font-metrics=1\n",
        )
        leaks = self._write_config("leaks.txt", "leak:libfontconfig\n")
        self.env["LSAN_OPTIONS"] = f"suppressions={leaks}:print_suppressions=0"

        screen = ["-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-nolisten", "tcp", "-noreset"]
        display = self.start_service("Xvfb", "-displayfd", "1", *screen, read=True)
        self.env["DISPLAY"] = f":{display}"

        config = self._write_config("bus.conf", BUS_CONFIG.format(path=f"{folder}/bus"))
        options = ["--nofork", "--print-address", f"--config-file={config}"]
        self.start_service("dbus-daemon", *options, read=True)
        self.bus = self._connect(self.env["DBUS_SESSION_BUS_ADDRESS"])

        methods = {
            "Notify": (["s", "u", "s", "s", "s", "as", "a{sv}", "i"], ["u"], (NOTIFICATION_ID,)),
            "CloseNotification": (["u"], [], ()),
        }
        self._notifications = self.serve(NOTIFICATIONS, NOTIFICATIONS, methods)

        self.start_service("at-spi-bus-launcher", "--launch-immediately", name="org.a11y.Bus")
        address = call(self.bus, "org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus.GetAddress")[0]
        self._registry = Node(
            self._connect(address), "org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root"
        )

    def _connect(self, address):
        bus = connect(address)
        self._cleanup.callback(lambda: bus.is_closed() or bus.close_sync())
        return bus

    def _write_config(self, name, text):
        path = Path(self.env["XDG_CONFIG_HOME"], name)
        path.parent.mkdir(parents=True, exist_ok=True)
        GLib.file_set_contents(str(path), text.encode())
        return path

    def start_service(self, program, *args, name=None, read=False, stdin=b""):
        """Runs it until the session ends. Waits for its bus `name`, or returns its first line."""
        child = subprocess.Popen(
            ["setpriv", "--pdeathsig", "TERM", find_service(program), *args],
            env=self.env | {"G_DEBUG": ""},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE if read else subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self._cleanup.enter_context(child)
        self._cleanup.callback(stop_service, child)
        child.stdin.write(stdin)
        child.stdin.close()
        if name:
            wait_for(lambda: self.has_name(name) or child.poll() is not None, program)
            assert child.poll() is None, f"{program} ended with {child.returncode}"
        return child.stdout.readline().decode().strip() if read else None

    def start_document_portal(self):
        """With it, GTK offers dragged files through the portal, as it does on a real desktop."""
        self.start_service(
            "xdg-permission-store", name="org.freedesktop.impl.portal.PermissionStore"
        )
        self.start_service("xdg-document-portal", name="org.freedesktop.portal.Documents")

    def has_name(self, name):
        method = "org.freedesktop.DBus.NameHasOwner"
        return call(self.bus, "org.freedesktop.DBus", "/", method, "s", name)[0]

    def serve(self, name, interface, methods):
        """Stands in for a desktop service. `methods` maps each name to (its arguments' types, its
        results' types, the results). Returns a list that gets (method, *arguments) of each call."""
        calls = []

        def called(_bus, _sender, _path, _interface, method, values, invocation):
            calls.append((method, *values.unpack()))
            _, types, results = methods[method]
            invocation.return_value(GLib.Variant(f"({''.join(types)})", results))

        def describe(method, inputs, outputs, _):
            args = [f'<arg type="{kind}" direction="in"/>' for kind in inputs]
            args += [f'<arg type="{kind}" direction="out"/>' for kind in outputs]
            return f'<method name="{method}">{"".join(args)}</method>'

        body = "".join(describe(method, *shape) for method, shape in methods.items())
        xml = f'<node><interface name="{interface}">{body}</interface></node>'
        loop = GLib.MainLoop(GLib.MainContext())
        loop.get_context().push_thread_default()
        self.bus.register_object(
            object_path(name), Gio.DBusNodeInfo.new_for_xml(xml).interfaces[0], called
        )
        loop.get_context().pop_thread_default()
        # Unlike run(), this leaves signal handlers alone.
        threading.Thread(target=lambda: super(GLib.MainLoop, loop).run(), daemon=True).start()
        self._cleanup.callback(loop.quit)
        call(
            self.bus, "org.freedesktop.DBus", "/", "org.freedesktop.DBus.RequestName", "su", name, 0
        )
        return calls

    def notifications(self):
        """(title, body, {button: action}) of each one so far."""
        sent = [call[4:7] for call in self._notifications if call[0] == "Notify"]
        return [(title, body, dict(zip(keys[1::2], keys[::2]))) for title, body, keys in sent]

    def press_in_notification(self, button):
        values = GLib.Variant("(us)", (NOTIFICATION_ID, self.notifications()[-1][2][button]))
        path = object_path(NOTIFICATIONS)
        self.bus.emit_signal(None, path, NOTIFICATIONS, "ActionInvoked", values)

    def handle(self, mime_type):
        """Installs the default program for that type. Returns a function that lists what it got."""
        log, script = self.hoist.root / "opened", self.hoist.root / "handler"
        log.touch()
        script.write_text(f'echo "$1" >> {log}\n')
        entry = f"[Desktop Entry]\nType=Application\nName=Handler\nExec=sh {script} %u\n"
        self._write_config(Path(self.env["XDG_DATA_HOME"], "applications/handler.desktop"), entry)
        self._write_config(
            "mimeapps.list", f"[Default Applications]\n{mime_type}=handler.desktop\n"
        )
        return lambda: log.read_text().splitlines()

    def set(self, **values):
        """Changes Hoist's preferences, also while it runs. An underscore stands for a hyphen."""
        path = Path(self.env["XDG_CONFIG_HOME"], "glib-2.0/settings/keyfile")
        settings = GLib.KeyFile()
        if path.exists():
            settings.load_from_file(str(path), GLib.KeyFileFlags.NONE)
        for key, value in values.items():
            text = str(value).lower() if isinstance(value, bool) else repr(value)
            settings.set_value(APP_PATH[1:], key.replace("_", "-"), text)
        self._write_config(path, settings.to_data()[0])

    def run(self, *command, env=None, cwd=None):
        """Starts a program in this session. It is ended, and its output checked, with the session."""
        command = list(map(os.fsdecode, command))
        process = Process(self.hoist, command, self.env | (env or {}), cwd or self.hoist.home)
        self._cleanup.callback(process.kill)
        return process

    def launch(self, *args, command=None, **how):
        """Starts Hoist, or a `command` that does, and waits for its window."""
        app = App(self, self.run(*(command or [built_program("hoist")]), *args, **how))
        app.window()
        return app

    def programs(self):
        """Those that show a window."""
        found = []
        for program in self._registry.children:
            with contextlib.suppress(GLib.Error):
                found += [program] if program.children else []
        return found

    def xdotool(self, *args, check=True):
        command = [find_program("xdotool"), *map(str, args)]
        how = {"env": self.env, "capture_output": True, "text": True, "timeout": DEADLINE}
        return subprocess.run(command, check=check, **how).stdout

    def window(self, title="Hoist"):
        """The X11 id of the visible window with that title, or None."""
        found = self.xdotool("search", "--onlyvisible", "--name", f"^{title}$", check=False)
        return next(iter(found.split()), None)


@pytest.fixture
def desktop(hoist):
    try:
        with Desktop(hoist) as session:
            yield session
    except MissingProgram as missing:
        pytest.skip(str(missing))
