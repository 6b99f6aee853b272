"""Redeeming an invitation."""

from starlette.routing import Route

from app.service import Service


def joining_routes(service: Service) -> list[Route]:
    return []
