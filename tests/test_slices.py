"""The policy of a cluster, on one that loses work at random."""

import random
from functools import partial
from types import SimpleNamespace
from unittest import mock

import pytest

from cpmine.backends import Means
from cpmine.backends.native import cluster, search
from cpmine.backends.native.slices import SliceRunner
from tests.helpers import one_row_outputs
from tests.test_random_queries import CASES, assert_matches_oracle, draw, run

CLIENT = SimpleNamespace(nthreads=None, status="running", asynchronous=False)


class FaultyCluster:
    """Runs slices at once. Some are lost before or after that, and workers come and go."""

    def __init__(self, rng, client, search_type, plan):
        self.rng, self.ended, new_worker = rng, [], search_type(plan, Means()).new_worker
        self.runners = {address: SliceRunner(new_worker) for address in "abc"}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def now(self):
        return 0.0

    def threads(self):
        return dict.fromkeys(self.rng.sample("abc", self.rng.randint(0, 3)), self.rng.randint(1, 3))

    def submit(self, work, address):
        report = self.runners[address].run(work) if self.rng.random() < 0.9 else None
        self.ended.append((work.name, report if self.rng.random() < 0.7 else None))

    def finished(self):
        self.rng.shuffle(self.ended)
        return [self.ended.pop() for _ in range(self.rng.randint(0, len(self.ended)))]


@pytest.mark.parametrize("case_type", CASES)
def test_lost_slices_lose_and_repeat_no_pattern(case_type, tmp_path):
    for seed in range(10, 20):
        case, patterns, query = draw(case_type, rng := random.Random(seed))
        with (
            one_row_outputs(),
            mock.patch.multiple(cluster, _SHORTEST_SECONDS=0.0, _LONGEST_SECONDS=0.0),
            mock.patch.object(search, "DaskCluster", partial(FaultyCluster, rng)),
        ):
            result = run(case, query, tmp_path, scheduler=CLIENT)
        assert_matches_oracle(result, case, patterns, query)
