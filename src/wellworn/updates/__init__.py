"""An update: from a queued task to a judged version. Both runners call it."""
