# Measures of a member's place in the club that rise and fall together.
data:
  path: data/karate.csv
  topology: [degree, clustering, coreness, betweenness, pagerank]
find: covariation
where:
  - frequency >= 0.5
  - size >= 2
keep: maximal
show: [frequency, structural_emergence, representatives(3)]
