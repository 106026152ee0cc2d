# How the weekly groups emerge, grow, stay, shrink and vanish.
data: {query: weekly_groups.yaml}
find: evolution
