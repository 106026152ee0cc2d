# What the shop sells often and on nearby days, taking all customers as one stream.
data: {path: data/visits.csv, columns: {customer: id}}
find: episode
where: size >= 2
keep: {top: 5, by: coverage * cohesion}
