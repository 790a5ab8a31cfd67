"""How long a site's drives and visits really take, and how much that varies, from its recorded times."""
