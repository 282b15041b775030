// Does a job (see job.ts) with the client that the argument names: franz-go or sarama.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"
)

type millis int64

func (m millis) duration() time.Duration { return time.Duration(m) * time.Millisecond }

type job struct {
	Action, Bootstrap, Topic, ClientID                 string
	AutoCreate                                         bool
	Count, Retries                                     int
	RequestTimeoutMs, MetadataMaxAgeMs, RetryBackoffMs millis

	RecordsPerSend, Size, Acks, Partitions int
	Key, TransactionalID                   string
	Endings                                []string
	Idempotent, ClientPerMessage           bool
	TimestampMs                            int64
	HoldMs, PauseMs                        millis

	Group, Assignor, InstanceID, Reset                                      string
	ReadCommitted, CommitPerRecord                                          bool
	SessionTimeoutMs, RebalanceTimeoutMs, HeartbeatMs, MaxWaitMs, HandlerMs millis
}

type producer interface {
	begin() error
	send(partition int32) error
	end(commit bool) error
	close()
}

type client interface {
	newProducer() (producer, error)
	// consume calls handle for each record until ctx ends.
	consume(ctx context.Context, handle func()) error
	create() error
}

func (j job) timestamp() time.Time {
	if j.TimestampMs == 0 {
		return time.Now()
	}
	return time.UnixMilli(j.TimestampMs)
}

func report(err error) {
	if err != nil {
		fmt.Println("error", err)
	}
}

func pause(ctx context.Context, length millis) {
	select {
	case <-ctx.Done():
	case <-time.After(length.duration()):
	}
}

func send(ctx context.Context, j job, p producer, index int) error {
	if j.TransactionalID != "" {
		if err := p.begin(); err != nil {
			return err
		}
	}
	if err := p.send(int32(index % j.Partitions)); err != nil {
		return err
	}
	fmt.Println("sent")
	if j.TransactionalID != "" {
		pause(ctx, j.HoldMs)
		if err := p.end(j.Endings[index%len(j.Endings)] == "commit"); err != nil {
			return err
		}
	}
	fmt.Println("produced")
	return nil
}

func produce(ctx context.Context, j job, c client) error {
	perClient := j.Count
	if j.ClientPerMessage {
		perClient = 1
	}
	for first := 0; first < j.Count && ctx.Err() == nil; first += perClient {
		p, err := c.newProducer()
		if err != nil {
			return err
		}
		for index := first; index < first+perClient && ctx.Err() == nil; index++ {
			report(send(ctx, j, p, index))
			pause(ctx, j.PauseMs)
		}
		p.close()
	}
	return nil
}

func main() {
	var j job
	if err := json.NewDecoder(os.Stdin).Decode(&j); err != nil {
		log.Fatal(err)
	}
	c := map[string]client{"franz-go": franzClient{j}, "sarama": saramaClient{j}}[os.Args[1]]
	signalled, release := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer release()
	ctx, stop := context.WithCancel(signalled)
	defer stop()
	switch j.Action {
	case "produce":
		report(produce(ctx, j, c))
	case "create":
		report(c.create())
	case "consume":
		var consumed atomic.Int64
		report(c.consume(ctx, func() {
			fmt.Println("consumed")
			pause(ctx, j.HandlerMs)
			if consumed.Add(1) == int64(j.Count) {
				stop()
			}
		}))
	}
}
