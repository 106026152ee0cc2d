# The ten small shapes that the karate club has the most of, with no member in two of a kind.
data: data/karate.csv
find: subgraph
where:
  - len(vertices) <= 4
keep: {top: 10, by: mis_vertex}
show: [mis_vertex, mni]
