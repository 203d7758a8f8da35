package probe_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"net/netip"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/wireproof/wireproof/framework/agent"
	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
	"github.com/wireproof/wireproof/framework/internal/prove/drops"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/probe"
	"github.com/wireproof/wireproof/framework/internal/prove/scan"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/result/scanned"
	"github.com/wireproof/wireproof/framework/internal/text/tlsname"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// imitatedPod has an agent that dials nothing. It lists some sockets, and has a reply for some addresses.
type imitatedPod struct {
	sockets []string
	replies map[string]agentapi.Reply
	// targets holds what it was asked to scan, by address.
	targets sync.Map
}

func (p *imitatedPod) serve(stream io.ReadWriter) {
	for requests := json.NewDecoder(stream); ; {
		var request agentapi.Request
		if requests.Decode(&request) != nil {
			return
		}
		var reply agentapi.Reply
		if request.Scan != nil {
			p.targets.Store(request.Scan.Address.String(), *request.Scan)
			reply = p.replies[request.Scan.Address.String()]
		}
		for _, address := range p.sockets {
			reply.Listening = append(reply.Listening, agentapi.Socket{Network: "tcp", Address: netip.MustParseAddrPort(address)})
		}
		reply.ID, reply.Done = request.ID, true
		_ = json.NewEncoder(stream).Encode(reply)
	}
}

func (p *imitatedPod) scan(t *testing.T, pods ...corev1.Pod) ([]result.Listener, []string, error) {
	hook := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "hook"}, Spec: corev1.ServiceSpec{
		Selector: map[string]string{"app": "web"},
		Ports:    []corev1.ServicePort{{Port: 443, TargetPort: intstr.FromInt32(9443)}},
	}}
	network := &probe.Network{Drops: &drops.Hubble{Absent: "a test has none"}, Services: fake.NewClientBuilder().WithObjects(hook).Build()}
	network.Connect = func(_ context.Context, member *party.Member) (io.ReadWriteCloser, error) {
		if member.Pod.Name == "shut" {
			return nil, errors.New("no agent may run here")
		}
		ours, theirs := net.Pipe()
		go p.serve(theirs)
		return ours, nil
	}
	t.Cleanup(network.Close)
	return network.Scan(t.Context(), pods)
}

func podNamed(name string, addresses ...string) corev1.Pod {
	pod := corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name, UID: types.UID(name), Labels: map[string]string{"app": "web"}}}
	pod.Spec.Containers = []corev1.Container{{Name: "sidecar"}, {
		Name:           "manager",
		Ports:          []corev1.ContainerPort{{Name: "health", ContainerPort: 8081}},
		ReadinessProbe: &corev1.Probe{ProbeHandler: corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Port: intstr.FromString("health")}}},
	}}
	for _, address := range addresses {
		pod.Status.PodIPs = append(pod.Status.PodIPs, corev1.PodIP{IP: address})
	}
	return pod
}

var (
	plain   = scanned.Port{Speaks: scanned.Plaintext}
	inPlain = agentapi.Reply{Scanned: &plain}
	aCanary = agentapi.Reply{Canary: true}
)

func TestEachSocketIsScannedAtTheAddressThatOthersReach(t *testing.T) {
	imitated := &imitatedPod{
		sockets: []string{
			"[::]:9443", "[::]:9443", "[::]:8081", "127.0.0.1:6060", "10.0.0.5:7000",
			"0.0.0.0:80", "[::]:80", "[::]:81", "0.0.0.0:82", "10.0.0.5:82", "0.0.0.0:83",
		},
		replies: map[string]agentapi.Reply{
			"10.0.0.5:9443": inPlain, "10.0.0.5:8081": inPlain, "127.0.0.1:6060": inPlain, "10.0.0.5:7000": aCanary,
			"10.0.0.5:80": inPlain, "[::1]:80": inPlain, "[::1]:81": inPlain, "10.0.0.5:82": aCanary, "127.0.0.1:82": inPlain,
		},
	}
	g := NewWithT(t)
	listeners, notes, err := imitated.scan(t, podNamed("web", "10.0.0.5"))
	g.Expect(notes, err).To(BeEmpty())
	g.Expect(listeners).To(Equal([]result.Listener{
		{Pod: "shop/web", Number: 80, Address: "0.0.0.0", Port: plain},
		{Pod: "shop/web", Number: 80, Address: "::", Loopback: true, Port: plain},
		{Pod: "shop/web", Number: 81, Address: "::", Loopback: true, Port: plain},
		{Pod: "shop/web", Number: 82, Address: "0.0.0.0", Port: plain},
		{Pod: "shop/web", Number: 83, Address: "0.0.0.0", Port: scanned.Port{Speaks: scanned.Unknown, Unclear: "it refused the connection"}},
		{Pod: "shop/web", Number: 6060, Address: "127.0.0.1", Loopback: true, Port: plain},
		{Pod: "shop/web", Number: 8081, Address: "::", Container: "manager", PortName: "health", Probed: true, Port: plain},
		{Pod: "shop/web", Number: 9443, Address: "::", BehindService: true, Port: plain},
	}))
	hook, _ := imitated.targets.Load("10.0.0.5:9443")
	g.Expect(hook).To(HaveField("Names", ConsistOf("hook.shop.svc")))
}

func TestASocketForIPv6AloneIsReachedInADualStackPod(t *testing.T) {
	imitated := &imitatedPod{sockets: []string{"[::]:81"}, replies: map[string]agentapi.Reply{"[fd00::5]:81": inPlain, "[::1]:81": inPlain}}
	listeners, _, err := imitated.scan(t, podNamed("web", "10.0.0.5", "fd00::5"))
	NewWithT(t).Expect(listeners, err).To(ConsistOf(result.Listener{Pod: "shop/web", Number: 81, Address: "::", Port: plain}))
}

func TestTheListenersOfANodeOrAMeshAreNotThePods(t *testing.T) {
	onNode, meshed := podNamed("web", "10.0.0.5"), podNamed("web", "10.0.0.5")
	onNode.Spec.HostNetwork = true
	meshed.Spec.InitContainers = []corev1.Container{{Name: "istio-proxy", RestartPolicy: new(corev1.ContainerRestartPolicyAlways)}}
	for note, pod := range map[string]corev1.Pod{"its node's network": onNode, "Istio's proxy": meshed} {
		g, imitated := NewWithT(t), &imitatedPod{sockets: []string{"0.0.0.0:15006", "0.0.0.0:8081", "0.0.0.0:9443"}}
		listeners, notes, err := imitated.scan(t, pod)
		g.Expect(notes, err).To(ConsistOf(ContainSubstring(note)))
		g.Expect(listeners).To(HaveExactElements(HaveField("Number", int32(8081)), HaveField("Number", int32(9443))))
		_, dialled := imitated.targets.Load("10.0.0.5:15006")
		g.Expect(dialled).To(BeFalse())
	}
}

func TestAPodThatCannotBeAskedIsAnErrorBesideTheOthersListeners(t *testing.T) {
	g, imitated := NewWithT(t), &imitatedPod{sockets: []string{"0.0.0.0:8081"}}
	listeners, _, err := imitated.scan(t, podNamed("shut", "10.0.0.4"), podNamed("web", "10.0.0.5"), podNamed("new"))
	g.Expect(err).To(MatchError(And(ContainSubstring("shop/shut"), ContainSubstring("shop/new has no address"))))
	g.Expect(listeners).To(ConsistOf(HaveField("Pod", "shop/web")))
}

func TestAnAgentTellsAnotherStreamsCanaryFromAServer(t *testing.T) {
	g := NewWithT(t)
	ask := func(request agentapi.Request) agentapi.Reply {
		ours, theirs := net.Pipe()
		go func() { _ = agent.Serve(theirs, theirs) }()
		t.Cleanup(func() { _ = ours.Close() })
		request.Timeout = wait.Exchange
		reply, err := agentapi.NewClient(ours).Ask(t.Context(), request, nil)
		g.Expect(err).NotTo(HaveOccurred())
		return reply
	}
	scanOf := func(address string) agentapi.Reply {
		return ask(agentapi.Request{Scan: &scan.Target{Address: netip.MustParseAddrPort(address)}})
	}

	canary := netip.AddrPortFrom(netip.MustParseAddr("127.0.0.1"), uint16(freePort(t)))
	g.Expect(ask(agentapi.Request{Listen: []agentapi.Socket{{Network: "tcp", Address: canary}}}).Unbound).To(HaveEach(""))
	g.Expect(scanOf(canary.String())).To(And(HaveField("Canary", true), HaveField("Scanned", BeNil())))

	echo, err := net.Listen("tcp", "127.0.0.1:0")
	g.Expect(err).NotTo(HaveOccurred())
	defer func() { _ = echo.Close() }()
	go func() {
		for connection, err := echo.Accept(); err == nil; connection, err = echo.Accept() {
			go func() { _, _ = io.Copy(connection, connection) }()
		}
	}()
	g.Expect(scanOf(echo.Addr().String())).To(HaveField("Scanned.Speaks", scanned.Plaintext))

	server := httptest.NewUnstartedServer(nil)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	g.Expect(scanOf(server.Listener.Addr().String())).To(HaveField("Scanned.Groups", ContainElement(tlsname.X25519MLKEM768)))
}
