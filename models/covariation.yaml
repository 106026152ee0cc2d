version: 1
define:
  size:
    doc: The number of variations.
    is: len(variations)
  pairs:
    doc: The ordered pairs of vertices that follow all its variations.
    is: cover
  support:
    doc: The number of its pairs.
    is: len(pairs)
  frequency:
    doc: The share of all pairs of vertices that support it, one way round.
    is: 2 * support / (len(dataset) * (len(dataset) - 1))
  contains(attribute):
    doc: It has that attribute, with either sign.
    is: any(v.attribute == attribute for v in variations)
  emergence(attribute):
    doc: Its support with that attribute rising over its support with it falling.
    is: rising_support(attribute) / falling_support(attribute)
  structural_emergence:
    doc: The share of the edges whose ends support it, over its frequency.
    is: supporting_edges / all_edges / frequency
