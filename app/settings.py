"""Settings, read from `LIVING_SKILLS_*` environment variables."""

from pathlib import Path
from typing import Annotated, Any, Self

import platformdirs
from pydantic import Field, ValidationError, field_validator
from pydantic_settings import NoDecode

from app.errors import InvalidInput
from app.kafka_settings import KafkaSettings
from app.limits import ENV_PREFIX
from app.model_settings import ModelSettings
from app.runner_settings import RunnerSettings


class Settings(ModelSettings, RunnerSettings, KafkaSettings):
    data_dir: Path = Field(default_factory=lambda: platformdirs.user_data_path("living-skills", False))

    # The server.
    host: str = "127.0.0.1"
    port: int = Field(default=8470, ge=0, le=65535)
    mongo_url: str | None = None
    mongo_database: str | None = None
    mongod: Path | None = None
    # A run that has reported nothing for this long is closed as abandoned.
    abandon_after_seconds: float = Field(default=6 * 3600, gt=0, le=10**9)
    # Background work that a dead node held is taken over after this long.
    lease_seconds: float = Field(default=15, gt=0, le=3600)
    # A name on the Hugging Face hub, a folder, or "none".
    embedding_model: str = "Xenova/all-MiniLM-L6-v2"
    # Web pages on other origins that may call the API, separated by commas.
    allowed_origins: Annotated[tuple[str, ...], NoDecode] = ()

    # Clients.
    url: str | None = None
    token: str | None = None

    @field_validator("allowed_origins", mode="before")
    @classmethod
    def _split(cls, origins: Any) -> Any:
        return origins.replace(",", " ").split() if isinstance(origins, str) else origins

    @classmethod
    def load(cls, **flags: Any) -> Self:
        """Flags that were given win over the environment."""
        try:
            return cls(**{name: value for name, value in flags.items() if value is not None})
        except ValidationError as error:
            problem = error.errors()[0]
            raise InvalidInput(f"{ENV_PREFIX}{str(problem['loc'][0]).upper()}: {problem['msg']}.") from None
