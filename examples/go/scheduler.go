// A scheduler that drives rackfit serve, with no cgo: go run . [PROGRAM].
package main

import (
	"fmt"
	"log"
	"os"
	"strings"
)

// Job has the members of a job that this scheduler uses.
type Job struct {
	ID        string   `json:"id,omitempty"`
	Nodes     int      `json:"nodes,omitempty"`
	Slice     int      `json:"slice,omitempty"`
	Movable   bool     `json:"movable,omitempty"`
	Placement []string `json:"placement,omitempty"`
}

// Step is a part of a plan.
type Step struct {
	Kind string `json:"kind"`
	ID   string `json:"id"`
	To   Job    `json:"to"`
}

// start returns the nodes of a new job, and makes room for it if it is blocked.
func start(rackfit *Client, job Job) ([]string, error) {
	var placed Job
	err := rackfit.Call("place", Members{"job": job, "commit": true}, &placed)
	if !HasStatus(err, "blocked") {
		return placed.Placement, err
	}
	fmt.Println(job.ID, "is", err)

	plan := "room for " + job.ID
	if err := rackfit.Call("defrag", Members{"job": job, "take": plan}, nil); err != nil {
		return nil, err
	}
	if err := carryOut(rackfit, plan); err != nil {
		var abandoned struct{ Released []string }
		if err := rackfit.Call("abandon", Members{"plan": plan}, &abandoned); err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("%w; requeue %q", err, abandoned.Released)
	}
	err = rackfit.Call("finish", Members{"plan": plan}, &placed)
	return placed.Placement, err
}

// carryOut runs the steps of a plan, and plans again whenever the rest no longer works.
func carryOut(rackfit *Client, plan string) error {
	for {
		var due struct{ Steps []Step }
		err := rackfit.Call("next_steps", Members{"plan": plan}, &due)
		if HasStatus(err, "conflict") {
			if err = rackfit.Call("replan", Members{"plan": plan}, nil); err == nil {
				continue
			}
		}
		if err != nil || len(due.Steps) == 0 {
			return err
		}
		for _, step := range due.Steps {
			// A real scheduler checkpoints the job here, and starts it again.
			fmt.Println(step.Kind, step.ID, "to", strings.Join(step.To.Placement, " "))
			report := Members{"plan": plan, "kind": step.Kind, "id": step.ID, "outcome": "done"}
			if err := rackfit.Call("report", report, nil); err != nil {
				return err
			}
		}
	}
}

func run(program string) error {
	rackfit, err := Start(program)
	if err != nil {
		return err
	}
	defer rackfit.Close()

	cluster := Members{
		"format":   1,
		"levels":   []string{"rack", "node"},
		"topology": []Members{{"name": "a", "nodes": "a[1-4]"}, {"name": "b", "nodes": "b[1-4]"}},
		"jobs": []Job{
			{ID: "eval", Nodes: 2, Slice: 2, Placement: []string{"a1", "a2"}, Movable: true},
			{ID: "database", Nodes: 2, Placement: []string{"b1", "b2"}},
		},
	}
	if err := rackfit.Call("load", Members{"cluster": cluster}, nil); err != nil {
		return err
	}
	nodes, err := start(rackfit, Job{ID: "train", Nodes: 4, Slice: 4})
	if err != nil {
		return err
	}
	fmt.Println("start train on", strings.Join(nodes, " "))
	return nil
}

func main() {
	program := "rackfit"
	if len(os.Args) > 1 {
		program = os.Args[1]
	}
	if err := run(program); err != nil {
		log.Fatal(err)
	}
}
