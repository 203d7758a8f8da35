package agent

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
)

// Serve answers requests until their stream ends, and then closes every socket that it opened.
func Serve(requests io.Reader, out io.Writer) error {
	lifetime, end := context.WithCancel(context.Background())
	defer end()
	replies := make(chan agentapi.Reply, 1024)
	go write(lifetime, out, replies)

	var cancels sync.Map
	decoder := json.NewDecoder(requests)
	for {
		var request agentapi.Request
		if err := decoder.Decode(&request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if request.Cancel {
			if cancel, running := cancels.Load(request.ID); running {
				cancel.(context.CancelFunc)()
			}
			continue
		}
		ctx, cancel := context.WithTimeout(lifetime, request.Timeout)
		cancels.Store(request.ID, cancel)
		send := func(reply agentapi.Reply) {
			if errors.Is(ctx.Err(), context.Canceled) {
				return
			}
			reply.ID = request.ID
			select {
			case replies <- reply:
			case <-lifetime.Done():
			}
		}
		go func() {
			defer cancels.Delete(request.ID)
			defer cancel()
			reply := answer(ctx, lifetime, request, send)
			reply.Done = true
			send(reply)
		}()
	}
}

func answer(ctx, lifetime context.Context, request agentapi.Request, send func(agentapi.Reply)) agentapi.Reply {
	switch {
	case request.Listen != nil:
		return agentapi.Reply{Unbound: openCanaries(lifetime, request.Listen)}
	case len(request.Dials) > 0:
		return agentapi.Reply{Outcome: dialAll(ctx, request.Dials, func(outcome *agentapi.Outcome) { send(agentapi.Reply{Outcome: outcome}) })}
	case request.Listening:
		return listening()
	case request.Resolve != nil:
		return resolve(ctx, *request.Resolve)
	case request.Handshake != nil:
		return handshake(ctx, *request.Handshake)
	case request.HTTP != nil:
		return roundTrip(ctx, *request.HTTP)
	case request.Scan != nil:
		return scanPort(ctx, *request.Scan)
	default:
		return agentapi.Reply{PeakKiB: peakKiB()}
	}
}

// write flushes only when it has nothing more to say: each write costs a frame at every hop to the host.
func write(lifetime context.Context, out io.Writer, replies <-chan agentapi.Reply) {
	buffered := bufio.NewWriterSize(out, 32<<10)
	encoder := json.NewEncoder(buffered)
	for {
		select {
		case reply := <-replies:
			_ = encoder.Encode(reply)
			if len(replies) == 0 {
				_ = buffered.Flush()
			}
		case <-lifetime.Done():
			return
		}
	}
}

func failure(err error) agentapi.Reply { return agentapi.Reply{Error: err.Error()} }
