// Bench draws IDs as fast as it can. test/bench/suites/sdks.ts describes its arguments and output.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"leafmint"
)

const batch = 10_000

var sink atomic.Int64

func main() {
	threads, _ := strconv.Atoi(os.Args[3])
	seconds, _ := strconv.ParseFloat(os.Args[4], 64)
	loop := bareLoop(new(atomic.Int64))
	if key := os.Args[2]; key != "@bare" {
		client, err := leafmint.NewClient(leafmint.Config{Addresses: os.Args[1:2]})
		if err != nil {
			log.Fatal(err)
		}
		loop = sourceLoop(client.Segment(key))
		if key == "@snowflake" {
			loop = sourceLoop(client.Snowflake())
		}
	}
	measure(loop, threads, 0.5)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	count, took := measure(loop, threads, seconds)
	runtime.ReadMemStats(&after)
	fmt.Println(count/took, float64(after.TotalAlloc-before.TotalAlloc)/count)
}

//go:noinline
func bareLoop(counter *atomic.Int64) func() {
	return func() {
		var sum int64
		for i := 0; i < batch; i++ {
			sum += counter.Add(1)
		}
		sink.Add(sum)
	}
}

//go:noinline
func sourceLoop(source *leafmint.Source) func() {
	ctx := context.Background()
	return func() {
		var sum int64
		for i := 0; i < batch; i++ {
			id, err := source.Next(ctx)
			if err != nil {
				log.Fatal(err)
			}
			sum += id
		}
		sink.Add(sum)
	}
}

func measure(loop func(), threads int, seconds float64) (count, took float64) {
	var batches atomic.Int64
	var running sync.WaitGroup
	began := time.Now()
	for i := 0; i < threads; i++ {
		running.Add(1)
		go func() {
			defer running.Done()
			for time.Since(began).Seconds() < seconds {
				loop()
				batches.Add(1)
			}
		}()
	}
	running.Wait()
	return float64(batches.Load() * batch), time.Since(began).Seconds()
}
