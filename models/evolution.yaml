version: 1
define:
  joined:
    doc: The vertices of the later set that the earlier lacks.
    is: max(len(after) - len(before), 0)
  left:
    doc: The vertices of the earlier set that the later lacks.
    is: max(len(before) - len(after), 0)
  contains(vertex):
    doc: Either set has the vertex of that name.
    is: vertex in before or vertex in after
