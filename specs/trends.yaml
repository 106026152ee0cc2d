# Close colleagues whose attributes move the same way in the same weeks.
data: data/team
find: trend_subgraph
where:
  - diameter <= 2
  - len(vertices) >= 3
  - len(times) >= 2
keep: maximal
show: [volume, vertex_specificity, time_specificity, trend_specificity]
