# Subgraph coverage patterns (SIFT): a few fragments that together reach most molecules and rarely
# meet. Add `save: fragments.npz` beside `query` to try new thresholds without mining them again.
data:
  query:
    data: data/nci.csv
    find: subgraph
    where:
      - frequency >= min_rf
find: itemset
params: {min_rf: 0.25, min_cs: 0.8, max_or: 0.5}
where:
  - coverage >= min_cs
  - non_overlapping(max_or)
show: [size, coverage, overlap_ratio, overlap]
