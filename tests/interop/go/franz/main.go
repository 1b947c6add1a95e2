// With franz-go over SASL_SSL, writes the lines of its input in one transaction, and prints them as
// a member of a group reads them back. The topic, the group and the transactional id share a name.
//
//	franz SERVERS AUTHORITY.pem USER PASSWORD NAME
package main

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func connect(more ...kgo.Opt) *kgo.Client {
	authority, err := os.ReadFile(os.Args[2])
	must(err)
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(authority)
	options := []kgo.Opt{
		kgo.SeedBrokers(strings.Split(os.Args[1], ",")...),
		kgo.DialTLSConfig(&tls.Config{RootCAs: trusted}),
		kgo.SASL(scram.Auth{User: os.Args[3], Pass: os.Args[4]}.AsSha512Mechanism()),
	}
	client, err := kgo.NewClient(append(options, more...)...)
	must(err)
	return client
}

func write(ctx context.Context, name string) (count int) {
	producer := connect(kgo.DefaultProduceTopic(name), kgo.TransactionalID(name))
	defer producer.Close()
	must(producer.BeginTransaction())
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); count++ {
		must(producer.ProduceSync(ctx, kgo.StringRecord(lines.Text())).FirstErr())
	}
	must(producer.EndTransaction(ctx, kgo.TryCommit))
	return count
}

func read(ctx context.Context, name string, count int) {
	committed := kgo.FetchIsolationLevel(kgo.ReadCommitted())
	consumer := connect(kgo.ConsumeTopics(name), kgo.ConsumerGroup(name), committed)
	defer consumer.Close()
	for count > 0 {
		fetched := consumer.PollFetches(ctx)
		must(fetched.Err())
		for _, record := range fetched.Records() {
			fmt.Println(string(record.Value))
			count--
		}
	}
	must(consumer.CommitUncommittedOffsets(ctx))
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	name := os.Args[5]
	read(ctx, name, write(ctx, name))
}
