import os

from hypothesis import HealthCheck, settings

# Every array access in a kernel is checked, in this process and in those that tests start.
os.environ["NUMBA_BOUNDSCHECK"] = "1"

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
