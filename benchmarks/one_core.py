"""Holds a benchmark to one core."""

import os
import sys


def restart_on_one_core():
    """Starts this program again on one core, since libraries count the cores as they load."""
    if len(cores := os.sched_getaffinity(0)) > 1:
        os.sched_setaffinity(0, {max(cores)})
        os.execv(sys.executable, sys.orig_argv)
