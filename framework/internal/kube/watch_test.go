package kube

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/internal/wait"
)

// lateObject is an API server with one object, which appears a minute and a bit after the first request.
type lateObject struct {
	appears     time.Time
	watchStatus int

	mutex   sync.Mutex
	reads   int
	watches []string
}

func (s *lateObject) RoundTrip(request *http.Request) (*http.Response, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	response := &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(""))}
	if !request.URL.Query().Has("watch") {
		if s.reads++; time.Now().Before(s.appears) {
			response.StatusCode = http.StatusNotFound
		}
		return response, nil
	}
	s.watches = append(s.watches, request.URL.RequestURI())
	events, send := io.Pipe()
	time.AfterFunc(time.Until(s.appears), func() { _, _ = send.Write([]byte("{}")) })
	context.AfterFunc(request.Context(), func() { _ = send.Close() })
	response.StatusCode, response.Body = s.watchStatus, events
	return response, nil
}

func TestAWaitWatchesWhatItsCheckReadsAndPollsForAllElse(t *testing.T) {
	const (
		pod      = "/api/v1/namespaces/shop/pods/till"
		podWatch = "/api/v1/namespaces/shop/pods?fieldSelector=metadata.name%3Dtill&resourceVersion=0&watch=true"
	)
	for name, c := range map[string]struct {
		path        string
		watchStatus int
		run         *Run
		watches     []string
		polls       bool
	}{
		"an object": {path: pod, watchStatus: http.StatusOK, watches: []string{podWatch}},
		"a list": {path: "/apis/apps/v1/deployments?labelSelector=a%3Db&limit=5", watchStatus: http.StatusOK,
			watches: []string{"/apis/apps/v1/deployments?labelSelector=a%3Db&resourceVersion=0&watch=true"}},
		"no right to watch":    {path: pod, watchStatus: http.StatusForbidden, watches: []string{podWatch}, polls: true},
		"a log":                {path: pod + "/log", polls: true},
		"discovery":            {path: "/apis/apps/v1", polls: true},
		"outside --namespaces": {path: "/api/v1/namespaces/shop", run: &Run{Namespaces: []string{"shop"}}, polls: true},
	} {
		synctest.Test(t, func(t *testing.T) {
			g := NewWithT(t)
			server := &lateObject{appears: time.Now().Add(time.Minute + 333*time.Millisecond), watchStatus: c.watchStatus}
			cluster := &Cluster{Run: c.run}
			exists := func(ctx context.Context) error {
				request, _ := http.NewRequestWithContext(ctx, http.MethodGet, "https://cluster.test"+c.path, nil)
				response, err := transport{next: server, cluster: cluster}.RoundTrip(request)
				if err == nil && response.StatusCode != http.StatusOK {
					err = errors.New("not yet")
				}
				return errors.Join(err, response.Body.Close())
			}
			if c.watchStatus == http.StatusForbidden {
				// A refusal is remembered, so the next wait does not ask again.
				g.Expect(wait.For(t.Context(), time.Second, exists)).NotTo(Succeed())
			}
			g.Expect(wait.For(t.Context(), time.Hour, exists)).To(Succeed())
			synctest.Wait()
			g.Expect(server.watches).To(Equal(c.watches), name)
			g.Expect(cluster.FailedRequests()).To(BeEmpty(), name)
			if c.polls {
				g.Expect(time.Since(server.appears)).To(BeNumerically("<=", 250*time.Millisecond), name)
			} else {
				g.Expect(time.Since(server.appears)).To(BeZero(), name)
				g.Expect(server.reads).To(BeNumerically("<", 70), name)
			}
		})
	}
}
