package sslscan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"time"
)

// Timing is how long each scanner takes for all the configurations.
type Timing struct {
	Ratio         float64 `json:"tlsScanRatio"`
	SslscanMillis float64 `json:"sslscanMillis"`
	ScanMillis    float64 `json:"tlsScanMillis"`
}

func (t Timing) String() string {
	return fmt.Sprintf(`%d TLS servers, one after another
  sslscan                                               %8.0f ms
  wireproof                                             %8.0f ms   tlsScanRatio %.1f`, len(Configurations), t.SslscanMillis, t.ScanMillis, t.Ratio)
}

// Time gives both scanners one port at a time, though a run scans all at once. Answers that differ are an error, not a time.
func Time(ctx context.Context) (timing Timing, err error) {
	dir, err := os.MkdirTemp("", "wireproof-sslscan")
	if err != nil {
		return timing, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := MakeKeys(ctx, dir); err != nil {
		return timing, err
	}
	for _, configuration := range Configurations {
		if err := timing.add(ctx, dir, configuration); err != nil {
			return timing, fmt.Errorf("openssl s_server %s: %w", configuration, err)
		}
	}
	timing.Ratio = timing.SslscanMillis / timing.ScanMillis
	return timing, nil
}

func (t *Timing) add(ctx context.Context, dir, configuration string) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	address, err := Serve(ctx, dir, configuration)
	if err != nil {
		return err
	}
	timed := func(millis *float64, scanner func(context.Context, netip.AddrPort) (Answers, error)) (Answers, error) {
		began := time.Now()
		defer func() { *millis += time.Since(began).Seconds() * 1000 }()
		return scanner(ctx, address)
	}
	// We go first, and so meet the server cold.
	ours, ourErr := timed(&t.ScanMillis, Ours)
	theirs, theirErr := timed(&t.SslscanMillis, Theirs)
	return cmp.Or(errors.Join(ourErr, theirErr), Compare(ours, theirs))
}
