// Prints three IDs of the key "order".
package main

import (
	"context"
	"flag"
	"fmt"
	"log"

	"leafmint"
)

func main() {
	address := flag.String("addr", "127.0.0.1:7410", "a server, as host:port")
	flag.Parse()
	client, err := leafmint.NewClient(leafmint.Config{Addresses: []string{*address}})
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()

	orders := client.Segment("order")
	for i := 0; i < 3; i++ {
		id, err := orders.Next(context.Background())
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(id)
	}
}
