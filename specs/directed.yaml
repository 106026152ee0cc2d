# The largest flows that two orders share, and who took part in them.
data: {path: data/approvals.gspan, directed: true}
find: subgraph
where:
  - support >= 2
keep: maximal
show: [support, occurrences]
