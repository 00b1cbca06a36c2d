"""Readers and writers. They convert to and from modvr's frame at the edge."""
