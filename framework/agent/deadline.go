package agent

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"
)

// account is where the kubelet puts a pod's credentials.
const account = "/var/run/secrets/kubernetes.io/serviceaccount/"

// idle ends on a signal, or at the deadline if there is one.
func idle(deadline string) error {
	_, err := sleepUntil(deadline)
	return err
}

func sleepUntil(deadline string) (reached bool, err error) {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	var due <-chan time.Time
	if deadline != "" {
		at, err := time.Parse(time.RFC3339, deadline)
		if err != nil {
			return false, err
		}
		due = time.After(time.Until(at))
	}
	select {
	case <-ctx.Done():
		return false, nil
	case <-due:
		return true, nil
	}
}

// expire deletes the pod's own namespace at the deadline, and with it all that the namespace owns. If it fails, the kubelet starts it again.
func expire(deadline string) error {
	if reached, err := sleepUntil(deadline); !reached {
		return err
	}
	return deleteOwnNamespace(account, net.JoinHostPort(os.Getenv("KUBERNETES_SERVICE_HOST"), os.Getenv("KUBERNETES_SERVICE_PORT")))
}

func deleteOwnNamespace(account, server string) error {
	namespace, namespaceErr := os.ReadFile(account + "namespace")
	token, tokenErr := os.ReadFile(account + "token")
	authority, authorityErr := os.ReadFile(account + "ca.crt")
	request, err := http.NewRequest(http.MethodDelete, "https://"+server+"/api/v1/namespaces/"+string(namespace), strings.NewReader(`{"propagationPolicy": "Foreground"}`))
	if err := errors.Join(namespaceErr, tokenErr, authorityErr, err); err != nil {
		return err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + string(token)}, "Content-Type": {"application/json"}}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(authority)
	client := http.Client{Timeout: time.Minute, Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("delete the namespace %s: %s", namespace, response.Status)
	}
	return nil
}
