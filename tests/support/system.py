"""Ports, and waiting."""

import os
import random
import socket
import time

DEADLINE = int(os.environ.get("HOIST_TEST_DEADLINE", "120"))

_reservations = []


def wait_for(condition, what="the condition", timeout=DEADLINE):
    """Returns the first true value that `condition` gives."""
    end = time.monotonic() + timeout
    pause = 0.002
    while not (value := condition()):
        if time.monotonic() > end:
            raise TimeoutError(f"waited {timeout} s for {what}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.05)
    return value


def free_port():
    """A loopback port that no other test process gets while this one lives. It lies below the
    ports of outgoing connections, so it stays free while its server is down."""
    while True:
        port = random.SystemRandom().randrange(20000, 32000)
        reservation = socket.socket(socket.AF_UNIX)
        try:
            reservation.bind(f"\0hoist-test-port-{port}")
            with socket.socket() as probe:
                probe.bind(("127.0.0.1", port))
        except OSError:
            reservation.close()
        else:
            _reservations.append(reservation)
            return port


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
