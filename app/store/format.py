"""The version of the stored format."""

from typing import Any

from motor.motor_asyncio import AsyncIOMotorDatabase


async def check_format(database: AsyncIOMotorDatabase[dict[str, Any]]) -> None:
    """Runs before anything is written."""
