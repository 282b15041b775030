package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

type franzClient struct{ job }

type franzProducer struct {
	job
	client *kgo.Client
}

func (c franzClient) open(options ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(c.withCommon(options)...)
}

func (c franzClient) withCommon(options []kgo.Opt) []kgo.Opt {
	options = append(options,
		kgo.SeedBrokers(c.Bootstrap),
		kgo.RequestTimeoutOverhead(c.RequestTimeoutMs.duration()),
		kgo.MetadataMaxAge(c.MetadataMaxAgeMs.duration()),
		kgo.MetadataMinAge(min(5*time.Second, c.MetadataMaxAgeMs.duration())),
		kgo.RetryBackoffFn(func(int) time.Duration { return c.RetryBackoffMs.duration() }),
	)
	if c.ClientID != "" {
		options = append(options, kgo.ClientID(c.ClientID))
	}
	if c.AutoCreate {
		options = append(options, kgo.AllowAutoTopicCreation())
	}
	return options
}

func (c franzClient) newProducer() (producer, error) {
	options := []kgo.Opt{
		kgo.RequiredAcks(map[int]kgo.Acks{-1: kgo.AllISRAcks(), 0: kgo.NoAck(), 1: kgo.LeaderAck()}[c.Acks]),
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.RecordRetries(c.Retries),
		kgo.ProducerBatchCompression(kgo.NoCompression()),
		kgo.ProducerBatchMaxBytes(1 << 26),
	}
	if c.TransactionalID != "" {
		options = append(options, kgo.TransactionalID(c.TransactionalID))
	} else if !c.Idempotent {
		options = append(options, kgo.DisableIdempotentWrite())
	}
	client, err := c.open(options...)
	return franzProducer{c.job, client}, err
}

func (p franzProducer) begin() error { return p.client.BeginTransaction() }

func (p franzProducer) send(partition int32) error {
	records := make([]*kgo.Record, p.RecordsPerSend)
	for i := range records {
		value := bytes.Repeat([]byte("x"), p.Size)
		records[i] = &kgo.Record{Topic: p.Topic, Partition: partition, Value: value, Timestamp: p.timestamp()}
		if p.Key != "" {
			records[i].Key = []byte(p.Key)
		}
	}
	return p.client.ProduceSync(context.Background(), records...).FirstErr()
}

func (p franzProducer) end(commit bool) error {
	return p.client.EndTransaction(context.Background(), kgo.TransactionEndTry(commit))
}

func (p franzProducer) close() { p.client.Close() }

func (c franzClient) consume(ctx context.Context, handle func()) error {
	balancers := map[string]kgo.GroupBalancer{
		"range":              kgo.RangeBalancer(),
		"roundrobin":         kgo.RoundRobinBalancer(),
		"sticky":             kgo.StickyBalancer(),
		"cooperative-sticky": kgo.CooperativeStickyBalancer(),
		"kip-848":            kgo.CooperativeStickyBalancer(),
	}
	resets := map[string]kgo.Offset{"earliest": kgo.NewOffset().AtStart(), "latest": kgo.NewOffset().AtEnd()}
	options := []kgo.Opt{
		kgo.ConsumerGroup(c.Group),
		kgo.ConsumeTopics(c.Topic),
		kgo.Balancers(balancers[c.Assignor]),
		kgo.ConsumeResetOffset(resets[c.Reset]),
		kgo.SessionTimeout(c.SessionTimeoutMs.duration()),
		kgo.RebalanceTimeout(c.RebalanceTimeoutMs.duration()),
		kgo.HeartbeatInterval(c.HeartbeatMs.duration()),
		kgo.FetchMaxWait(c.MaxWaitMs.duration()),
		kgo.OnPartitionsAssigned(func(context.Context, *kgo.Client, map[string][]int32) { fmt.Println("assigned") }),
	}
	if c.Assignor == "kip-848" {
		options = append(options, kgo.ServerSideBalancer())
	}
	if c.InstanceID != "" {
		options = append(options, kgo.InstanceID(c.InstanceID))
	}
	if c.ReadCommitted {
		options = append(options, kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	}
	if c.CommitPerRecord {
		options = append(options, kgo.DisableAutoCommit())
	}
	if c.TransactionalID != "" {
		return c.consumeInTransactions(ctx, handle, append(options, kgo.TransactionalID(c.TransactionalID)))
	}
	client, err := c.open(options...)
	if err != nil {
		return err
	}
	defer client.Close()
	for ctx.Err() == nil {
		fetches := client.PollRecords(ctx, 1)
		fetches.EachError(func(_ string, _ int32, err error) {
			if ctx.Err() == nil {
				report(err)
			}
		})
		fetches.EachRecord(func(record *kgo.Record) {
			handle()
			if c.CommitPerRecord {
				report(client.CommitRecords(context.Background(), record))
			}
		})
	}
	return client.CommitUncommittedOffsets(context.Background())
}

func (c franzClient) consumeInTransactions(ctx context.Context, handle func(), options []kgo.Opt) error {
	session, err := kgo.NewGroupTransactSession(c.withCommon(options)...)
	if err != nil {
		return err
	}
	defer session.Close()
	for index := 0; ctx.Err() == nil; index++ {
		if session.PollRecords(ctx, 1).NumRecords() == 0 {
			continue
		}
		if err := session.Begin(); err != nil {
			return err
		}
		handle()
		_, err := session.End(context.Background(), c.Endings[index%len(c.Endings)] == "commit")
		report(err)
	}
	return nil
}

func (c franzClient) create() error {
	client, err := c.open()
	if err != nil {
		return err
	}
	defer client.Close()
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = []kmsg.CreateTopicsRequestTopic{
		{Topic: c.Topic, NumPartitions: int32(c.Partitions), ReplicationFactor: 1},
	}
	response, err := request.RequestWith(context.Background(), client)
	if err != nil {
		return err
	}
	if err := kerr.ErrorForCode(response.Topics[0].ErrorCode); !errors.Is(err, kerr.TopicAlreadyExists) {
		return err
	}
	return nil
}
