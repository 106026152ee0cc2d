# inner.npz was saved by this query in version 1 of that format.
data:
  query: {data: baskets.dat, find: itemset, where: support >= 2}
  save: inner.npz
find: itemset
where: size == 1
