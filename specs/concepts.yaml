# Groups of women and the events that they went to, forgiving each one absence.
data: data/southern_women.csv
find: nset
params: {noise: 1}
where:
  - max_holes <= noise
  - len(woman) >= 5 and len(event) >= 5
keep: maximal
show: [volume, holes]
