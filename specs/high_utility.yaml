# The itemsets that bring in the most money when bought together.
data:
  path: data/receipts.csv
  format: long
  tables: {items: data/prices.csv}
find: itemset
define:
  revenue: sum(x.quantity * x.price for x in entries)
keep: {top: 10, by: revenue}
