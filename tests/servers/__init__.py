"""Real servers on free loopback ports, behind one interface (see base.py). Needs no pytest:

    with SERVERS["nginx"]() as server:
        target = server.target()
        subprocess.run(["hoist-cli", "upload", folder, *target.args], env=os.environ | target.env)
        stored = target.read()

To add a server, put a subclass of Server that has a `name` into any module of this folder.
"""

import importlib
import pkgutil

from support import MissingProgram

from .base import SERVERS, Server, Target

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")

__all__ = ["SERVERS", "MissingProgram", "Server", "Target"]
