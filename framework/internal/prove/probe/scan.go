package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/scan"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/result/scanned"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// Scan finds the TCP listeners of some pods, and asks each what it speaks, all at once and from inside its pod.
// They come in the order of the pods, and then of their ports. The notes say what was left out as not the pod's own.
// The error joins one for each pod that could not be asked, which is not the subject's fault. The others' listeners come with it.
func (n *Network) Scan(ctx context.Context, pods []corev1.Pod) (listeners []result.Listener, notes []string, err error) {
	servicesIn := map[string]func() ([]corev1.Service, error){}
	for _, pod := range pods {
		servicesIn[pod.Namespace] = sync.OnceValues(func() ([]corev1.Service, error) {
			var list corev1.ServiceList
			err := n.Services.List(ctx, &list, client.InNamespace(pod.Namespace))
			return list.Items, err
		})
	}
	found, failures := make([][]result.Listener, len(pods)), make([]error, len(pods))
	var group sync.WaitGroup
	for i := range pods {
		if note := othersIn(&pods[i]); note != "" {
			notes = append(notes, note)
		}
		group.Go(func() {
			services, err := servicesIn[pods[i].Namespace]()
			if failures[i] = err; err == nil {
				found[i], failures[i] = n.scanPod(ctx, scannedPod{party.MemberOf(&pods[i]), services})
			}
		})
	}
	group.Wait()
	return slices.Concat(found...), notes, errors.Join(failures...)
}

func (n *Network) scanPod(ctx context.Context, pod scannedPod) ([]result.Listener, error) {
	if !pod.Endpoint.IP.IsValid() {
		return nil, fmt.Errorf("the pod %s has no address", pod.Name)
	}
	reply, err := n.Ask(ctx, pod.Member, agentapi.Request{Listening: true})
	if err != nil {
		return nil, err
	}
	if err := reply.Err(); err != nil {
		return nil, fmt.Errorf("the sockets of %s cannot be listed: %w", pod.Name, err)
	}
	var bound []netip.AddrPort
	for _, socket := range slices.Concat(reply.Listening, reply.Local) {
		if socket.Network == "tcp" && pod.isOwn(socket.Address) && !n.IsCanary(ctx, pod.Member, socket) {
			bound = append(bound, socket.Address)
		}
	}
	slices.SortFunc(bound, func(a, b netip.AddrPort) int { return cmp.Or(cmp.Compare(a.Port(), b.Port()), a.Compare(b)) })
	// A program that shares its port has a socket for each of its workers.
	bound = slices.Compact(bound)

	listeners, failures := make([]result.Listener, len(bound)), make([]error, len(bound))
	var group sync.WaitGroup
	for i, socket := range bound {
		group.Go(func() { listeners[i], failures[i] = n.scanSocket(ctx, pod, socket, pod.waysTo(socket, bound)) })
	}
	group.Wait()
	return slices.DeleteFunc(listeners, func(listener result.Listener) bool { return listener.Speaks == "" }), cmp.Or(failures...)
}

// scanSocket returns no listener for a canary, nor for an undeclared socket that is gone, as another suite's canary may be.
func (n *Network) scanSocket(ctx context.Context, pod scannedPod, socket netip.AddrPort, ways []netip.Addr) (result.Listener, error) {
	listener := pod.describe(socket)
	target := scan.Target{Names: pod.namesOf(listener.Number), MetricsPath: pod.metricsPath()}
	listener.BehindService = len(target.Names) > 0
	hidden := false
	for _, address := range ways {
		target.Address = netip.AddrPortFrom(address, socket.Port())
		reply, err := n.Ask(ctx, pod.Member, agentapi.Request{Scan: &target, Timeout: wait.Scaled(wait.Exchange)})
		switch {
		case err != nil, reply.Canary && address == socket.Addr():
			return result.Listener{}, err
		case reply.Canary:
			// A program that shares its port has lost the pod's address to a canary, and is reached on loopback.
			hidden = true
		case reply.Scanned != nil:
			listener.Loopback, listener.Port = address.IsLoopback() && !hidden, *reply.Scanned
			return listener, nil
		}
	}
	if pod.declares(listener.Number) || n.stillListens(ctx, pod, socket) {
		listener.Port = scanned.Port{Speaks: scanned.Unknown, Unclear: "it refused the connection"}
	}
	return listener, nil
}

func (n *Network) stillListens(ctx context.Context, pod scannedPod, socket netip.AddrPort) bool {
	reply, err := n.Ask(ctx, pod.Member, agentapi.Request{Listening: true})
	listed := slices.Contains(slices.Concat(reply.Listening, reply.Local), agentapi.Socket{Network: "tcp", Address: socket})
	return listed || err != nil || reply.Err() != nil
}
