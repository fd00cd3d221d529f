package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
)

// Client is a child process, rackfit serve, that holds one cluster. It is safe for concurrent use.
// docs/program.md describes the messages.
type Client struct {
	turn    sync.Mutex
	child   *exec.Cmd
	input   io.WriteCloser
	answers *json.Decoder
}

// Members are those of a message, besides its op.
type Members map[string]any

// Refusal is an answer whose status is not ok. The cluster is as it was.
type Refusal struct {
	Status  string `json:"status"`
	Message string `json:"message"`
}

func (r *Refusal) Error() string { return r.Status + ": " + r.Message }

// HasStatus reports whether err is a Refusal with that status.
func HasStatus(err error, status string) bool {
	var refusal *Refusal
	return errors.As(err, &refusal) && refusal.Status == status
}

// Start runs the rackfit program.
func Start(program string) (*Client, error) {
	child := exec.Command(program, "serve")
	child.Stderr = os.Stderr
	input, err := child.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := child.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := child.Start(); err != nil {
		return nil, err
	}
	return &Client{child: child, input: input, answers: json.NewDecoder(output)}, nil
}

// Call sends a message, and decodes an ok answer into answer unless that is nil.
func (c *Client) Call(op string, members Members, answer any) error {
	message := Members{"op": op}
	for key, value := range members {
		message[key] = value
	}
	c.turn.Lock()
	defer c.turn.Unlock()
	if err := json.NewEncoder(c.input).Encode(message); err != nil {
		return fmt.Errorf("writing to rackfit serve: %w", err)
	}
	var line json.RawMessage
	if err := c.answers.Decode(&line); err != nil {
		return fmt.Errorf("reading from rackfit serve: %w", err)
	}
	var verdict Refusal
	if err := json.Unmarshal(line, &verdict); err != nil {
		return err
	}
	if verdict.Status != "ok" {
		return &verdict
	}
	if answer == nil {
		return nil
	}
	return json.Unmarshal(line, answer)
}

// Close ends the child's input, and waits for the child to end.
func (c *Client) Close() error {
	c.input.Close() // If this fails, Wait says why.
	return c.child.Wait()
}
