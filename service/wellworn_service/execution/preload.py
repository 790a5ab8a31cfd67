"""Imported by the fork server, so that each process forked from it starts with the solver loaded."""

import gc
import signal
from importlib import import_module

signal.signal(signal.SIGTERM, signal.SIG_IGN)  # A supervisor may signal every process, but the service decides.
gc.disable()  # Collecting between imports finds next to nothing, and takes a tenth of their time.
import_module("wellworn_service.execution.replica")
import_module("wellworn.solver.solve").warm_up()
gc.freeze()  # The collector would otherwise write to every page, and each process would need its own copy.
gc.enable()
