# The dense groups of each week.
data: data/team
find: vertex_set
per: time
where:
  - pseudo_clique(0.9)
  - size >= 3
keep: [locally_maximal, isolation <= 3]
show: [size, density, isolation]
