# Itemsets that trade how common they are against how well they mark the weekend.
data:
  path: data/receipts.csv
  format: long
  tables: {items: data/prices.csv}
find: itemset
define:
  weekend: weighted_relative_accuracy(day == "weekend")
where:
  - support >= 3
keep: [closed, {skyline: [support, weekend]}]
