version: 1
define:
  size:
    doc: The number of vertices.
    is: len(vertices)
  contains(vertex):
    doc: It has the vertex of that name.
    is: vertex in vertices
  density:
    doc: The share of its pairs of vertices that are edges; 1 for one vertex.
    is: 2 * len(edges) / max(size * (size - 1), 1) if size > 1 else 1
  isolation:
    doc: The edges that leave it, over its size.
    is: (sum(v.degree for v in vertices) - 2 * len(edges)) / size
  pseudo_clique(sigma):
    doc: Its density is at least sigma.
    is: density >= sigma
    property: loose-anti-monotone
  quasi_clique(gamma):
    doc: Each vertex is joined to at least a share gamma of the others.
    is: min_degree >= gamma * (size - 1)
