# Rules that end in one dear product.
data:
  path: data/receipts.csv
  format: long
  tables: {items: data/prices.csv}
find: rule
where:
  - support >= 6
  - confidence >= 0.7
  - len(head) == 1
  - all(i.price >= 4 for i in head)
show: [support, confidence, lift]
