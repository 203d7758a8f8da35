package kube

import (
	"context"
	"net/http"
	"net/url"
	"path"

	"k8s.io/apimachinery/pkg/fields"

	"github.com/wireproof/wireproof/framework/internal/wait"
)

const onlyMetadata = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json"

// tellWait has the wait that a request belongs to watch what it reads, or poll if that cannot be watched.
func (t transport) tellWait(request *http.Request) {
	address := watchOf(request)
	if address == nil || !t.cluster.Run.allows(http.MethodGet, targetOf(address.Path)) {
		wait.Poll(request.Context())
		return
	}
	wait.Reads(request.Context(), address.String(), func(ctx context.Context, changed func()) { t.watch(ctx, address, changed) })
}

// watchOf returns the watch of the object or the list that a request reads. It is nil for any other request.
func watchOf(request *http.Request) *url.URL {
	asked, address := request.URL.Query(), *request.URL
	named := targetOf(address.Path).rest
	if request.Method != http.MethodGet || asked.Has("watch") || len(named) == 0 || len(named) > 2 || triesCredentials(request) {
		return nil
	}
	// A watch from the server's cache may start in the past, and so misses nothing.
	query := url.Values{"watch": {"true"}, "resourceVersion": {"0"}, "labelSelector": asked["labelSelector"], "fieldSelector": asked["fieldSelector"]}
	if len(named) == 2 {
		address.Path, address.RawPath = path.Dir(address.Path), ""
		query.Set("fieldSelector", fields.OneTermEqualSelector("metadata.name", named[1]).String())
	}
	address.RawQuery = query.Encode()
	return &address
}

// watch decodes nothing, since the check reads for itself. It is no request of a spec's, so its failure is not recorded.
func (t transport) watch(ctx context.Context, address *url.URL, changed func()) {
	if _, refused := t.cluster.unwatchable.Load(address.Path); refused {
		return
	}
	request := &http.Request{Method: http.MethodGet, URL: address, Header: http.Header{"Accept": {onlyMetadata}}}
	response, err := t.next.RoundTrip(request.WithContext(ctx))
	if err != nil {
		return
	}
	defer func() { _ = response.Body.Close() }()
	switch response.StatusCode {
	case http.StatusOK:
		for events := make([]byte, 32<<10); err == nil; _, err = response.Body.Read(events) {
			changed()
		}
	case http.StatusForbidden, http.StatusMethodNotAllowed:
		t.cluster.unwatchable.Store(address.Path, true)
	}
}
