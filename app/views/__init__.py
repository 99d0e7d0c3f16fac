"""The dashboard's pages and their panels."""
