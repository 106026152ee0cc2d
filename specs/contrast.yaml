# Fragments that are common in oily molecules and rare in the others.
data: data/nci.csv
find: subgraph
params: {oily_from: 3, at_least: 25}
define:
  oily: count(g for g in cover if g.logp >= oily_from)
where:
  - oily >= at_least
  - oily / support >= 0.8
keep: [closed, {top: 15, by: oily}]
show: [support, oily, avg(g.logp for g in cover)]
