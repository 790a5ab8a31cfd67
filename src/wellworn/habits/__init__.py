"""What a site's driven days say about a new day: the questions that the habit policy answers, and their features."""
