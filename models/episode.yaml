version: 1
define:
  size:
    doc: The number of items.
    is: len(items)
  contains(item):
    doc: It has the item of that name.
    is: item in items
