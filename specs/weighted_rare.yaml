# Weighted rare patterns (WRG-Miner): support times the average edge weight must reach the lowest
# threshold of any label in the pattern.
data:
  path: data/nci.csv
  tables:
    vertex_labels: data/atom_thresholds.csv
    edge_labels: data/bond_weights.csv
find: subgraph
define:
  weighted_support: support * avg(e.weight for e in edges)
  threshold: min(min(v.min_support for v in vertices), min(e.min_support for e in edges))
where:
  - weighted_support >= threshold
