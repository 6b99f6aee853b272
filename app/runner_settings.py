"""Settings for runners."""

from app.limits import Limits


class RunnerSettings(Limits):
    pass
