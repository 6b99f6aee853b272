"""`credentials.json`: where a server tells the clients on its machine how to reach it."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from app.files import write_private


class Credentials(BaseModel):
    url: str
    admin: str
    agent: str

    @staticmethod
    def path(data_dir: Path) -> Path:
        return data_dir / "credentials.json"

    @classmethod
    def read(cls, data_dir: Path) -> "Credentials | None":
        try:
            return cls.model_validate_json(cls.path(data_dir).read_bytes())
        except (OSError, ValidationError):
            return None

    def write(self, data_dir: Path) -> None:
        write_private(self.path(data_dir), self.model_dump_json(indent=2) + "\n")
