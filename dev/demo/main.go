// Demo opens the real Pi, with pi-metrics, on a scripted model in a scratch home.
package main

import (
	"log"
	"os"
	"os/signal"
	"time"

	"pi-metrics/internal/testkit/fakemodel"
	"pi-metrics/internal/testkit/pitest"
)

func main() {
	log.SetFlags(0)
	if err := pitest.WithHome(toolLoop, nil, demo); err != nil {
		log.Fatal(err)
	}
}

func demo(home *pitest.Home) error {
	for _, name := range []string{"TERM", "COLORTERM", "TMUX"} {
		if value, ok := os.LookupEnv(name); ok {
			home.Env = append(home.Env, name+"="+value)
		}
	}

	// Ctrl+C is meant for Pi. This process must outlive it to remove the scratch home.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	pi := home.Pi("-e", pitest.Root())
	pi.Stdin, pi.Stdout, pi.Stderr = os.Stdin, os.Stdout, os.Stderr
	return pi.Run()
}

func toolLoop(r fakemodel.Request) fakemodel.Reply {
	if !r.AfterTool {
		reply := fakemodel.After(time.Second, 60).
			Think("Whatever was asked, my script says to run one command and then to explain myself.").
			Write("I am a scripted model. First I will run a command that takes two seconds.").
			Call("bash", `{"command": "sleep 2 && echo done"}`)
		if r.Number == 0 {
			return reply.WithInput(12_200)
		}
		return reply.WithInput(100).WithCache(12_200)
	}
	return fakemodel.After(600*time.Millisecond, 60).
		Write("I write exactly 60 tokens a second, so you can check the line below. " +
			"Neither the waits before my replies nor the time in the tool are part of that figure. " +
			"Send another prompt, or type /metrics last to see where this run's time went. Ctrl+D leaves the demo.").
		WithInput(150).WithCache(12_200)
}
