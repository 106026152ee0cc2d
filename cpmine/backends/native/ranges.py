"""Workers whose tasks are ranges of the children of a node."""

from abc import abstractmethod

from cpmine.backends.native.worker import Worker


class RangeWorker[Task](Worker[Task]):
    @abstractmethod
    def progress(self, depth: int) -> tuple[int, int]:
        """The range of the children that a level has left."""

    @abstractmethod
    def part(self, depth: int, first: int, end: int) -> Task:
        """The task for some of those."""

    def split(self) -> Task | None:
        depth = int(self.control["depth"][0])
        for shallow in range(depth + 1):
            first, end = self.progress(shallow)
            # The deepest level keeps a child, or two threads could pass one task back and forth.
            if end - first > (shallow == depth):
                middle = (first + end) // 2
                self.levels["end_child"][shallow] -= end - middle
                return self.part(shallow, middle, end)
        return None

    def remaining(self) -> list[Task]:
        spans = {depth: self.progress(depth) for depth in range(self.control["depth"][0], -1, -1)}
        return [
            self.part(depth, first, end) for depth, (first, end) in spans.items() if first < end
        ]
