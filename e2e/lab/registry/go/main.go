// Serves franz-go's Schema Registry on loopback, and prints its address.
package main

import (
	"fmt"
	"os"
	"os/signal"

	"github.com/twmb/franz-go/pkg/sr/srfake"
)

func main() {
	registry := srfake.New(srfake.WithAuth(os.Getenv("AUTHORIZATION")))
	defer registry.Close()
	fmt.Println(registry.URL())
	interrupted := make(chan os.Signal, 1)
	signal.Notify(interrupted, os.Interrupt)
	<-interrupted
}
