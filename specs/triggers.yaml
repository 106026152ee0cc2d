# Changes that come before someone gains contacts.
data:
  path: data/team
  topology: [degree]
  changes: {at_least: {posts: [2, 4], hours: 2, degree: 3}}
find: trigger
where:
  - support >= 3
  - growth_rate >= 2
  - effect.sign == "+"
  - not any(c.topological for c in causes)
show: [support, growth_rate, coverage, cover]
