"""A site's driven days: how they are read and stored, and the history that they make."""
