# Dense groups to which no member can be added, and that have few ties outside.
data: data/karate.csv
find: vertex_set
where:
  - pseudo_clique(0.8)
  - connected
  - size >= 4
keep: [locally_maximal, isolation <= 5]
