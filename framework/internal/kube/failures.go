package kube

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"
)

// A read that a deadline cuts short sooner than this says nothing of the API server.
const slowRead = 5 * time.Second

// FailedRequest is a request that failed for another cause than what it asked: no right, no answer, or an error of the server's.
type FailedRequest struct {
	Method, Path string
	// Err is the transport's error, or the server's answer.
	Err error
	// Overcome is set once the same request has been answered.
	Overcome bool

	// At most one of these is set, where the API server had passed the request on: to an admission webhook, to an admission
	// policy, or perhaps to whatever serves or converts an API group.
	Webhook, Policy, Group string
}

// Gave reports whether err is or wraps the error that this request ended with.
func (r FailedRequest) Gave(err error) bool {
	answer, answered := errors.AsType[*apierrors.StatusError](r.Err)
	if !answered {
		return errors.Is(err, r.Err)
	}
	// The client decodes its own copy of the answer, and of a raw request's keeps only the code.
	got, is := errors.AsType[*apierrors.StatusError](err)
	return is && got.ErrStatus.Code == answer.ErrStatus.Code &&
		(got.ErrStatus.Message == answer.ErrStatus.Message || apierrors.IsUnexpectedServerError(got))
}

// The API server names who refused a request in no field but its message.
var (
	byWebhook    = regexp.MustCompile(`admission webhook "([^"]+)" (?:denied|does not support)|failed calling webhook "([^"]+)"`)
	byPolicy     = regexp.MustCompile(`ValidatingAdmissionPolicy '([^']+)'`)
	byConversion = regexp.MustCompile(`conversion webhook for ([^/ ]+)/`)
)

// failures is a cluster's record of them.
type failures struct {
	mutex sync.Mutex
	all   []FailedRequest
}

// FailedRequests returns those since the last call.
func (c *Cluster) FailedRequests() []FailedRequest {
	c.failures.mutex.Lock()
	defer c.failures.mutex.Unlock()
	all := c.failures.all
	c.failures.all = nil
	return all
}

func (f *failures) note(request *http.Request, failure *FailedRequest) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for i := range f.all {
		if earlier := &f.all[i]; earlier.Method == request.Method && earlier.Path == request.URL.Path {
			earlier.Overcome = failure == nil
		}
	}
	if failure != nil {
		failure.Method, failure.Path = request.Method, request.URL.Path
		f.all = append(f.all, *failure)
	}
}

// transport is the one way from a Cluster's clients to the API server.
// It keeps a confined run within its namespaces, records failures, and tells a wait what its check reads.
type transport struct {
	next    http.RoundTripper
	cluster *Cluster
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	to := targetOf(request.URL.Path)
	if !t.cluster.Run.allows(request.Method, to) {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		err := &OutOfReachError{}
		t.cluster.failures.note(request, &FailedRequest{Err: err})
		return nil, err
	}
	t.tellWait(request)
	began := time.Now()
	response, err := t.next.RoundTrip(request)
	switch ended := request.Context().Err(); {
	case triesCredentials(request):
	case err == nil:
		t.cluster.failures.note(request, failureIn(response, to))
	case ended == nil:
		t.cluster.failures.note(request, &FailedRequest{Err: err})
	// A write may be waiting for the subject's webhook.
	case errors.Is(ended, context.DeadlineExceeded) && request.Method == http.MethodGet && !to.isProxied() && time.Since(began) >= slowRead:
		t.cluster.failures.note(request, &FailedRequest{Err: err, Group: to.group})
	}
	return response, err
}

// triesCredentials reports whether a request has some. Our own are added further in, to a copy.
func triesCredentials(request *http.Request) bool {
	return request.Header.Get("Authorization")+request.Header.Get("Impersonate-User") != ""
}

// failureIn returns nil for a response that answers what was asked, as "not found", "invalid" and "already exists" do.
func failureIn(response *http.Response, to target) *FailedRequest {
	code := response.StatusCode
	if code < http.StatusBadRequest || code == http.StatusNotFound {
		return nil
	}
	status := statusIn(response)
	status.Code = int32(code)
	withholdValues(status, to)
	failure := &FailedRequest{Err: &apierrors.StatusError{ErrStatus: *status}}
	webhook := byWebhook.FindStringSubmatch(status.Message)
	policy := byPolicy.FindStringSubmatch(status.Message)
	conversion := byConversion.FindStringSubmatch(status.Message)
	switch {
	case to.isProxied():
		// The pod gives every answer but the API server's refusal to pass the request on.
		if code != http.StatusForbidden || status.Details == nil || status.Details.Kind != to.rest[0] {
			return nil
		}
	case webhook != nil:
		failure.Webhook = webhook[1] + webhook[2]
	case policy != nil:
		failure.Policy = policy[1]
	case conversion != nil:
		failure.Group = conversion[1]
	case code == http.StatusForbidden, status.Reason == metav1.StatusReasonConflict:
	case code == http.StatusUnauthorized, code == http.StatusTooManyRequests, code >= http.StatusInternalServerError:
		failure.Group = to.group
	default:
		return nil
	}
	return failure
}

// statusIn reads the start of a response's body, and leaves it to be read again.
func statusIn(response *http.Response) *metav1.Status {
	start, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	response.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(start), response.Body), response.Body}
	decoded, _, _ := scheme.Codecs.UniversalDeserializer().Decode(start, nil, nil)
	if status, is := decoded.(*metav1.Status); is && status.Message != "" {
		return status
	}
	if text := strings.TrimSpace(string(start)); text != "" {
		return &metav1.Status{Message: text}
	}
	return &metav1.Status{Message: response.Status}
}
