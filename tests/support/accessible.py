"""Reads and operates a program as a screen reader does, over the AT-SPI bus."""

import contextlib
import functools
import re

from gi.repository import Gio, GLib

from .system import DEADLINE, wait_for

ATSPI = "org.a11y.atspi."
NAME_PROPERTY = GLib.Variant("(ss)", (ATSPI + "Accessible", "Name"))
STATES = {"checked": 4, "focused": 12, "pressed": 20, "sensitive": 24, "visible": 30}
# GTK's own names for roles vary between versions, so these are AT-SPI's numbers.
ROLES = {
    "button": {43, 62, 129},
    "dialog": {2, 16},
    "entry": {40, 61, 79},
    "label": {29},
    "list": {31, 98},
    "menu item": {8, 35, 45},
    "progress bar": {42, 103},
    "row": {32},
    "spin button": {52},
    "switch": {7, 130},
    "combo box": {11},
    "window": {23, 69},
}
CONTROLS = {"button", "entry", "progress bar", "row", "spin button", "switch"}


def connect(address):
    flags = Gio.DBusConnectionFlags
    return Gio.DBusConnection.new_for_address_sync(
        address, flags.AUTHENTICATION_CLIENT | flags.MESSAGE_BUS_CONNECTION, None, None
    )


def call(bus, name, path, method, signature="", *args):
    """`method` is "interface.Member". Returns the tuple of results."""
    interface, _, member = method.rpartition(".")
    values = GLib.Variant(f"({signature})", args)
    return bus.call_sync(name, path, interface, member, values, None, 0, DEADLINE * 1000).unpack()


def call_all(bus, questions):
    """Makes the calls at once. Returns the result of each, or None where one fails."""
    answers = {}

    def answered(_bus, result, index):
        try:
            answers[index] = unpack(bus.call_finish(result).get_child_value(0))
        except GLib.Error:
            answers[index] = None

    context = GLib.MainContext()
    context.push_thread_default()
    for index, question in enumerate(questions):
        bus.call(*question, None, 0, DEADLINE * 1000, None, answered, index)
    while len(answers) < len(questions):
        context.iteration(True)
    context.pop_thread_default()
    return [answers[index] for index in range(len(questions))]


def unpack(value):
    """Several times faster than Variant.unpack(), for a name, a role, states or children."""
    kind = value.get_type_string()
    if kind == "v":
        return value.get_variant().get_string()
    if kind == "u":
        return value.get_uint32()
    if kind == "au":
        return value.get_child_value(0).get_uint32()
    pairs = map(value.get_child_value, range(value.n_children()))
    return [[pair.get_child_value(i).get_string() for i in (0, 1)] for pair in pairs]


def ask(condition):
    """Its value, or None if a widget was rebuilt between two of its calls."""
    with contextlib.suppress(GLib.Error):
        return condition()


def name_role(number):
    return next((role for role, numbers in ROLES.items() if number in numbers), str(number))


def tidy_name(name):
    """Less GTK 4.8's quirks: it says a mnemonic's label twice, and gives types for names."""
    marked, plain = name[: len(name) // 2], name[len(name) // 2 + 1 :]
    if "_" in marked and marked.replace("_", "", 1) == plain:
        return plain
    return "" if re.fullmatch(r"(Gtk|Adw|Hoist)[A-Z]\w+", name) else name


class Node:
    """A widget, or the whole program. Where a method takes `name`, that is the exact text or a
    compiled pattern to search for; `role` is a key of ROLES."""

    def __init__(self, bus, owner, path):
        self._address = (bus, owner, path)

    def __eq__(self, other):
        return isinstance(other, Node) and self._address == other._address

    def _call(self, method, signature="", *args):
        return call(*self._address, ATSPI + method, signature, *args)[0]

    def _get(self, interface, name):
        method = "org.freedesktop.DBus.Properties.Get"
        return call(*self._address, method, "ss", ATSPI + interface, name)[0]

    @property
    def name(self):
        return tidy_name(self._get("Accessible", "Name"))

    @functools.cached_property
    def role(self):
        return name_role(self._call("Accessible.GetRole"))

    @property
    def states(self):
        bits = self._call("Accessible.GetState")[0]
        return {state for state, bit in STATES.items() if bits >> bit & 1}

    @property
    def children(self):
        return [Node(self._address[0], *child) for child in self._call("Accessible.GetChildren")]

    @property
    def text(self):
        return self._call("Text.GetText", "ii", 0, self._get("Text", "CharacterCount"))

    @property
    def limits(self):
        return self._get("Value", "MinimumValue"), self._get("Value", "MaximumValue")

    @property
    def spot(self):
        """A point on it, within its window. Off centre, as GTK 4.22 leaves out its parents' padding."""
        x, y, width, height = self._call("Component.GetExtents", "u", 1)
        return x + width * 3 // 4, y + height * 3 // 4

    def walk(self):
        """Yields (node, name, depth) for all inside, in order, less what vanishes meanwhile."""
        # A whole level is asked at once, as round trips are what takes the time.
        found, level = {}, [self]
        while level:
            answers = call_all(self._address[0], [q for node in level for q in node._questions()])
            asked, level = level, []
            for index, node in enumerate(asked):
                name, role, children = answers[3 * index : 3 * index + 3]
                if None not in (name, role, children):
                    node.role = name_role(role)
                    inside = [Node(self._address[0], *child) for child in children]
                    found[id(node)] = (tidy_name(name), inside)
                    level += inside

        pending = [(self, 0)]
        while pending:
            node, depth = pending.pop()
            if id(node) in found:
                name, inside = found[id(node)]
                yield node, name, depth
                pending += [(child, depth + 1) for child in reversed(inside)]

    def _questions(self):
        address, interface = self._address[1:], ATSPI + "Accessible"
        return [
            (*address, "org.freedesktop.DBus.Properties", "Get", NAME_PROPERTY),
            (*address, interface, "GetRole", None),
            (*address, interface, "GetChildren", None),
        ]

    def matches(self, name, role):
        for node, found, _ in self.walk():
            named = name in (None, found) or (hasattr(name, "search") and name.search(found))
            if named and role in (None, node.role):
                yield node

    def all(self, name=None, role=None):
        return list(self.matches(name, role))

    def has(self, name=None, role=None):
        """The first match as things stand, or None."""
        return next(self.matches(name, role), None)

    def wait_for(self, condition, what="the condition", timeout=DEADLINE):
        try:
            return wait_for(lambda: ask(condition), what, timeout)
        except TimeoutError as error:
            raise TimeoutError(f"{error} in\n{self.dump()}") from None

    def find(self, name=None, role=None):
        """Waits for a match."""
        return self.wait_for(lambda: self.has(name, role), f"{role or 'a widget'} {name!r}")

    def wait_until_gone(self, name=None, role=None):
        self.wait_for(lambda: not self.has(name, role), f"{name!r} to go")

    def activate(self):
        """Does what a click would. False if the widget cannot do that now."""
        try:
            actions = [action[0] for action in self._call("Action.GetActions")]
            return bool(actions) and self._call("Action.DoAction", "i", 0)
        except GLib.Error:
            return False

    def press(self, name, role="button"):
        """Waits for that control to be usable, and activates it."""
        self.wait_for(
            lambda: any(node.activate() for node in self.matches(name, role)),
            f"{role} {name!r} to be usable",
        )

    def set_text(self, text):
        self._call("EditableText.SetTextContents", "s", text)

    def fill(self, name, text):
        self.find(name, "entry").set_text(text)

    def focused(self, role=None):
        """The widget inside that has the keyboard's focus, or None."""
        nodes = self.all(role=role)
        questions = [(*node._address[1:], ATSPI + "Accessible", "GetState", None) for node in nodes]
        states = zip(nodes, call_all(self._address[0], questions))
        return next((node for node, bits in states if (bits or 0) >> STATES["focused"] & 1), None)

    def row_names(self):
        """Of each row, what it says before its first comma."""
        return [name.partition(",")[0] for node, name, _ in self.walk() if node.role == "row"]

    def unnamed(self):
        """The roles of the controls that a screen reader could not name."""
        return [node.role for node, name, _ in self.walk() if node.role in CONTROLS and not name]

    def dump(self):
        return "\n".join(
            f"{' ' * depth}{node.role} {name!r}" for node, name, depth in self.walk() if name
        )
