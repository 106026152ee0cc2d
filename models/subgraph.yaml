version: 1
define:
  size:
    for: [subgraph]
    doc: The number of edges.
    is: len(edges)
  is_tree:
    for: [subgraph]
    doc: It has no cycle, whichever way its arcs point.
    is: cycles == 0
  is_path:
    for: [subgraph]
    doc: It is a tree without branches.
    is: is_tree and max_degree <= 2
  whole_rings:
    for: [subgraph]
    doc: "Every ring bond lies on a cycle of the pattern. Needs `bonds: [order, ring]`."
    is: all(e.on_cycle for e in edges if e.ring)
