// Driver lets the conformance suite use the SDK. test/sdks/driver.ts describes its lines.
package main

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc/codes"

	"leafmint"
)

const cancelAfter = 200 * time.Millisecond

type session struct {
	client *leafmint.Client
	fake   *leafmint.Fake
	mu     sync.Mutex
	events []string
}

var (
	sessions  sync.Map
	printing  sync.Mutex
	wordBreak = regexp.MustCompile(`([a-z])([A-Z])`)
)

func main() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		go answer(strings.Split(lines.Text(), "\t"))
	}
}

func answer(fields []string) {
	args := map[string]string{}
	for _, field := range fields[2:] {
		name, value, _ := strings.Cut(field, "=")
		args[name] = value
	}
	results, err := obey(fields[1], args)
	printing.Lock()
	defer printing.Unlock()
	fmt.Printf("%s\t%s\t%s\t%v\n", fields[0], codeOf(err), strings.Join(results, " "), err)
}

func obey(command string, args map[string]string) (results []string, err error) {
	if command == "open" {
		return nil, open(args)
	}
	found, _ := sessions.Load(args["client"])
	s := found.(*session)
	switch command {
	case "events":
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.events, nil
	case "stats":
		for _, f := range s.client.Stats() {
			results = append(results, fmt.Sprintf("%s,%d,%d,%d,%d,%d", f.Key, f.Stock, f.Leases, f.Leased, f.Waits, f.Failures))
		}
	case "dropStock":
		s.client.DropStock()
	case "close":
		err = s.client.Close()
	case "failWith":
		var code codes.Code
		err = code.UnmarshalJSON([]byte(strconv.Quote(args["code"])))
		s.fake.FailWith(code)
	default:
		return draw(s.client, command, args)
	}
	return results, err
}

func draw(client *leafmint.Client, command string, args map[string]string) (results []string, err error) {
	source := client.Snowflake
	if key, keyed := args["key"]; keyed {
		source = func() *leafmint.Source { return client.Segment(key) }
	}
	ctx := context.Background()
	if args["timeoutMs"] != "" {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, timeoutOf(args))
		defer cancel()
	}
	if args["cancel"] != "" {
		var cancel func()
		ctx, cancel = context.WithCancel(ctx)
		time.AfterFunc(cancelAfter, cancel)
	}
	count, _ := strconv.Atoi(args["count"])
	switch command {
	case "warm":
		return nil, source().Warm(ctx, count)
	case "takeStrings":
		return source().TakeStrings(ctx, count)
	case "take":
		ids, err := source().Take(ctx, count)
		for _, id := range ids {
			results = append(results, fmt.Sprint(id))
		}
		return results, err
	}
	one := map[string]func() (any, error){
		"next":          func() (any, error) { return source().Next(ctx) },
		"nextString":    func() (any, error) { return source().NextString(ctx) },
		"nextNow":       func() (any, error) { return source().NextNow() },
		"nextStringNow": func() (any, error) { return source().NextStringNow() },
	}[command]
	for len(results) < count {
		id, err := one()
		if err != nil {
			return results, err
		}
		results = append(results, fmt.Sprint(id))
	}
	return results, nil
}

func open(args map[string]string) (err error) {
	s := &session{}
	sessions.Store(args["client"], s)
	if args["fake"] != "" {
		format := func(id int64) string { return fmt.Sprint("ORD-", id) }
		s.fake = leafmint.NewFake(map[string]leafmint.FakeKey{"order": {Start: 500, Format: format}})
		s.client = s.fake.Client
		return nil
	}
	config := leafmint.Config{Addresses: strings.Split(args["addresses"], ","), Token: args["token"], Timeout: timeoutOf(args)}
	if fleet, pinned := args["fleet"]; pinned {
		config.Fleet = strings.Split(fleet, ",")
	}
	if args["ca"] != "" {
		if config.TLS, err = tlsOf(args); err != nil {
			return err
		}
	}
	config.OnEvent = func(e leafmint.Event) {
		if args["faultyListener"] != "" {
			panic("a fault in the listener")
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.events = append(s.events, fmt.Sprintf("%s,%s,%s,%d,%s", e.Type, e.Key, e.Address, e.Count, codeOf(e.Err)))
	}
	s.client, err = leafmint.NewClient(config)
	return err
}

func tlsOf(args map[string]string) (*tls.Config, error) {
	config := &tls.Config{RootCAs: x509.NewCertPool(), ServerName: args["serverName"]}
	ca, err := os.ReadFile(args["ca"])
	config.RootCAs.AppendCertsFromPEM(ca)
	if err == nil && args["cert"] != "" {
		config.Certificates = make([]tls.Certificate, 1)
		config.Certificates[0], err = tls.LoadX509KeyPair(args["cert"], args["certKey"])
	}
	return config, err
}

func timeoutOf(args map[string]string) time.Duration {
	ms, _ := strconv.Atoi(args["timeoutMs"])
	return time.Duration(ms) * time.Millisecond
}

func codeOf(err error) string {
	var failure *leafmint.Error
	switch {
	case err == nil:
		return "OK"
	case errors.Is(err, leafmint.ErrCanceled):
		return "CANCELLED"
	case errors.As(err, &failure):
		return strings.ToUpper(wordBreak.ReplaceAllString(failure.Code.String(), "${1}_$2"))
	}
	return "CRASH"
}
