"""Outside clients and Kafka's own tools against Reprise, and Kafka as the judge of its answers."""
