"""Settings for models."""

from app.limits import Limits


class ModelSettings(Limits):
    pass
