// Package interop pins the modules whose own test suites run against Reprise.
package interop

import (
	_ "github.com/segmentio/kafka-go"
	_ "github.com/segmentio/kafka-go/compress"
	_ "github.com/segmentio/kafka-go/sasl/scram"
	_ "github.com/segmentio/kafka-go/topics"
	_ "github.com/twmb/franz-go/pkg/kgo"
)
