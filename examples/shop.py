"""The tool that the Python examples give their model."""

import json
from pathlib import Path


def find_order(email: str) -> str:
    """Look up a customer's latest order."""
    orders: dict[str, str] = json.loads(Path("orders.json").read_bytes())
    return orders.get(email, "No order was found.")
