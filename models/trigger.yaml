version: 1
define:
  size:
    doc: The number of changes, the effect included.
    is: len(causes) + 1
  growth_rate:
    doc: The share that show its causes among vertices with its effect, over that among the rest.
    is: >-
      (causes_with_effect * (len(dataset) - effect_support))
      / (causes_without_effect * effect_support)
  coverage:
    doc: The share of the vertices that are in its reach.
    is: len(reach) / len(dataset)
