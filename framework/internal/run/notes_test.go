package run

import (
	"context"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/wireproof/wireproof/framework/internal/inventory"
	"github.com/wireproof/wireproof/framework/internal/judge"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/report"
	"github.com/wireproof/wireproof/framework/internal/result"
)

func TestTheReportSaysOnceHowTheNetworkWasRead(t *testing.T) {
	// The cluster serves no kind.
	discovery := http.NewServeMux()
	for _, path := range []string{"/api", "/apis"} {
		discovery.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write([]byte("{}"))
		})
	}
	g, server := NewWithT(t), httptest.NewServer(discovery)
	defer server.Close()
	// The run is interrupted, so that it does not wait for the subject's pods.
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	s := &script{each: func(spec *result.Spec) error {
		if spec.Suite != result.EnvironmentSuite {
			interrupt()
		}
		return nil
	}}
	s.Access.Kubeconfig = filepath.Join(t.TempDir(), "kubeconfig")
	g.Expect(clientcmd.WriteToFile(api.Config{
		Clusters:       map[string]*api.Cluster{"empty": {Server: server.URL}},
		Contexts:       map[string]*api.Context{"empty": {Cluster: "empty"}},
		CurrentContext: "empty",
	}, s.Access.Kubeconfig)).To(Succeed())
	var err error
	s.Kube, err = s.Access.Connect()
	g.Expect(err).NotTo(HaveOccurred())

	run := s.runOf(t, judge.Request{Asked: inventory.Asked{Platform: platform.K3s}})
	carryOut(ctx, t, run)
	g.Expect(report.Read(run.ReportDir)).To(HaveField("Notes", HaveExactElements(
		"the platform is k3s, as --platform asks", HavePrefix("policies are read for kube-router"))))
}
