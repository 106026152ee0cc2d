version: 1
define:
  size:
    doc: The number of elements in all its sets.
    is: len(elements)
  density:
    doc: The share of its block that the relation has.
    is: 1 - holes / volume
