# The fewest closed fragments, each of five bonds or more, that together reach 85% of the molecules.
# The fragments are mined natively, and CP-SAT selects among them.
data:
  query:
    data: data/nci.csv
    find: subgraph
    where: [support >= 30, size >= 5]
    keep: closed
find: itemset
params: {share: 0.85}
where:
  - coverage >= share
keep: {bottom: 1, by: size}
show: [size, coverage]
