import os

from hypothesis import HealthCheck, Phase, settings

# Every array access in a kernel is checked, in this process and in those that tests start.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
# This compiles a third faster. `make wheel-test` has the settings that users have.
os.environ.setdefault("NUMBA_OPT", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
    # An example is one seed, which cannot shrink.
    phases=[Phase.generate],
    report_multiple_bugs=False,
)
settings.load_profile("seeded")
