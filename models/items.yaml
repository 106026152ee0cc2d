version: 1
define:
  size:
    doc: The number of items.
    is: len(items)
  contains(item):
    doc: It has the item of that name.
    is: item in items
  all_confidence:
    doc: The least confidence of any rule that its items make.
    is: support / max(i.support for i in items)
  multiple_minimum_supports(threshold):
    doc: Its support reaches the lowest threshold, an attribute, of any of its items.
    is: support >= min(threshold(i) for i in items)
  low_variance(value, limit):
    doc: The variance of an attribute of its items is at most the limit.
    is: var(value(i) for i in items) <= limit
  bond:
    for: [itemset]
    doc: The share of the transactions with any of its items that have them all.
    is: support / len(reach)
  coverage:
    for: [itemset]
    doc: The share of the transactions that have at least one of its items.
    is: len(reach) / len(dataset)
  overlap:
    for: [itemset]
    doc: How many more times than once, on average, its items reach a transaction.
    is: sum(i.support for i in items) / len(reach) - 1
  overlap_ratio:
    for: [itemset]
    doc: The share of its rarest item's transactions that the other items reach.
    is: (last.support + prefix(len(reach)) - len(reach)) / max(last.support, 1)
    order: -support
  non_overlapping(limit):
    for: [itemset]
    doc: Each item shares at most this part of its transactions with the more frequent ones.
    is: overlap_ratio <= limit
    property: sorted-closure
    order: -support
  must_link(first, second):
    doc: The transactions with these two ids are both in its cover, or neither is.
    is: (first in cover) == (second in cover)
  cannot_link(first, second):
    doc: The transactions with these two ids are not both in its cover.
    is: not (first in cover and second in cover)
