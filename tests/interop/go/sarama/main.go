// Sarama as an application: see applications.py for what each command does.
package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/IBM/sarama"
)

func main() {
	command, brokers, arguments := os.Args[1], strings.Split(os.Args[2], ","), os.Args[3:]
	switch command {
	case "produce":
		produce(brokers, arguments[0])
	case "consume":
		consume(brokers, arguments[0], arguments[1], show)
	case "copy":
		copier := newCopier(brokers, arguments[1], arguments[2])
		consume(brokers, arguments[0], arguments[1], copier.copy)
		must(copier.producer.Close())
	default:
		log.Fatalf("there is no command %q", command)
	}
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func newConfig() *sarama.Config {
	config := sarama.NewConfig()
	config.Version = sarama.MaxVersion
	config.Producer.Return.Successes = true
	config.Producer.RequiredAcks = sarama.WaitForAll
	config.Producer.Idempotent = true
	config.Net.MaxOpenRequests = 1
	// Its few retries do not outlast an election.
	config.Producer.Retry.Max = 300
	config.Metadata.Retry.Max = 100
	config.Consumer.Group.Rebalance.Retry.Max = 100
	config.Consumer.Group.Rebalance.Retry.Backoff = 300 * time.Millisecond
	config.Consumer.Group.Heartbeat.Interval = 300 * time.Millisecond
	config.Consumer.Offsets.Initial = sarama.OffsetOldest
	config.Consumer.IsolationLevel = sarama.ReadCommitted
	return config
}

func record(topic, line string) *sarama.ProducerMessage {
	text := sarama.StringEncoder(line)
	return &sarama.ProducerMessage{Topic: topic, Key: text, Value: text}
}

func produce(brokers []string, topic string) {
	producer, err := sarama.NewSyncProducer(brokers, newConfig())
	must(err)
	var records []*sarama.ProducerMessage
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		records = append(records, record(topic, lines.Text()))
	}
	must(producer.SendMessages(records))
	must(producer.Close())
}

// A handler is called with each record, from one goroutine for each partition.
type handler func(sarama.ConsumerGroupSession, *sarama.ConsumerMessage)

func (handler) Setup(sarama.ConsumerGroupSession) error   { return nil }
func (handler) Cleanup(sarama.ConsumerGroupSession) error { return nil }

func (handle handler) ConsumeClaim(
	session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim,
) error {
	for message := range claim.Messages() {
		handle(session, message)
	}
	return nil
}

func consume(brokers []string, topic, group string, handle handler) {
	member, err := sarama.NewConsumerGroup(brokers, group, newConfig())
	must(err)
	running, stop := context.WithCancel(context.Background())
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}()
	// Consume returns at each rebalance.
	for running.Err() == nil {
		if err := member.Consume(running, []string{topic}, handle); err != nil {
			log.Print(err)
			time.Sleep(100 * time.Millisecond)
		}
	}
	must(member.Close())
}

func show(session sarama.ConsumerGroupSession, message *sarama.ConsumerMessage) {
	fmt.Println(string(message.Value))
	session.MarkMessage(message, "")
}

type copier struct {
	turn     sync.Mutex
	producer sarama.SyncProducer
	group    string
	target   string
}

func newCopier(brokers []string, group, target string) *copier {
	config := newConfig()
	config.Producer.Transaction.ID = group
	producer, err := sarama.NewSyncProducer(brokers, config)
	must(err)
	return &copier{producer: producer, group: group, target: target}
}

func (c *copier) copy(_ sarama.ConsumerGroupSession, message *sarama.ConsumerMessage) {
	c.turn.Lock()
	defer c.turn.Unlock()
	c.begin(message, "aborted ")
	must(c.producer.AbortTxn())
	c.begin(message, "")
	must(c.producer.CommitTxn())
}

func (c *copier) begin(message *sarama.ConsumerMessage, prefix string) {
	must(c.producer.BeginTxn())
	_, _, err := c.producer.SendMessage(record(c.target, prefix+string(message.Value)))
	must(err)
	must(c.producer.AddMessageToTxn(message, c.group, nil))
}
