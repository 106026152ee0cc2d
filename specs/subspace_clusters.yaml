# Groups of shells that are alike in some of their measures. A cluster is the cover of its bins.
data:
  path: data/shells.csv
  format: wide
  bins: {length: [15, 18], width: [5.5, 7.5], depth: [4, 6], weight: [40, 70]}
find: itemset
where:
  - support >= 5
  - size >= 2
  - must_link("a1", "a2")
  - cannot_link("a1", "b1")
keep: closed
show: [size, support, cover]
