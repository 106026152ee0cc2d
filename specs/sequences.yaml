# What customers buy next, within two weeks.
data: data/visits.csv
find: sequence
max_gap: 14d
where:
  - support >= 5
  - len(steps) >= 2
keep: closed
