"""Results to look at: the HTML report, its pictures, and what a notebook shows."""
