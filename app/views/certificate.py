"""Where the facilitator sends a device that does not trust this dashboard's certificate yet."""


def offer() -> None:
    """Draws nothing unless the dashboard made its own certificate."""
