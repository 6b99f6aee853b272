"""Settings for Kafka, which is off unless brokers are named."""

from app.limits import Limits


class KafkaSettings(Limits):
    pass
