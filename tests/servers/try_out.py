"""The built-in destination, whose server runs inside each Hoist process."""

from .base import Server, Target


class TryOutTarget(Target):
    @property
    def dest(self):
        inner = self.folder.partition("/")[2]
        return f"try-out:{inner}" if inner else "try-out"

    @property
    def env(self):
        return {"HOIST_TRY_OUT_FOLDER": str(self.server.data / self.folder.partition("/")[0])}


class TryOut(Server):
    name = "try-out"
    protocol = "api"
    features = frozenset({"folders", "conflicts"})
    target_class = TryOutTarget

    def launch(self):
        pass
