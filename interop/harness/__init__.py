"""Starts the engines, the servers and lakehouse itself for the tests beside it."""
