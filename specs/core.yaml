# The commonest ways to decorate a core. No support threshold is needed.
data: data/nci.csv
find: subgraph
params: {core: c1ccncc1}
where:
  - contains(smiles(core))
keep: [closed, {top: 10, by: support}]
show: [size, support, cover]
