# Each takes a condition on a record, as in growth_rate(label == 1).
version: 1
define:
  positives(test):
    doc: The records of the cover that pass the test.
    is: count(t for t in cover if test(t))
  negatives(test):
    doc: The records of the cover that fail the test.
    is: count(t for t in cover if not test(t))
  all_positives(test):
    doc: The records of the data that pass the test.
    is: count(t for t in dataset if test(t))
  all_negatives(test):
    doc: The records of the data that fail the test.
    is: len(dataset) - all_positives(test)
  growth_rate(test):
    doc: Its frequency among the positives over that among the negatives.
    is: (positives(test) * all_negatives(test)) / (negatives(test) * all_positives(test))
  weighted_relative_accuracy(test):
    doc: Frequency times the gain in the share of positives.
    is: (positives(test) * len(dataset) - support * all_positives(test)) / len(dataset) ** 2
  chi_square(test):
    doc: Pearson's statistic for the pattern against the test, with no continuity correction.
    is: >-
      len(dataset) * (positives(test) * len(dataset) - support * all_positives(test)) ** 2
      / (all_positives(test) * all_negatives(test)) / (support * (len(dataset) - support))
  entropy_total(a, b):
    doc: The bits that it takes to tell a records of one class from b of the other.
    is: >-
      (a * log(1 + b / max(a, 1)) + b * log(1 + a / max(b, 1))) / log(2)
  information_gain(test):
    doc: The bits that the pattern tells about the test.
    is: >-
      (entropy_total(all_positives(test), all_negatives(test))
      - entropy_total(positives(test), negatives(test))
      - entropy_total(all_positives(test) - positives(test), all_negatives(test) - negatives(test)))
      / len(dataset)
