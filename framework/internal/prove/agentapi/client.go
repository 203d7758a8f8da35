package agentapi

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"
	"time"
)

// An agent gets this long, beyond a request's own timeout, before it counts as gone.
const patience = 15 * time.Second

// Each write costs a frame at every hop to the agent, so a cancellation waits this long to share that of the next request.
const cancelWithin = 50 * time.Millisecond

// Client is one stream to one agent. Requests may overlap.
type Client struct {
	stream io.ReadWriteCloser

	sending sync.Mutex
	unsent  *bufio.Writer

	mutex   sync.Mutex
	lastID  uint64
	waiting map[uint64]chan Reply

	ended chan struct{}
	cause error
}

// NewClient takes over a stream.
func NewClient(stream io.ReadWriteCloser) *Client {
	client := &Client{stream: stream, unsent: bufio.NewWriter(stream), waiting: map[uint64]chan Reply{}, ended: make(chan struct{})}
	go client.receive()
	return client
}

func (c *Client) receive() {
	defer close(c.ended)
	decoder := json.NewDecoder(c.stream)
	for {
		var reply Reply
		if err := decoder.Decode(&reply); err != nil {
			c.cause = fmt.Errorf("the agent's stream ended: %w", err)
			_ = c.stream.Close()
			return
		}
		c.mutex.Lock()
		replies := c.waiting[reply.ID]
		c.mutex.Unlock()
		if replies != nil {
			replies <- reply
		}
	}
}

// Close ends the stream, and with it the agent's canaries.
func (c *Client) Close() error { return c.stream.Close() }

// Ask sends a request and returns its last reply. Each dial's outcome goes to each, which may be nil.
// An error means that the agent did not answer, never that the network refused.
func (c *Client) Ask(ctx context.Context, request Request, each func(Outcome)) (Reply, error) {
	replies := make(chan Reply, len(request.Dials)+1)
	c.mutex.Lock()
	c.lastID++
	request.ID = c.lastID
	c.waiting[request.ID] = replies
	c.mutex.Unlock()
	defer func() {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		delete(c.waiting, request.ID)
	}()

	// Closing the stream also frees a write that nobody reads.
	overdue := time.AfterFunc(request.Timeout+patience, func() { _ = c.stream.Close() })
	defer overdue.Stop()
	c.send(request)
	for {
		select {
		case reply := <-replies:
			if each != nil && reply.Outcome != nil {
				each(*reply.Outcome)
			}
			if reply.Done {
				return reply, nil
			}
		case <-c.ended:
			return Reply{}, c.cause
		case <-ctx.Done():
			c.cancel(request.ID)
			return Reply{}, ctx.Err()
		}
	}
}

// send leaves a broken stream for receive to report, which knows the cause.
func (c *Client) send(request Request) {
	c.sending.Lock()
	defer c.sending.Unlock()
	_ = json.NewEncoder(c.unsent).Encode(request)
	_ = c.unsent.Flush()
}

func (c *Client) cancel(id uint64) {
	c.sending.Lock()
	defer c.sending.Unlock()
	_ = json.NewEncoder(c.unsent).Encode(Request{ID: id, Cancel: true})
	time.AfterFunc(cancelWithin, func() {
		c.sending.Lock()
		defer c.sending.Unlock()
		_ = c.unsent.Flush()
	})
}
