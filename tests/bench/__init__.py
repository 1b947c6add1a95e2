"""Reprise beside Apache Kafka, under the same load. The method is in __main__.py."""
