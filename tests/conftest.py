import os

from hypothesis import HealthCheck, Phase, settings

os.environ["QT_QPA_PLATFORM"] = os.environ.get("NEUROWIRE_TEST_PLATFORM", "offscreen")

# Shrinking a failure can take minutes, so it is left for `--hypothesis-profile=default`.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
