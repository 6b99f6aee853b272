"""Runs the relay and the consumer beside the server."""

from app.service import Service


async def work_with_kafka(service: Service) -> None:
    """Until it is cancelled. With no brokers configured it returns at once."""
