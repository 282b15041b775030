package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/IBM/sarama"
)

type saramaClient struct{ job }

type saramaProducer struct {
	job
	producer sarama.SyncProducer
}

type saramaHandler struct {
	job
	handle func()
}

func (c saramaClient) config() *sarama.Config {
	config := sarama.NewConfig()
	if c.ClientID != "" {
		config.ClientID = c.ClientID
	}
	config.Net.ReadTimeout = c.RequestTimeoutMs.duration()
	// Keeps the rest of the lab's topics out of the capture.
	config.Metadata.Full = false
	config.Metadata.AllowAutoTopicCreation = c.AutoCreate
	config.Metadata.RefreshFrequency = c.MetadataMaxAgeMs.duration()
	config.Metadata.Retry.Backoff = c.RetryBackoffMs.duration()
	return config
}

func (c saramaClient) newProducer() (producer, error) {
	config := c.config()
	config.Producer.RequiredAcks = sarama.RequiredAcks(c.Acks)
	config.Producer.Partitioner = sarama.NewManualPartitioner
	config.Producer.Retry.Max = c.Retries
	config.Producer.Retry.Backoff = c.RetryBackoffMs.duration()
	config.Producer.MaxMessageBytes = 1 << 26
	config.Producer.Return.Successes = true
	config.Producer.Transaction.ID = c.TransactionalID
	if c.Idempotent || c.TransactionalID != "" {
		config.Producer.Idempotent = true
		config.Net.MaxOpenRequests = 1
	}
	syncProducer, err := sarama.NewSyncProducer([]string{c.Bootstrap}, config)
	return saramaProducer{c.job, syncProducer}, err
}

func (p saramaProducer) begin() error { return p.producer.BeginTxn() }

func (p saramaProducer) send(partition int32) error {
	messages := make([]*sarama.ProducerMessage, p.RecordsPerSend)
	for i := range messages {
		value := sarama.StringEncoder(strings.Repeat("x", p.Size))
		messages[i] = &sarama.ProducerMessage{Topic: p.Topic, Partition: partition, Value: value, Timestamp: p.timestamp()}
		if p.Key != "" {
			messages[i].Key = sarama.StringEncoder(p.Key)
		}
	}
	err := p.producer.SendMessages(messages)
	var failures sarama.ProducerErrors
	if errors.As(err, &failures) {
		return failures[0]
	}
	return err
}

func (p saramaProducer) end(commit bool) error {
	if commit {
		return p.producer.CommitTxn()
	}
	return p.producer.AbortTxn()
}

func (p saramaProducer) close() { report(p.producer.Close()) }

func (saramaHandler) Setup(sarama.ConsumerGroupSession) error {
	fmt.Println("assigned")
	return nil
}

func (saramaHandler) Cleanup(sarama.ConsumerGroupSession) error { return nil }

func (h saramaHandler) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	for message := range claim.Messages() {
		if session.Context().Err() != nil {
			break
		}
		h.handle()
		session.MarkMessage(message, "")
		if h.CommitPerRecord {
			session.Commit()
		}
	}
	return nil
}

func (c saramaClient) consume(ctx context.Context, handle func()) error {
	strategy, known := map[string]sarama.BalanceStrategy{
		"range":              sarama.NewBalanceStrategyRange(),
		"roundrobin":         sarama.NewBalanceStrategyRoundRobin(),
		"sticky":             sarama.NewBalanceStrategySticky(),
		"cooperative-sticky": sarama.NewBalanceStrategyCooperativeSticky(),
	}[c.Assignor]
	if !known {
		return fmt.Errorf("Sarama has no assignor %s", c.Assignor)
	}
	config := c.config()
	config.Consumer.Group.Rebalance.GroupStrategies = []sarama.BalanceStrategy{strategy}
	config.Consumer.Group.Rebalance.Timeout = c.RebalanceTimeoutMs.duration()
	config.Consumer.Group.Session.Timeout = c.SessionTimeoutMs.duration()
	config.Consumer.Group.Heartbeat.Interval = c.HeartbeatMs.duration()
	config.Consumer.Group.InstanceId = c.InstanceID
	config.Consumer.MaxWaitTime = c.MaxWaitMs.duration()
	config.Consumer.Offsets.AutoCommit.Enable = !c.CommitPerRecord
	config.Consumer.Return.Errors = true
	if c.Reset == "earliest" {
		config.Consumer.Offsets.Initial = sarama.OffsetOldest
	}
	if c.ReadCommitted {
		config.Consumer.IsolationLevel = sarama.ReadCommitted
	}
	group, err := sarama.NewConsumerGroup([]string{c.Bootstrap}, c.Group, config)
	if err != nil {
		return err
	}
	go func() {
		for err := range group.Errors() {
			report(err)
		}
	}()
	for ctx.Err() == nil {
		if err := group.Consume(ctx, []string{c.Topic}, saramaHandler{c.job, handle}); err != nil && ctx.Err() == nil {
			report(err)
			pause(ctx, c.RetryBackoffMs)
		}
	}
	return group.Close()
}

func (c saramaClient) create() error {
	admin, err := sarama.NewClusterAdmin([]string{c.Bootstrap}, c.config())
	if err != nil {
		return err
	}
	defer admin.Close()
	detail := &sarama.TopicDetail{NumPartitions: int32(c.Partitions), ReplicationFactor: 1}
	if err := admin.CreateTopic(c.Topic, detail, false); !errors.Is(err, sarama.ErrTopicAlreadyExists) {
		return err
	}
	return nil
}
