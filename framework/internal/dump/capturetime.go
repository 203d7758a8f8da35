package dump

import (
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
)

// pastEvents are the fields that say when something happened. Others, such as
// notAfter and deletionTimestamp, lie in the future.
var pastEvents = sets.New(
	"creationTimestamp", "time", "lastTransitionTime", "lastUpdateTime", "lastHeartbeatTime", "lastProbeTime",
	"startTime", "startedAt", "finishedAt", "completionTime", "lastTimestamp", "eventTime", "renewTime",
)

func latestObjectTime(value any, latest time.Time) time.Time {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			latest = latestObjectTime(item, latest)
		}
	case map[string]any:
		for key, field := range value {
			if text, isText := field.(string); isText && pastEvents.Has(key) {
				latest = later(latest, time.RFC3339, text)
			} else if key != "data" && key != "annotations" {
				latest = latestObjectTime(field, latest)
			}
		}
	}
	return latest
}

// latestGatherTime reads the start and end of a gathering, each a line as Go
// prints a time: "2026-11-12 18:40:01.5 +0000 UTC m=+0.04".
func latestGatherTime(text string, latest time.Time) time.Time {
	for line := range strings.Lines(text) {
		if fields := strings.Fields(line); len(fields) >= 3 {
			latest = later(latest, "2006-01-02 15:04:05 -0700", strings.Join(fields[:3], " "))
		}
	}
	return latest
}

func latestOf(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func later(latest time.Time, layout, text string) time.Time {
	if t, err := time.Parse(layout, text); err == nil {
		return latestOf(latest, t)
	}
	return latest
}
