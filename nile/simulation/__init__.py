"""The compiled simulator, its indicators and the Gymnasium environment."""
