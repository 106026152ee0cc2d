version: 1
define:
  support:
    doc: How many records of the data hold the pattern.
    is: len(cover)
  frequency:
    doc: The share of the records that hold the pattern.
    is: support / len(dataset)
  area:
    doc: Size times support.
    is: size * support
