// Prints IDs of a key, drawn by several goroutines from one source.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
)

const goroutines = 4

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 2 {
		return errors.New("usage: orders KEY COUNT")
	}
	count, err := strconv.Atoi(args[1])
	if err != nil {
		return err
	}
	addresses := strings.Fields(strings.ReplaceAll(os.Getenv("LEAFMINT_ADDR"), ",", " "))
	if len(addresses) == 0 {
		addresses = []string{"127.0.0.1:7410"}
	}
	conn, err := Connect(addresses)
	if err != nil {
		return err
	}
	defer conn.Close()
	source := NewIDSource(context.Background(), conn, args[0], strings.TrimSpace(os.Getenv("LEAFMINT_TOKEN")))

	results := make(chan error)
	for g := 0; g < goroutines; g++ {
		go func(first int) { results <- draw(source, first, count) }(g)
	}
	for g := 0; g < goroutines; g++ {
		if result := <-results; result != nil {
			err = result
		}
	}
	return err
}

func draw(source *IDSource, first, count int) error {
	for i := first; i < count; i += goroutines {
		id, err := source.Next()
		if err != nil {
			return err
		}
		fmt.Println(id)
	}
	return nil
}
