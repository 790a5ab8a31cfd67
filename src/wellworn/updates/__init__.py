"""An update, which learns a task: from the queued task to a judged version. Start at `update.py`."""
