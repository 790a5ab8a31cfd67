"""Imported by the fork server, so that each process forked from it starts with the solver loaded."""

import gc
from importlib import import_module

gc.disable()  # Collecting between imports finds next to nothing, and takes a tenth of their time.
import_module("wellworn_service.app")
import_module("wellworn.solver.solve").warm_up()
gc.freeze()  # The collector would otherwise write to every page, and each process would need its own copy.
gc.enable()
