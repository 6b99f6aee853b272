"""Instruction review."""

from app.learning.plan import Plan, Work


async def run(work: Work) -> Plan:
    return Plan()
