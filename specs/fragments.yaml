# Closed fragments of at least five bonds, with no broken ring.
data:
  path: data/nci.csv
  bonds: [order, ring]
find: subgraph
params: {min_frequency: 0.03}
where:
  - frequency >= min_frequency
  - size >= 5
  - whole_rings
keep: closed
