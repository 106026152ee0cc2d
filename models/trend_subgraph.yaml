version: 1
define:
  size:
    doc: The number of its vertices, times and trends together.
    is: len(elements)
  volume:
    doc: The product of the sizes of its three sets.
    is: len(vertices) * len(times) * len(trends)
  contains(vertex):
    doc: It has the vertex of that name.
    is: vertex in vertices
  vertex_specificity:
    doc: One less the share of (other vertex, time, trend) that hold too.
    is: 1 - other_vertex_hits / (max(len(dataset) - len(vertices), 1) * len(times) * len(trends))
  time_specificity:
    doc: One less the highest share of (vertex, trend) that hold at any other time.
    is: 1 - other_time_hits / (len(vertices) * len(trends))
  trend_specificity:
    doc: One less the highest share of (vertex, time) that follow any other trend.
    is: 1 - other_trend_hits / (len(vertices) * len(times))
