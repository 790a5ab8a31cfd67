"""How work runs: on threads, within load limits, and in a process where a huge body needs one."""
