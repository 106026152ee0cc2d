version: 1
define:
  confidence:
    doc: The share of the transactions with the body that also have the head.
    is: support / len(body_cover)
  lift:
    doc: Confidence over the frequency of the head.
    is: confidence * len(dataset) / len(head_cover)
  leverage:
    doc: Frequency less what it would be if body and head were independent.
    is: (support * len(dataset) - len(body_cover) * len(head_cover)) / len(dataset) ** 2
  conviction:
    doc: How much more often the rule would fail if body and head were independent.
    is: (1 - len(head_cover) / len(dataset)) / (1 - confidence)
