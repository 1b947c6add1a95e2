"""Apache Kafka and Reprise as processes on loopback, for the interop suite and the benchmark."""
